#pragma once

#include "connect/plan/frame.h"
#include "connect/protocol.h"

namespace sandur::connect {

using Expressions = google::protobuf::RepeatedPtrField<proto::Expression>;

// Turns a client's expressions over `frame` into those that the SQL parser would give.
class Translator {
 public:
  // `withDropped` as for scopeOf. Without a frame, names stay as they are written.
  Translator(lakehouse::Context& context, const Frame* frame, bool withDropped = false)
      : context_(context), frame_(frame), withDropped_(withDropped) {}

  sql::ExprPtr translate(const proto::Expression& expr) const;
  // One expression may stand for several columns.
  std::vector<sql::ExprPtr> translate(const Expressions& exprs) const;
  sql::ExprPtr alias(const proto::Expression::Alias& alias) const;
  sql::SortItem sortItem(const proto::Expression::SortOrder& order) const;
  // The frame's columns that an attribute may mean as a whole.
  Columns candidates(const proto::Expression::UnresolvedAttribute& attribute) const;

 private:
  sql::ExprPtr attribute(const proto::Expression::UnresolvedAttribute& attribute) const;
  std::vector<sql::ExprPtr> star(const proto::Expression::UnresolvedStar& star) const;
  std::vector<sql::ExprPtr> matching(const proto::Expression::UnresolvedRegex& regex) const;
  sql::ExprPtr window(const proto::Expression::Window& window) const;
  sql::FrameBound bound(const proto::Expression::Window::WindowFrame::FrameBoundary& boundary,
                        bool upper) const;
  sql::ExprPtr updateField(const sql::ExprPtr& input, const sql::Name& path, const sql::ExprPtr& value) const;
  // The steps with this id that lie nearest below the frame.
  std::vector<const Frame::Origin*> originsOf(int64_t planId) const;
  const dialect::ScopeColumn* inScope(dialect::ColumnId id) const;

  lakehouse::Context& context_;
  const Frame* frame_;
  bool withDropped_;
};

}  // namespace sandur::connect
