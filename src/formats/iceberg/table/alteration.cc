#include "formats/iceberg/table/alteration.h"

#include <algorithm>

#include "base/error.h"
#include "formats/iceberg/commit/refs.h"
#include "formats/iceberg/commit/restore.h"
#include "formats/iceberg/commit/schema_change.h"
#include "formats/iceberg/commit/spec_change.h"
#include "formats/iceberg/commit/validation.h"
#include "formats/iceberg/table/shown_properties.h"

namespace sandur::iceberg {
namespace {

// Gathers the updates for the changes of one statement.
class Alteration {
 public:
  Alteration(const Table& table, std::vector<std::string>& written)
      : table_(table), metadata_(*table.metadata), written_(written), columns_(metadata_) {}

  void operator()(const AddColumn& change) {
    refuseRule(change.rule);
    Field field = change.field;
    ColumnPath path = change.parent;
    path.push_back(field.name);
    field.type = storedType(std::move(field.type), join(path, "."));
    const ColumnPath column = columns_.add(change.parent, std::move(field));
    if (change.position) columns_.move(column, change.position->after);
  }

  void operator()(const DropColumn& change) {
    if (!change.ifExists || columns_.schema().find(change.column) != nullptr) columns_.drop(change.column);
  }

  void operator()(const RenameColumn& change) { columns_.rename(change.column, change.to); }

  void operator()(const AlterColumn& change) {
    if (change.defaultValue) refuseForIceberg("A column's DEFAULT");
    if (change.type) columns_.widen(change.column, *change.type);
    if (change.comment) columns_.setComment(change.column, *change.comment);
    if (change.required) columns_.setRequired(change.column, *change.required);
    if (change.position) columns_.move(change.column, change.position->after);
  }

  void operator()(const ChangeIdentifierFields& change) {
    if (change.drop) {
      columns_.dropIdentifiers(change.columns);
    } else {
      columns_.setIdentifiers(change.columns);
    }
  }

  void operator()(const SetProperties& change) {
    for (const auto& [key, value] : change.properties) {
      if (!isDerivedProperty(key)) continue;
      fail(ErrorCode::kAnalysis,
           "'{}' is reserved, and cannot be set. Use WRITE ORDERED BY, SET IDENTIFIER FIELDS or "
           "system.set_current_snapshot",
           key);
    }
    add(setProperties(change.properties));
  }

  // As in Spark, a key that is not set is no error.
  void operator()(const UnsetProperties& change) { add({update::RemoveProperties{change.keys}}); }

  void operator()(const ChangePartitionField& change) {
    add(changePartitionField(metadata_, change.drop, change.add, change.name));
  }

  void operator()(const SetWriteOrder& change) {
    add({update::AddSortOrder{sortOrderOf(change.order, metadata_.schema())}, update::SetDefaultSortOrder{}});
    if (!change.distribution.empty()) add(setProperties({{"write.distribution-mode", change.distribution}}));
  }

  void operator()(const CreateRef& change) {
    if (change.ifNotExists && metadata_.refs.contains(change.name)) return;
    if (change.name == kMainBranch && change.snapshotId)
      requireCurrentColumns(metadata_, requireSnapshot(metadata_, *change.snapshotId));
    add(setRef(table_,
               {.name = change.name,
                .isBranch = change.branch,
                .mayCreate = change.create,
                .mayReplace = change.replace,
                .snapshotId = change.snapshotId,
                .maxRefAgeMillis = change.maxRefAgeMs,
                .minSnapshotsToKeep = change.minSnapshotsToKeep,
                .maxSnapshotAgeMillis = change.maxSnapshotAgeMs},
               written_));
  }

  void operator()(const DropRef& change) {
    if (change.ifExists && !metadata_.refs.contains(change.name)) return;
    add(dropRef(metadata_, change.name, change.branch));
  }

  void operator()(const AddCheck& /*change*/) { refuseForIceberg("A CHECK constraint"); }
  void operator()(const DropCheck& /*change*/) { refuseForIceberg("A CHECK constraint"); }

  // The nearest that Iceberg has is the order in which rows are written and compacted.
  void operator()(const SetClustering& change) {
    SetWriteOrder write;
    for (const ColumnPath& column : change.columns) write.order.push_back({{column}});
    (*this)(write);
  }

  void operator()(const RenameTable& /*change*/) {
    fail(ErrorCode::kUnsupported,
         "Renaming a table is not supported in a directory catalog, where its name is its folder. "
         "Copy it with CREATE TABLE AS");
  }

  Updates finish() && {
    add(columns_.updates());
    return std::move(updates_);
  }

 private:
  void add(Updates more) { std::ranges::move(more, std::back_inserter(updates_)); }

  const Table& table_;
  const TableMetadata& metadata_;
  std::vector<std::string>& written_;
  SchemaChange columns_;
  Updates updates_;
};

}  // namespace

Updates alterTable(const Table& table, const std::vector<TableChange>& changes,
                   std::vector<std::string>& written) {
  Alteration alteration(table, written);
  for (const TableChange& change : changes) std::visit(alteration, change);
  return std::move(alteration).finish();
}

Type storedType(Type type, const std::string& column) {
  switch (type.kind) {
    case TypeKind::kByte:
    case TypeKind::kShort: return Type::of(TypeKind::kInt);
    case TypeKind::kTime: return Type::of(TypeKind::kTime);
    case TypeKind::kNull:
    case TypeKind::kGeometry:
    case TypeKind::kGeography:
    case TypeKind::kYearMonthInterval:
    case TypeKind::kDayTimeInterval:
    case TypeKind::kCalendarInterval:
      fail(ErrorCode::kUnsupported,
           "Column {} is of type {}, which is not supported in a table. Cast it to another", column,
           sqlTypeName(type));
    default: break;
  }
  for (Field& field : type.fields) field.type = storedType(std::move(field.type), column + "." + field.name);
  return type;
}

void refuseForIceberg(std::string_view what) {
  fail(ErrorCode::kUnsupported, "{} is not supported in an Iceberg table; a Delta table can have it", what);
}

void refuseRule(const ColumnRule& rule) {
  if (!rule.defaultValue.empty()) refuseForIceberg("A column's DEFAULT");
  if (!rule.generated.empty() || rule.identity) refuseForIceberg("A GENERATED column");
}

SortOrder sortOrderOf(const std::vector<SortColumn>& columns, const Schema& schema) {
  SortOrder order;
  for (const auto& [by, descending, nullsFirst] : columns)
    order.fields.push_back({requireColumn(schema, by.column).id, by.transform, descending, nullsFirst});
  return order;
}

}  // namespace sandur::iceberg
