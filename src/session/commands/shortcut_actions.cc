#include "session/commands/shortcut_actions.h"

#include <algorithm>

#include "base/error.h"
#include "session/commands/procedures.h"
#include "session/names/tables_folder.h"
#include "shortcut/upkeep.h"
#include "shortcut/verify.h"
#include "sql/parser.h"
#include "storage/location.h"

namespace sandur::session {
namespace {

using shortcut::Directory;
using shortcut::Shortcut;

Value integerOrNull(std::optional<int64_t> number) { return number ? Value::ofInt(*number) : Value{}; }
Value textOrNull(std::string text) { return text.empty() ? Value{} : Value::ofString(std::move(text)); }

// As the user would type it.
Value locationValue(const SessionState& session, const std::string& location) {
  const bool inside = storage::isWithin(session.root, location) && location != session.root;
  return Value::ofString(inside ? location.substr(storage::child(session.root, "x").size() - 1) : location);
}

// Runs `work`, and keeps its failure from stopping the work on other shortcuts.
void attempt(const std::string& name, ShortcutOutcome& outcome, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    outcome.failures.push_back(fmt::format("Shortcut {}: {}", name, error.what()));
  }
}

std::vector<Field> syncedColumns() {
  return {requiredField("name", "string"),         requiredField("path", "string"),
          requiredField("version", "bigint"),      optionalField("snapshot_id", "bigint"),
          requiredField("new_versions", "bigint"), requiredField("copied_files", "bigint"),
          requiredField("copied_bytes", "bigint")};
}

Value::Items syncedRow(const SessionState& session, const Shortcut& shortcut,
                       const shortcut::SyncReport& report) {
  return {Value::ofString(shortcut.name),          locationValue(session, shortcut.folder),
          Value::ofInt(report.head.version),       integerOrNull(report.head.position.snapshotId),
          Value::ofInt(report.newVersions),        Value::ofInt(report.totalCopies().files),
          Value::ofInt(report.totalCopies().bytes)};
}

// The location of one table, or a namespace.
using ShortcutSource = std::variant<std::string, NamespaceName>;

// A name with a slash is a path unless it is quoted. Any other is a path only when the catalog lacks it.
ShortcutSource findSource(SessionState& session, const std::string& text,
                          const std::function<TableName()>& asTable) {
  if (trim(text).empty())
    fail(ErrorCode::kInvalidArgument, "Name a table, a namespace or a path for the shortcut.");
  std::string path = session.locate(text);
  if (text.find('/') != std::string::npos && text.find('`') == std::string::npos) return path;

  const bool isFolder = session.store->folderExists(storage::child(path, "metadata"));
  sql::Name name;
  try {
    name = sql::parseName(text);
  } catch (const Error&) {
    if (!isFolder) throw;
    return path;
  }
  if (name.size() == 2 && equalsIgnoreCase(name[0], "iceberg") && name[1].find('/') != std::string::npos) {
    return session.locate(name[1]);
  }

  Catalogs& catalogs = session.catalogs();
  const TableName table = asTable ? asTable() : catalogs.resolveTable(name);
  if (table.exists()) return table.load()->folder();
  if (!catalogs.isCatalog(name[0])) name.insert(name.begin(), table.catalogName);
  if (NamespaceName space = catalogs.resolveNamespace(name); space.catalog->namespaceExists(space.space))
    return space;
  if (isFolder) return path;
  fail(ErrorCode::kNotFound, "There is no table {}{}, and no namespace or table folder named {}.",
       table.toString(), table.suggestion(), text);
}

Directory::Folders allShortcuts(SessionState& session) {
  Directory::Folders folders = session.shortcuts().directory.all();
  if (folders.empty()) storage::requireLakehouse(*session.store, session.root);
  return folders;
}

std::string_view resultName(shortcut::Verdict::Result result) {
  constexpr std::array<std::string_view, 4> kNames = {"equal", "expired", "different", "failed"};
  return kNames.at(static_cast<size_t>(result));
}

}  // namespace

Directory::Folders chooseShortcuts(SessionState& session, const std::vector<std::string>& names,
                                   ShortcutOutcome& outcome) {
  if (names.empty()) return allShortcuts(session);
  Directory::Folders folders;
  for (const std::string& name : names) {
    try {
      const Directory::Found found = requireShortcut(session, name);
      folders.emplace(found.name, found.folder);
    } catch (const Error& error) {
      outcome.failures.emplace_back(error.what());
    }
  }
  return folders;
}

ShortcutOutcome createShortcuts(SessionState& session, const std::string& source, const std::string& name,
                                const Properties& options, const std::function<TableName()>& asTable) {
  shortcut::parseOptions(options);
  ShortcutOutcome outcome{.rows = {syncedColumns()}};
  const auto create = [&](const std::string& location) {
    const auto [created, report] = shortcut::create(session.shortcuts().services,
                                                    session.shortcuts().directory, location, name, options);
    outcome.rows.rows.push_back(syncedRow(session, created, report));
  };

  const ShortcutSource found = findSource(session, source, asTable);
  const auto* space = std::get_if<NamespaceName>(&found);
  if (space == nullptr) {
    create(std::get<std::string>(found));
    return outcome;
  }
  if (!name.empty()) {
    fail(ErrorCode::kInvalidArgument,
         "{} is a namespace, whose shortcuts take their tables' names. Give no name.", source);
  }
  const std::vector<TableIdentifier> tables = space->catalog->listTables(space->space);
  if (tables.empty()) session.notice(fmt::format("Namespace {} has no tables.", source));
  for (const TableIdentifier& id : tables) {
    attempt(id.name, outcome,
            [&] { create(TableName{space->catalogName, space->catalog, id}.load()->folder()); });
  }
  return outcome;
}

ShortcutOutcome syncNamedShortcuts(SessionState& session, const std::vector<std::string>& names) {
  const Directory directory = session.shortcuts().directory;
  ShortcutOutcome outcome{.rows = {syncedColumns()}};
  for (const auto& [name, folder] : chooseShortcuts(session, names, outcome)) {
    attempt(name, outcome, [&] {
      const Shortcut shortcut = directory.open(name, folder);
      const shortcut::Services services = session.shortcuts().services;
      adopt(services, directory, shortcut);
      const shortcut::SyncReport report = shortcut::sync(services, shortcut);
      if (shortcut.record.options.layout == shortcut::Layout::kLinked)
        mendLinks(services, shortcut, shortcut.loadSource(services));
      outcome.rows.rows.push_back(syncedRow(session, shortcut, report));
    });
  }
  return outcome;
}

ShortcutOutcome verifyShortcuts(SessionState& session, const std::vector<std::string>& names,
                                bool allVersions) {
  ShortcutOutcome outcome{.rows = {{requiredField("name", "string"), requiredField("version", "bigint"),
                                    optionalField("snapshot_id", "bigint"), optionalField("rows", "bigint"),
                                    requiredField("result", "string")}}};
  for (const auto& [name, folder] : chooseShortcuts(session, names, outcome)) {
    attempt(name, outcome, [&] {
      const Shortcut shortcut = session.shortcuts().directory.open(name, folder);
      for (const shortcut::Verdict& verdict :
           shortcut::verify(session.shortcuts().services, shortcut, allVersions)) {
        outcome.rows.rows.push_back({Value::ofString(name), Value::ofInt(verdict.version),
                                     integerOrNull(verdict.snapshotId), integerOrNull(verdict.rows),
                                     Value::ofString(std::string(resultName(verdict.result)))});
        if (verdict.detail.empty()) continue;
        outcome.failures.push_back(
            fmt::format("Shortcut {}, version {}: {}", name, verdict.version, verdict.detail));
      }
    });
  }
  return outcome;
}

std::string dropShortcut(SessionState& session, const std::string& name) {
  const Directory directory = session.shortcuts().directory;
  const Directory::Found found = requireShortcutToDrop(session, name);
  shortcut::drop(session.shortcuts().services, directory, found);
  return found.name;
}

Rows listShortcuts(SessionState& session) {
  const shortcut::Services services = session.shortcuts().services;
  const Directory directory = session.shortcuts().directory;
  Rows list{{requiredField("name", "string"), optionalField("source", "string"),
             optionalField("layout", "string"), optionalField("version", "bigint"),
             optionalField("lag", "bigint"), optionalField("copied_bytes", "bigint"),
             optionalField("last_error", "string")}};
  for (const auto& [name, folder] : allShortcuts(session)) {
    // As much of the row as can be found out.
    Value::Items& row = list.rows.emplace_back(list.columns.size());
    row[0] = Value::ofString(name);
    try {
      const Shortcut shortcut = directory.open(name, folder);
      row[1] = locationValue(session, shortcut.source());
      row[2] = Value::ofString(formatOptions(shortcut.record.options).at("layout"));
      row[5] = Value::ofInt(copiedBytes(services, shortcut));
      row[6] = textOrNull(shortcut.record.lastError);
      const std::optional<shortcut::Cursor> head = shortcut::latestCursor(shortcut.log(services));
      if (head) row[3] = Value::ofInt(head->version);
      row[4] = Value::ofInt(std::ssize(shortcut.stepsDue(head, shortcut.loadSource(services))));
    } catch (const Error& error) {
      row[6] = Value::ofString(error.what());
    }
  }
  return list;
}

Rows shortcutHistory(SessionState& session, const std::string& name) {
  const Directory directory = session.shortcuts().directory;
  const Directory::Found found = requireShortcut(session, name);
  const TablePtr table =
      session.findFormat("delta")->open(directory.open(found.name, found.folder).folder, found.name);
  Rows history{{requiredField("version", "bigint"), requiredField("timestamp", "timestamp"),
                optionalField("snapshot_id", "bigint"), requiredField("operation", "string"),
                optionalField("added_files", "bigint"), optionalField("removed_files", "bigint")}};
  if (!table->idOf({})) return history;
  for (const CommitRecord& commit : table->history(std::nullopt)) {
    history.rows.push_back({Value::ofInt(commit.version), Value::ofInt(commit.timestampMillis * 1000),
                            integerOrNull(commit.sourceVersion), Value::ofString(commit.operation),
                            integerOrNull(commit.addedFiles), integerOrNull(commit.removedFiles)});
  }
  std::ranges::reverse(history.rows);
  return history;
}

}  // namespace sandur::session
