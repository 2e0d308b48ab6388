#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/table/rows.h"
#include "engine/dialect/analyze/analyzer.h"
#include "engine/engine.h"
#include "iceberg/model/table.h"
#include "sandur/session.h"
#include "sql/statement.h"

namespace sandur::lakehouse {

class Catalogs;
class Resolver;

struct View {
  std::string name;
  // A query is analyzed at each use. `sandur import` and other front ends can also give a plan.
  std::variant<sql::QueryPtr, dialect::PlanPtr> rows;
  std::vector<std::string> columns;  // empty for the rows' own names
  std::vector<std::string> sourceColumns;  // what the query gave when the view was made; it keeps to those
  sql::Name home;                    // the catalog and namespace that were current when it was made
};

// What the statements of one session share.
class Context {
 public:
  explicit Context(SessionOptions options);
  ~Context();

  const std::string root;  // the lakehouse, absolute and in normal form
  const Properties initialSettings;
  Properties settings;  // as SET has changed them
  const std::shared_ptr<storage::ObjectStore> store;
  engine::Engine engine;
  std::map<std::string, View> views;  // by lower-case name

  Catalogs& catalogs() { return *catalogs_; }
  // Of the current statement.
  Resolver& resolver() { return *resolver_; }

  // A path as the user typed it, made absolute: a relative one starts at the lakehouse.
  std::string locate(std::string_view path) const;
  void notice(std::string_view message) const;

  // Starts a statement: fixes now() and clears an interrupt.
  void beginStatement();
  // For the current statement, with the session's tables, views and time zone.
  dialect::AnalysisContext analysis();
  // An expression without columns, such as an argument of CALL, as a literal: see its `value` and `type`.
  dialect::ExprPtr constant(const sql::Expr& expr);
  // The same, cast to `type` as CAST does.
  Value constantAs(const sql::Expr& expr, const Type& type);

  // Call after each commit, with the new version. Brings the table's shortcuts up to date; never throws.
  void committed(const iceberg::Table& table);

 private:
  std::function<void(std::string_view)> onNotice_;
  std::unique_ptr<Catalogs> catalogs_;
  std::unique_ptr<Resolver> resolver_;
  int64_t statementMicros_ = 0;
};

// Runs a statement. The result is the plan of its rows, or null when it returns none.
dialect::PlanPtr execute(Context& context, const sql::Statement& statement);

}  // namespace sandur::lakehouse

struct sandur::Session::State {
  lakehouse::Context context;
};
