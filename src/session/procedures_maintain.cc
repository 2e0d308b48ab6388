#include "base/clock.h"
#include "base/error.h"
#include "catalogs/folder/directory_catalog.h"
#include "session/context.h"
#include "session/procedures.h"
#include "session/writable_table.h"
#include "storage/location.h"

// system.maintain: all upkeep in one call, in the order in which each step frees what the one before left.
namespace sandur::session {
namespace {

constexpr int64_t kDayMicros = 86'400'000'000;

int64_t daysAgo(int64_t days) { return nowMillis() * 1000 - days * kDayMicros; }

void addTablesIn(const NamespaceName& name, std::vector<TableName>& tables) {
  for (iceberg::TableIdentifier& id : name.catalog->listTables(name.space))
    tables.push_back({name.catalogName, name.catalog, std::move(id)});
  for (iceberg::Namespace& space : name.catalog->listNamespaces(name.space))
    addTablesIn({name.catalogName, name.catalog, std::move(space)}, tables);
}

// A dropped table's folder is named TABLE-MILLIS-RANDOM. Any other is somebody else's.
void removeDroppedTables(Context& context, const std::string& catalogName, int64_t olderThanMicros) {
  const std::string dropped =
      storage::child(context.catalogs().warehouseOf(catalogName), iceberg::kDroppedFolder);
  for (const storage::ObjectInfo& entry : context.store->list(dropped)) {
    const std::vector<std::string> parts = split(storage::nameOf(entry.location), '-');
    const auto millis = parts.size() > 2 ? parseNumber<int64_t>(parts[parts.size() - 2]) : std::nullopt;
    if (!entry.isFolder || !millis || *millis > olderThanMicros / 1000) continue;
    context.engine.checkInterrupt();
    context.store->removeFolder(entry.location);
    context.notice(fmt::format("Deleted the dropped table {}.", entry.location));
  }
}

Value::Items maintainTable(Context& context, const TableName& name, std::optional<int64_t> olderThan) {
  const auto arguments = [&](std::optional<int64_t> micros) {
    std::map<std::string, Value, std::less<>> values = {{"table", Value::ofString(name.toString())}};
    if (micros) values.emplace("older_than", Value::ofInt(*micros));
    return Arguments(std::move(values), {name.catalogName});
  };
  const auto call = [&](const char* procedure, std::optional<int64_t> micros = std::nullopt) {
    return findProcedure({"system", procedure}).run(context, arguments(micros)).rows;
  };
  const iceberg::Table table = writableTable(context, name);
  const int64_t rewritten = call("rewrite_data_files").front().front().asInt();
  call("rewrite_position_delete_files");
  call("rewrite_manifests");
  int64_t expired = 0;
  int64_t deleted = 0;
  if (booleanProperty(table.metadata->properties, "gc.enabled", true)) {
    const int64_t snapshots = std::ssize(name.load().metadata->snapshots);
    const std::vector<Value::Items> counts = call("expire_snapshots", olderThan);
    for (const Value& count : counts.front()) deleted += count.asInt();
    expired = std::max<int64_t>(0, snapshots - std::ssize(name.load().metadata->snapshots));
    const int64_t orphansBefore = std::min(olderThan.value_or(daysAgo(3)), daysAgo(1));
    deleted += std::ssize(removeOwnOrphanFiles(context, arguments(orphansBefore)).rows);
  }
  return {Value::ofString(name.toString()), Value::ofInt(rewritten), Value::ofInt(expired),
          Value::ofInt(deleted)};
}

Rows callMaintain(Context& context, const Arguments& arguments) {
  const std::optional<int64_t> olderThan = arguments.integer("older_than");
  Rows result{{requiredField("table", "string"), requiredField("rewritten_data_files_count", "bigint"),
               requiredField("expired_snapshots_count", "bigint"),
               requiredField("deleted_files_count", "bigint")}};
  if (arguments.text("table")) {
    result.rows.push_back(maintainTable(context, arguments.table(context), olderThan));
    return result;
  }
  // First, since it needs no free space.
  removeDroppedTables(context, arguments.catalogName(), olderThan.value_or(daysAgo(7)));
  std::vector<TableName> tables;
  addTablesIn(context.catalogs().rootOf(arguments.catalogName()), tables);
  std::vector<std::string> failures;
  ErrorCode code = ErrorCode::kIo;
  for (const TableName& name : tables) {
    try {
      result.rows.push_back(maintainTable(context, name, olderThan));
    } catch (const Error& error) {
      code = error.code();
      if (code == ErrorCode::kCancelled) throw;
      failures.push_back(fmt::format("{}: {}", name.toString(), error.what()));
    }
  }
  if (!failures.empty()) {
    fail(code, "Upkeep failed for {} of {} tables, and is done for the others.\n{}", failures.size(),
         tables.size(), join(failures, "\n"));
  }
  return result;
}

}  // namespace

Procedure maintainProcedure() {
  return {
      "maintain", {optionalField("table", "string"), optionalField("older_than", "timestamp")}, callMaintain};
}

}  // namespace sandur::session
