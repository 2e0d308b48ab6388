#include "session/files/plain_partitions.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "dialect/functions/values/value_cast.h"
#include "dialect/functions/values/value_format.h"
#include "formats/files/folder_walk.h"
#include "formats/files/write/partition_folders.h"
#include "session/cache.h"
#include "session/dml/write_command.h"
#include "session/files/plain_tables.h"
#include "session/files/write_guard.h"
#include "session/names/resolver.h"
#include "storage/location.h"

namespace sandur::session {
namespace {

using PartitionSpec = std::vector<sql::PartitionValue>;

constexpr std::string_view kPartitionMarker = "_partition";

class TablePartitions {
 public:
  TablePartitions(StatementContext& context, const PlainTable& table)
      : context_(context),
        store_(*context.session.store),
        table_(table),
        columns_(table.files().partitioning()),
        zone_(propertyOr(table.files().options, "timezone", context.analysis().functions.timeZone)) {}

  std::vector<std::string> matching(const PartitionSpec& spec) const {
    const std::map<std::string, Value> wanted = staticPartition(context_, table_, spec);
    files::filesBelow(store_, table_.folder());  // which completes an interrupted write
    std::set<std::string> folders;
    for (const storage::ObjectInfo& file : store_.list(table_.folder(), {.recursive = true})) {
      std::vector<std::string> parts = split(file.location.substr(table_.folder().size() + 1), '/');
      if (columns_.empty() || parts.size() <= columns_.size()) continue;
      parts.resize(columns_.size());
      folders.insert(join(parts, "/"));
    }
    std::erase_if(folders, [&](const std::string& folder) { return !hasValues(folder, wanted); });
    return {folders.begin(), folders.end()};
  }

  // The folder that a write gives the partition.
  std::string folderOf(const PartitionSpec& spec) const {
    const std::map<std::string, Value> values = staticPartition(context_, table_, spec);
    std::vector<std::string> parts;
    for (const Field& column : columns_) {
      const auto value = values.find(column.name);
      if (value == values.end()) {
        fail(ErrorCode::kAnalysis,
             "PARTITION must give a value for each partition column of {}, and lacks {}", table_.name(),
             column.name);
      }
      parts.push_back(nameOf(column, value->second));
    }
    return join(parts, "/");
  }

  [[noreturn]] void failMissing(const PartitionSpec& spec) const {
    std::vector<std::string> parts;
    for (const auto& [name, value] : staticPartition(context_, table_, spec))
      parts.push_back(nameOf(*findField(columns_, name), value));
    fail(ErrorCode::kNotFound, "PARTITIONS_NOT_FOUND"_class,
         "{} has no partition {}. SHOW PARTITIONS lists those that exist", table_.name(), join(parts, "/"));
  }

  void requireNew(const PartitionSpec& spec) const {
    if (matching(spec).empty()) return;
    fail(ErrorCode::kAlreadyExists, "PARTITIONS_ALREADY_EXIST"_class, "{} has the partition {} already",
         table_.name(), folderOf(spec));
  }

  // Spark would only forget them, and here a folder's files are the table's rows.
  void requireManaged(std::string_view statement) const {
    if (!table_.files().external) return;
    fail(ErrorCode::kUnsupported,
         "{} is an external table, whose files {} does not touch. Change its folder {}", table_.name(),
         statement, table_.folder());
  }

  void mark(const std::string& folder) const {
    requireWritableFolder(context_.session, table_.folder(), false, true);
    store_.put(storage::child(storage::child(table_.folder(), folder), kPartitionMarker), "");
  }

  void remove(const PartitionSpec& spec) const {
    removePlainFiles(context_.session, table_, staticPartition(context_, table_, spec));
  }

 private:
  std::string nameOf(const Field& column, const Value& value) const {
    return files::partitionFolderName(
        column.name, value.isNull() ? value
                                    : Value::ofString(dialect::valueToText(value, column.type, zone_,
                                                                           dialect::TextStyle::kCast)));
  }

  bool hasValues(const std::string& folder, const std::map<std::string, Value>& wanted) const {
    const files::FolderValues values = files::folderValues("/t", "/t/" + folder + "/file");
    return std::ranges::equal(values, columns_, [&](const auto& level, const Field& column) {
      if (!equalsIgnoreCase(level.first, column.name)) return false;
      const auto given = wanted.find(column.name);
      if (given == wanted.end()) return true;
      if (level.second.isNull()) return nameOf(column, given->second) == nameOf(column, {});
      const Value value =
          dialect::castText(level.second.asString(), column.type, zone_, dialect::CastMode::kChecked);
      return !value.isNull() && value == given->second;
    });
  }

  StatementContext& context_;
  storage::ObjectStore& store_;
  const PlainTable& table_;
  std::vector<Field> columns_;
  dialect::TimeZone zone_;
};

void addPartitions(const TablePartitions& partitions, const sql::AlterPartitions& statement) {
  std::vector<std::string> folders;
  for (const PartitionSpec& spec : statement.partitions) {
    std::string folder = partitions.folderOf(spec);
    if (!statement.tolerant) partitions.requireNew(spec);
    if (partitions.matching(spec).empty()) folders.push_back(std::move(folder));
  }
  for (const std::string& folder : folders) partitions.mark(folder);
}

void dropPartitions(const TablePartitions& partitions, const sql::AlterPartitions& statement) {
  partitions.requireManaged("DROP PARTITION");
  for (const PartitionSpec& spec : statement.partitions) {
    if (partitions.matching(spec).empty() && !statement.tolerant) partitions.failMissing(spec);
  }
  for (const PartitionSpec& spec : statement.partitions) partitions.remove(spec);
}

void renamePartition(StatementContext& context, const PlainTable& table,
                     const sql::AlterPartitions& statement) {
  const TablePartitions partitions(context, table);
  storage::ObjectStore& store = *context.session.store;
  const std::string from =
      storage::child(table.folder(), requirePartition(context, table, statement.partitions[0]));
  const std::string to = storage::child(table.folder(), partitions.folderOf(statement.partitions[1]));
  partitions.requireNew(statement.partitions[1]);
  partitions.requireManaged("RENAME TO PARTITION");
  if (!storage::isLocal(from) && !storage::isOneLake(from))
    table.refuse("On this store, renaming a partition");
  requireWritableFolder(context.session, table.folder(), true, true);
  store.pruneFolder(to);
  store.moveFolder(from, to);
}

}  // namespace

std::vector<std::string> plainPartitions(StatementContext& context, const PlainTable& table,
                                         const PartitionSpec& spec) {
  return TablePartitions(context, table).matching(spec);
}

std::string requirePartition(StatementContext& context, const PlainTable& table, const PartitionSpec& spec) {
  const TablePartitions partitions(context, table);
  partitions.folderOf(spec);
  const std::vector<std::string> folders = partitions.matching(spec);
  if (folders.empty()) partitions.failMissing(spec);
  return folders.front();
}

void truncatePlainTable(StatementContext& context, const PlainTable& table, const PartitionSpec& spec) {
  const TablePartitions partitions(context, table);
  partitions.requireManaged("TRUNCATE TABLE");
  const std::vector<std::string> folders = partitions.matching(spec);
  if (folders.empty() && !spec.empty() && spec.size() == table.files().partitionColumns)
    partitions.failMissing(spec);
  partitions.remove(spec);
  for (const std::string& folder : folders) partitions.mark(folder);
}

Rows run(StatementContext& context, const sql::AlterPartitions& statement) {
  using Action = sql::AlterPartitions::Action;
  const TablePtr table = context.resolver().table(statement.table);
  const PlainTable* plain = asPlain(*table);
  if (plain == nullptr && statement.action != Action::kRecover) {
    fail(ErrorCode::kUnsupported, "INVALID_PARTITION_OPERATION.PARTITION_MANAGEMENT_IS_UNSUPPORTED"_class,
         "Changing a single partition is not supported for {}; its partitions follow from the rows, so use "
         "INSERT or DELETE",
         table->name());
  }
  if (plain != nullptr && plain->files().partitionColumns == 0)
    fail("NOT_A_PARTITIONED_TABLE"_class, "{} is not partitioned", table->name());
  switch (statement.action) {
    case Action::kAdd: addPartitions({context, *plain}, statement); break;
    case Action::kDrop: dropPartitions({context, *plain}, statement); break;
    case Action::kRename: renamePartition(context, *plain, statement); break;
    case Action::kRecover: break;  // it always has the partitions that its folder has
  }
  context.session.cache().refreshTable(context, statement.table);
  return {};
}

}  // namespace sandur::session
