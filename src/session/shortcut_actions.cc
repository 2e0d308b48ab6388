#include "session/shortcut_actions.h"

#include <algorithm>

#include "base/error.h"
#include "session/delta_tables.h"
#include "session/procedures.h"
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
Value locationValue(const Context& context, const std::string& location) {
  const bool inside = storage::isWithin(context.root, location) && location != context.root;
  return Value::ofString(inside ? location.substr(storage::child(context.root, "x").size() - 1) : location);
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

Value::Items syncedRow(const Context& context, const Shortcut& shortcut, const shortcut::SyncReport& report) {
  return {Value::ofString(shortcut.name),          locationValue(context, shortcut.folder),
          Value::ofInt(report.head.version),       integerOrNull(report.head.position.snapshotId),
          Value::ofInt(report.newVersions),        Value::ofInt(report.totalCopies().files),
          Value::ofInt(report.totalCopies().bytes)};
}

// The location of one table, or a namespace.
using ShortcutSource = std::variant<std::string, NamespaceName>;

// A name with a slash is a path unless it is quoted. Any other is a path only when the catalog lacks it.
ShortcutSource findSource(Context& context, const std::string& text,
                          const std::function<TableName()>& asTable) {
  if (trim(text).empty())
    fail(ErrorCode::kInvalidArgument, "Name a table, a namespace or a path for the shortcut.");
  std::string path = context.locate(text);
  if (text.find('/') != std::string::npos && text.find('`') == std::string::npos) return path;

  const bool isFolder = context.store->folderExists(storage::child(path, "metadata"));
  sql::Name name;
  try {
    name = sql::parseName(text);
  } catch (const Error&) {
    if (!isFolder) throw;
    return path;
  }
  if (name.size() == 2 && equalsIgnoreCase(name[0], "iceberg") && name[1].find('/') != std::string::npos) {
    return context.locate(name[1]);
  }

  Catalogs& catalogs = context.catalogs();
  const TableName table = asTable ? asTable() : catalogs.resolveTable(name);
  if (table.catalog->tableExists(table.id)) return table.load().folder;
  if (!catalogs.isCatalog(name[0])) name.insert(name.begin(), table.catalogName);
  if (NamespaceName space = catalogs.resolveNamespace(name); space.catalog->namespaceExists(space.space))
    return space;
  if (isFolder) return path;
  fail(ErrorCode::kNotFound, "There is no table {}{}, and no namespace or table folder named {}.",
       table.toString(), table.suggestion(), text);
}

Directory::Folders allShortcuts(Context& context) {
  Directory::Folders folders = shortcutDirectory(context).all();
  if (folders.empty()) storage::requireLakehouse(*context.store, context.root);
  return folders;
}

std::string_view resultName(shortcut::Verdict::Result result) {
  constexpr std::array<std::string_view, 4> kNames = {"equal", "expired", "different", "failed"};
  return kNames.at(static_cast<size_t>(result));
}

}  // namespace

shortcut::Services shortcutServices(Context& context) {
  return {.store = context.store,
          .dataFiles = context.engine.dataFiles(),
          .deleteReader = context.engine.deleteReader(),
          .checkpoints = context.engine.checkpointIo(),
          .notice = [&context](std::string_view message) { context.notice(message); },
          .checkInterrupt = [&context] { context.engine.checkInterrupt(); },
          .progress = [&context](double share) { context.stepsDone = share; }};
}

Directory shortcutDirectory(Context& context) {
  return {context.store, context.root,
          [&context](const std::string& folder) { return context.catalogs().schemaOfTableAt(folder); }};
}

Directory::Folders chooseShortcuts(Context& context, const std::vector<std::string>& names,
                                   ShortcutOutcome& outcome) {
  if (names.empty()) return allShortcuts(context);
  Directory::Folders folders;
  for (const std::string& name : names) {
    try {
      const Directory::Found found = requireShortcut(context, name);
      folders.emplace(found.name, found.folder);
    } catch (const Error& error) {
      outcome.failures.emplace_back(error.what());
    }
  }
  return folders;
}

ShortcutOutcome createShortcuts(Context& context, const std::string& source, const std::string& name,
                                const Properties& options, const std::function<TableName()>& asTable) {
  shortcut::parseOptions(options);
  ShortcutOutcome outcome{.rows = {syncedColumns()}};
  const auto create = [&](const std::string& location) {
    const auto [created, report] =
        shortcut::create(shortcutServices(context), shortcutDirectory(context), location, name, options);
    outcome.rows.rows.push_back(syncedRow(context, created, report));
  };

  const ShortcutSource found = findSource(context, source, asTable);
  const auto* space = std::get_if<NamespaceName>(&found);
  if (space == nullptr) {
    create(std::get<std::string>(found));
    return outcome;
  }
  if (!name.empty()) {
    fail(ErrorCode::kInvalidArgument,
         "{} is a namespace, whose shortcuts take their tables' names. Give no name.", source);
  }
  const std::vector<iceberg::TableIdentifier> tables = space->catalog->listTables(space->space);
  if (tables.empty()) context.notice(fmt::format("Namespace {} has no tables.", source));
  for (const iceberg::TableIdentifier& id : tables) {
    attempt(id.name, outcome, [&] { create(space->catalog->loadTable(id).folder); });
  }
  return outcome;
}

ShortcutOutcome syncNamedShortcuts(Context& context, const std::vector<std::string>& names) {
  const Directory directory = shortcutDirectory(context);
  ShortcutOutcome outcome{.rows = {syncedColumns()}};
  for (const auto& [name, folder] : chooseShortcuts(context, names, outcome)) {
    attempt(name, outcome, [&] {
      const Shortcut shortcut = directory.open(name, folder);
      const shortcut::Services services = shortcutServices(context);
      adopt(services, directory, shortcut);
      const shortcut::SyncReport report = shortcut::sync(services, shortcut);
      if (shortcut.record.options.layout == shortcut::Layout::kLinked)
        mendLinks(services, shortcut, shortcut.loadSource(services));
      outcome.rows.rows.push_back(syncedRow(context, shortcut, report));
    });
  }
  return outcome;
}

ShortcutOutcome verifyShortcuts(Context& context, const std::vector<std::string>& names, bool allVersions) {
  ShortcutOutcome outcome{.rows = {{requiredField("name", "string"), requiredField("version", "bigint"),
                                    optionalField("snapshot_id", "bigint"), optionalField("rows", "bigint"),
                                    requiredField("result", "string")}}};
  for (const auto& [name, folder] : chooseShortcuts(context, names, outcome)) {
    attempt(name, outcome, [&] {
      const Shortcut shortcut = shortcutDirectory(context).open(name, folder);
      for (const shortcut::Verdict& verdict :
           shortcut::verify(shortcutServices(context), shortcut, allVersions)) {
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

std::string dropShortcut(Context& context, const std::string& name) {
  const Directory directory = shortcutDirectory(context);
  const Directory::Found found = requireShortcutToDrop(context, name);
  shortcut::drop(shortcutServices(context), directory, found);
  return found.name;
}

Rows listShortcuts(Context& context) {
  const shortcut::Services services = shortcutServices(context);
  const Directory directory = shortcutDirectory(context);
  Rows list{{requiredField("name", "string"), optionalField("source", "string"),
             optionalField("layout", "string"), optionalField("version", "bigint"),
             optionalField("lag", "bigint"), optionalField("copied_bytes", "bigint"),
             optionalField("last_error", "string")}};
  for (const auto& [name, folder] : allShortcuts(context)) {
    // As much of the row as can be found out.
    Value::Items& row = list.rows.emplace_back(list.columns.size());
    row[0] = Value::ofString(name);
    try {
      const Shortcut shortcut = directory.open(name, folder);
      row[1] = locationValue(context, shortcut.source());
      row[2] = Value::ofString(formatOptions(shortcut.record.options).at("layout"));
      row[5] = Value::ofInt(copiedBytes(services, shortcut));
      row[6] = textOrNull(shortcut.record.lastError);
      const std::optional<shortcut::Cursor> head = shortcut::latestCursor(shortcut.log(services));
      if (head) row[3] = Value::ofInt(head->version);
      const iceberg::Table table = shortcut.loadSource(services);
      row[4] = Value::ofInt(std::ssize(shortcut.stepsDue(head, table)));
    } catch (const Error& error) {
      row[6] = Value::ofString(error.what());
    }
  }
  return list;
}

Rows shortcutHistory(Context& context, const std::string& name) {
  const Directory directory = shortcutDirectory(context);
  const Directory::Found found = requireShortcut(context, name);
  const delta::Log log = directory.open(found.name, found.folder).log(shortcutServices(context));
  Rows history{{requiredField("version", "bigint"), requiredField("timestamp", "timestamp"),
                optionalField("snapshot_id", "bigint"), requiredField("operation", "string"),
                optionalField("added_files", "bigint"), optionalField("removed_files", "bigint")}};
  if (!log.latestVersion()) return history;
  for (const delta::HistoryEntry& entry : log.history()) {
    const auto number = [](const Properties& map, std::string_view key) {
      return integerOrNull(parseNumber<int64_t>(propertyOr(map, key, "")));
    };
    history.rows.push_back({Value::ofInt(entry.version), Value::ofInt(entry.timestampMillis * 1000),
                            number(entry.info.extra, "icebergSnapshotId"),
                            Value::ofString(entry.info.operation),
                            number(entry.info.operationMetrics, "numAddedFiles"),
                            number(entry.info.operationMetrics, "numRemovedFiles")});
  }
  std::ranges::reverse(history.rows);
  return history;
}

}  // namespace sandur::session
