#include <algorithm>

#include "base/error.h"
#include "formats/iceberg/commit/refs.h"
#include "formats/iceberg/commit/restore.h"
#include "formats/iceberg/commit/schema_change.h"
#include "formats/iceberg/commit/spec_change.h"
#include "session/catalogs.h"
#include "session/context.h"
#include "session/ddl.h"
#include "session/table_text.h"
#include "session/writable_table.h"

namespace sandur::session {
namespace {

using iceberg::Updates;

// Gathers the updates for the changes of one statement.
class Alteration {
 public:
  Alteration(const iceberg::Table& table, std::vector<std::string>& written)
      : table_(table), metadata_(*table.metadata), written_(written), columns_(metadata_) {}

  void operator()(const sql::AddColumn& change) {
    Field field = change.field;
    field.type = storedType(std::move(field.type), field.name);
    const sql::Name column = columns_.add(change.parent, std::move(field));
    if (change.position) columns_.move(column, change.position->after);
  }

  void operator()(const sql::DropColumn& change) {
    if (!change.ifExists || columns_.schema().find(change.column) != nullptr) columns_.drop(change.column);
  }

  void operator()(const sql::RenameColumn& change) { columns_.rename(change.column, change.to); }

  void operator()(const sql::AlterColumn& change) {
    if (change.type) columns_.widen(change.column, *change.type);
    if (change.comment) columns_.setComment(change.column, *change.comment);
    if (change.required) columns_.setRequired(change.column, *change.required);
    if (change.position) columns_.move(change.column, change.position->after);
  }

  void operator()(const sql::ChangeIdentifierFields& change) {
    if (change.drop) {
      columns_.dropIdentifiers(change.columns);
    } else {
      columns_.setIdentifiers(change.columns);
    }
  }

  void operator()(const sql::SetProperties& change) {
    for (const auto& [key, value] : change.properties) {
      if (!isDerivedProperty(key)) continue;
      fail(ErrorCode::kAnalysis,
           "'{}' is reserved, and cannot be set. Use WRITE ORDERED BY, SET IDENTIFIER FIELDS or "
           "system.set_current_snapshot",
           key);
    }
    add(iceberg::setProperties(change.properties));
  }

  // As in Spark, a key that is not set is no error.
  void operator()(const sql::UnsetProperties& change) {
    add({iceberg::update::RemoveProperties{change.keys}});
  }

  void operator()(const sql::ChangePartitionField& change) {
    const auto convert = [](const std::optional<sql::Transform>& transform) {
      return transform ? std::optional(transformOf(*transform)) : std::nullopt;
    };
    add(iceberg::changePartitionField(metadata_, convert(change.drop), convert(change.add), change.name));
  }

  void operator()(const sql::SetWriteOrder& change) {
    add({iceberg::update::AddSortOrder{sortOrderOf(change.order, metadata_.schema())},
         iceberg::update::SetDefaultSortOrder{}});
    if (!change.distribution.empty())
      add(iceberg::setProperties({{"write.distribution-mode", change.distribution}}));
  }

  void operator()(const sql::CreateRef& change) {
    if (change.ifNotExists && metadata_.refs.contains(change.name)) return;
    if (change.name == iceberg::kMainBranch && change.snapshotId)
      iceberg::requireCurrentColumns(metadata_, iceberg::requireSnapshot(metadata_, *change.snapshotId));
    add(iceberg::setRef(table_,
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

  void operator()(const sql::DropRef& change) {
    if (change.ifExists && !metadata_.refs.contains(change.name)) return;
    add(iceberg::dropRef(metadata_, change.name, change.branch));
  }

  void operator()(const sql::RenameTable& /*change*/) {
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

  const iceberg::Table& table_;
  const iceberg::TableMetadata& metadata_;
  std::vector<std::string>& written_;
  iceberg::SchemaChange columns_;
  Updates updates_;
};

}  // namespace

Rows run(Context& context, const sql::AlterTable& statement) {
  const TableName name = context.catalogs().resolveTable(statement.table);
  iceberg::Transaction transaction(name.catalog, name.id, writableTable(context, name));
  transaction.apply([&](const iceberg::Table& table, std::vector<std::string>& written) {
    Alteration alteration(table, written);
    for (const sql::TableChange& change : statement.changes) std::visit(alteration, change);
    return std::move(alteration).finish();
  });
  context.committed(transaction.commit());
  return {};
}

}  // namespace sandur::session
