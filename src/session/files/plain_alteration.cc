#include "session/files/plain_alteration.h"

#include <algorithm>

#include "base/error.h"
#include "dialect/functions/types.h"
#include "formats/files/folder_walk.h"
#include "session/cache.h"
#include "session/dml/rule_changes.h"
#include "session/dml/write_command.h"
#include "session/files/file_writer.h"

namespace sandur::session {
namespace {

// Only the collations of its strings may differ.
bool isStoredAlike(const Type& a, const Type& b) {
  if (a.kind != b.kind) return false;
  if (!a.isNested()) return a.is(TypeKind::kString) || sameShape(a, b);
  return std::ranges::equal(a.fields, b.fields, [](const Field& x, const Field& y) {
    return x.name == y.name && isStoredAlike(x.type, y.type);
  });
}

struct PlainAlteration {
  StatementContext& context;
  const PlainTable& table;
  PlainFiles files;

  void operator()(const AddColumn& add) {
    if (!add.parent.empty()) table.refuse("Adding a nested field");
    if (add.position) table.refuse("FIRST or AFTER");
    if (add.field.required) table.refuse("Adding a column that is NOT NULL");
    if (add.rule.identity || !add.rule.generated.empty()) table.refuse("A generated value");
    std::vector<Field> added{add.field};
    makeOptional(added);
    Value earlier = defaultValueOf(context, added[0], add.rule.defaultValue);
    if (!earlier.isNull() && !sandur::files::filesBelow(*context.session.store, table.folder()).empty()) {
      if (files.format != "parquet") table.refuse("Adding a column with a DEFAULT for the rows that it has");
      added[0].initialDefault = std::move(earlier);
    }
    files.columns.insert(files.columns.end() - files.partitionColumns, added[0]);
    checkFileColumns(files.format, {files.columns.begin(), files.columns.end() - files.partitionColumns},
                     files.partitioning());
    if (add.rule != ColumnRule{}) files.rules.columns[add.field.name] = add.rule;
  }

  void operator()(const AlterColumn& alter) {
    if (alter.column.size() > 1) table.refuse("Changing a nested field");
    const size_t index = &namedColumn(table.schema(), alter.column[0]) - table.schema().fields.data();
    if (alter.position) table.refuse("FIRST or AFTER");
    if (alter.required == true) table.refuse("SET NOT NULL");
    if (alter.syncsIdentity) table.refuse("SYNC IDENTITY");
    Field& column = files.columns[index];
    if (index >= files.columns.size() - files.partitionColumns)
      fail("CANNOT_ALTER_PARTITION_COLUMN"_class, "{} is a partition column of {}, which cannot change",
           column.name, table.name());
    ColumnRule& rule = files.rules.columns[column.name];
    if (alter.type) {
      if (!isStoredAlike(column.type, *alter.type) || alter.declaredType != rule.declaredType) {
        fail(ErrorCode::kAnalysis, "NOT_SUPPORTED_CHANGE_COLUMN"_class,
             "The column {} of {} cannot go from {} to {}, since its files stay as they are. Copy the table "
             "with a CAST",
             column.name, table.name(),
             rule.declaredType.empty() ? sqlTypeName(column.type) : rule.declaredType,
             alter.declaredType.empty() ? sqlTypeName(*alter.type) : alter.declaredType);
      }
      // TYPE STRING leaves a collation as it is.
      if (!alter.type->is(TypeKind::kString) || !alter.type->collation.empty()) column.type = *alter.type;
    }
    if (alter.comment) column.doc = *alter.comment;
    if (alter.defaultValue) {
      defaultValueOf(context, column, *alter.defaultValue);
      rule.defaultValue = *alter.defaultValue;
    }
    if (rule == ColumnRule{} && column.initialDefault.isNull()) files.rules.columns.erase(column.name);
  }

  void operator()(const SetProperties& set) {
    for (const auto& [key, value] : set.properties) files.properties[key] = value;
  }

  void operator()(const UnsetProperties& unset) {
    for (const std::string& key : unset.keys) files.properties.erase(key);
  }

  void operator()(const DropColumn& /*drop*/) const { table.refuse("DROP COLUMN"); }
  void operator()(const RenameColumn& /*rename*/) const { table.refuse("RENAME COLUMN"); }

  template <typename Change>
  void operator()(const Change& /*change*/) const {
    table.refuse("This change");
  }
};

}  // namespace

void alterPlainTable(StatementContext& context, const PlainTable& table,
                     const std::vector<TableChange>& changes) {
  PlainAlteration alteration{context, table, table.files()};
  for (const TableChange& change : changes) std::visit(alteration, change);
  table.redefine(alteration.files);
  context.session.cache().refreshFiles(table.folder());
}

}  // namespace sandur::session
