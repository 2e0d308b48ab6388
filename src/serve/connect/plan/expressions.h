#pragma once

#include "serve/connect/plan/frame.h"
#include "serve/connect/protocol.h"

namespace sandur::connect {

struct Planner;

using Expressions = google::protobuf::RepeatedPtrField<proto::Expression>;

// A column's name as col() takes it. Unlike in SQL, only a dot and a back quote mean anything here.
sql::Name attributeName(std::string_view text);

// Turns a client's expressions over `frame` into those that the SQL parser would give.
class Translator {
 public:
  // `withDropped` as for scopeOf. Without a frame, names stay as they are written.
  Translator(session::StatementContext& context, const Frame* frame, bool withDropped = false)
      : context_(context), frame_(frame), withDropped_(withDropped) {}
  // This one also takes subqueries. `planner` outlives it.
  Translator(const Planner& planner, const Frame* frame, bool withDropped = false);

  sql::ExprPtr translate(const proto::Expression& expr) const;
  // One expression may stand for several columns.
  std::vector<sql::ExprPtr> translate(const Expressions& exprs) const;
  sql::ExprPtr alias(const proto::Expression::Alias& alias) const;
  sql::SortItem sortItem(const proto::Expression::SortOrder& order) const;
  // The frame's columns that an attribute may mean as a whole.
  Columns candidates(const proto::Expression::UnresolvedAttribute& attribute) const;

 private:
  sql::ExprPtr unmarked(const proto::Expression& expr) const;
  sql::ExprPtr cast(const proto::Expression::Cast& cast) const;
  sql::ExprPtr metadataColumn(sql::Name name) const;
  sql::ExprPtr attribute(const proto::Expression::UnresolvedAttribute& attribute) const;
  std::vector<sql::ExprPtr> expand(const proto::Expression& expr) const;
  std::vector<sql::ExprPtr> star(const proto::Expression::UnresolvedStar& star) const;
  std::vector<sql::ExprPtr> columnsOf(int64_t planId) const;
  std::vector<sql::ExprPtr> matching(const proto::Expression::UnresolvedRegex& regex) const;
  sql::ExprPtr window(const proto::Expression::Window& window) const;
  sql::FrameBound bound(const proto::Expression::Window::WindowFrame::FrameBoundary& boundary,
                        bool upper) const;
  sql::ExprPtr call(const proto::Expression::UnresolvedFunction& call) const;
  // `standIns` have the types of its parameters, as far as they are known.
  sql::ExprPtr lambda(const proto::Expression::LambdaFunction& lambda,
                      const std::vector<sql::ExprPtr>& standIns) const;
  sql::ExprPtr withStandIns(const sql::ExprPtr& expr) const;
  Type analyzedType(const sql::ExprPtr& expr) const;
  // The steps with this id that lie nearest below the frame.
  std::vector<const Frame::Origin*> originsOf(int64_t planId) const;
  const dialect::ScopeColumn* inScope(dialect::ColumnId id) const;

  session::StatementContext& context_;
  const Frame* frame_;
  bool withDropped_;
  const Planner* planner_ = nullptr;
  // For each parameter of the lambdas around, an expression of its type over the frame alone.
  std::map<sql::Name, sql::ExprPtr> standIns_;
};

}  // namespace sandur::connect
