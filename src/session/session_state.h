#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "dialect/batch_function.h"
#include "dialect/functions/context.h"
#include "engine/engine.h"
#include "sandur/session.h"
#include "session/names/paths.h"
#include "session/routine.h"
#include "session/view.h"
#include "table/format.h"

namespace sandur::shortcut {
struct Shortcuts;
}

// This folder runs statements. A SessionState lasts for the session, and a StatementContext for one
// statement, which execute.cc leads to its code:
//
//   names/     what a name stands for: catalogs, views, paths and versions
//   commands/  DDL, SHOW, DESCRIBE, CALL, import, and the commands of shortcuts
//   views/     temporary, global, stored and materialized views
//   routines/  variables, SQL functions, EXECUTE IMMEDIATE and scripts
//   dml/       WriteCommand for new rows, and RowChange for DELETE, UPDATE and MERGE
//   upkeep/    compaction, expiry, orphan files, RESTORE
//   settings/  every setting, and SET
//   files/     plain files, read with the session's settings
//   streaming/ streams, a batch at a time
//   access/    who may use a server
//
// All of it is written against the interfaces of table/table.h. Only wiring.cc sees the formats' code.
namespace sandur::session {

class Cache;
class Catalogs;
class GlobalViews;

// What the statements of one session share.
class SessionState {
 public:
  // One with an `owner` works for that session on another thread, and shares its id and its engine's memory.
  explicit SessionState(SessionOptions options, const SessionState* owner = nullptr);
  SessionState(const SessionState&) = delete;
  ~SessionState();

  const int64_t id;  // another than that of any other session
  const Paths paths;
  const std::string root;  // the lakehouse, absolute and in normal form
  const bool served;       // for a client, who is not the one that gave `initialSettings`
  const Properties initialSettings;
  Properties settings;  // as SET has changed them; if `served`, without the secrets of `initialSettings`
  const std::shared_ptr<storage::ObjectStore> store;
  engine::Engine engine;
  Views views;
  std::shared_ptr<GlobalViews> globalViews;  // a server gives all its sessions the same
  Views unsharedGlobalViews;                 // see View::owner
  dialect::UserFunctions userFunctions;
  DefinedFunctions temporaryFunctions;  // by lower-case name
  Variables variables;
  // The share that is done of a job of many steps, such as a sync. Negative outside one.
  std::atomic<double> stepsDone = -1;

  Cache& cache() { return *cache_; }
  Catalogs& catalogs() { return *catalogs_; }
  shortcut::Shortcuts shortcuts();
  // Those of an attached lakehouse, by its root.
  shortcut::Shortcuts shortcutsIn(const std::string& lakehouse);
  // Of each lakehouse that may have shortcuts to the table: the session's, and the one that it lies in.
  std::vector<shortcut::Shortcuts> shortcutsFor(const Table& table);
  const std::shared_ptr<const TableServices>& tableServices() const { return tableServices_; }
  const std::vector<std::unique_ptr<TableFormat>>& formats() const { return formats_; }
  // In any letter case. Null when there is none.
  const TableFormat* findFormat(std::string_view name) const;
  // That of the tables in Tables/, which is Delta.
  const TableFormat& tablesFormat() const;

  // Where a path leads, as the user typed it: see Paths::locate. Every such path goes through here.
  std::string locate(std::string_view path) const;
  void notice(std::string_view message) const;
  // What functions go by, as the settings are now. In a statement, use StatementContext::analysis.
  dialect::FunctionContext functions();

 private:
  std::function<void(std::string_view)> onNotice_;
  std::shared_ptr<const TableServices> tableServices_;
  std::vector<std::unique_ptr<TableFormat>> formats_;
  std::unique_ptr<Catalogs> catalogs_;
  std::unique_ptr<Cache> cache_;
};

// The rows of a statement that has just run in the session.
Result resultOf(std::shared_ptr<Session::State> session, dialect::PlanPtr plan);

}  // namespace sandur::session

struct sandur::Session::State : session::SessionState, std::enable_shared_from_this<State> {
  using SessionState::SessionState;
};
