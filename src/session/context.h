#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "dialect/analyze/analyzer.h"
#include "engine/engine.h"
#include "formats/iceberg/model/table.h"
#include "sandur/session.h"
#include "sql/statement.h"
#include "table/rows.h"

namespace sandur::session {

class Cache;
class CachedRows;
class Catalogs;
class Resolver;

struct View;
using Views = std::map<std::string, View>;  // by lower-case name

struct View {
  std::string name;
  // Analyzed or called at each use. A plain plan can be used only once in a statement.
  std::variant<sql::QueryPtr, std::function<dialect::PlanPtr()>, dialect::PlanPtr> rows;
  std::vector<std::string> columns;        // empty for the rows' own names
  std::vector<std::string> sourceColumns;  // what the query gave when the view was made; it keeps to those
  sql::Name home;                          // the catalog and namespace that were current when it was made
  std::shared_ptr<const Views> pinned;     // if set, the views that it sees in place of the session's
  std::shared_ptr<CachedRows> cached;      // since CACHE TABLE
};

// What the statements of one session share.
class Context {
 public:
  explicit Context(SessionOptions options);
  ~Context();

  const std::string root;  // the lakehouse, absolute and in normal form
  const bool served;       // for a client, who is not the one that gave `initialSettings`
  const Properties initialSettings;
  Properties settings;  // as SET has changed them; if `served`, without the secrets of `initialSettings`
  const std::shared_ptr<storage::ObjectStore> store;
  engine::Engine engine;
  Views views;
  // The literals that :name and ? stand for in the current statement.
  std::map<std::string, dialect::ExprPtr> namedParameters;
  std::vector<dialect::ExprPtr> positionalParameters;
  // The share that is done of a job of many steps, such as a sync. Negative outside one.
  std::atomic<double> stepsDone = -1;

  Cache& cache() { return *cache_; }
  Catalogs& catalogs() { return *catalogs_; }
  // Of the current statement.
  Resolver& resolver() { return *resolver_; }

  // A path as the user typed it, made absolute: a relative one starts at the lakehouse.
  std::string locate(std::string_view path) const;
  void notice(std::string_view message) const;

  // Starts a statement: fixes now(), and clears an interrupt and the parameters.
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
  std::shared_ptr<Cache> cache_;
  int64_t statementMicros_ = 0;
};

// Runs a statement. The result is the plan of its rows, or null when it returns none.
dialect::PlanPtr execute(Context& context, const sql::Statement& statement);

// The rows of a statement that has just run in the session.
Result resultOf(std::shared_ptr<Session::State> session, dialect::PlanPtr plan);

}  // namespace sandur::session

struct sandur::Session::State : std::enable_shared_from_this<State> {
  explicit State(SessionOptions options) : context(std::move(options)) {}
  session::Context context;
};
