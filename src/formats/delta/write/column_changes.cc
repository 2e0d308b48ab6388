#include "formats/delta/write/column_changes.h"

#include <algorithm>

#include "base/did_you_mean.h"
#include "base/error.h"
#include "formats/delta/json_writing.h"
#include "formats/delta/table_details.h"
#include "formats/delta/write/features.h"
#include "formats/delta/write/properties.h"
#include "formats/delta/write/statistics_columns.h"

namespace sandur::delta {
namespace {

// Where a field is in a definition.
struct ColumnPlace {
  std::vector<Field>* siblings = nullptr;
  Field* field = nullptr;
  Field* owner = nullptr;  // itself, or for a part of a list or a map the nearest field of a struct
  ColumnPath belowOwner;
  std::string name;  // for messages

  void requireInStruct() const {
    if (field == owner) return;
    fail(ErrorCode::kAnalysis, "{} is part of an array or a map, of which only the type can change", name);
  }
};

ColumnPlace placeOfColumn(Definition& definition, const ColumnPath& path) {
  ColumnPlace place{.name = join(path, ".")};
  for (const std::string& name : path) {
    Field* parent = place.field;
    if (parent != nullptr) definition.schema.declaredTypes.erase(parent->id);
    place.siblings = parent == nullptr ? &definition.schema.schema.fields : &parent->type.fields;
    const Field* found = findField(*place.siblings, name);
    if (found == nullptr) {
      fail(ErrorCode::kAnalysis, "UNRESOLVED_COLUMN.WITH_SUGGESTION"_class, "{} has no column {}{}",
           definition.table(), place.name, didYouMean(name, *place.siblings));
    }
    place.field = &(*place.siblings)[found - place.siblings->data()];
    place.belowOwner.push_back(found->name);
    if (parent != nullptr && !parent->type.is(TypeKind::kStruct)) continue;
    place.owner = place.field;
    place.belowOwner.clear();
  }
  if (place.field == nullptr) fail(ErrorCode::kAnalysis, "A column needs a name");
  return place;
}

void moveColumn(std::vector<Field>& siblings, int id, const ColumnPosition& position) {
  const auto own = std::ranges::find(siblings, id, &Field::id);
  auto target = siblings.begin();
  if (position.after) {
    const Field* other = findField(siblings, *position.after);
    if (other == nullptr) {
      fail(ErrorCode::kAnalysis, "FIELD_NOT_FOUND"_class, "There is no column {} beside {} to put it after{}",
           *position.after, own->name, didYouMean(*position.after, siblings));
    }
    target += other - siblings.data() + 1;
  }
  if (target <= own) {
    std::rotate(target, own, own + 1);
  } else {
    std::rotate(own, own + 1, target);
  }
}

void requireMapping(const Definition& definition, std::string_view deed) {
  if (definition.schema.mapping != ColumnMapping::kNone) return;
  fail(deed == "Dropping" ? "DELTA_UNSUPPORTED_DROP_COLUMN"_class : "DELTA_UNSUPPORTED_RENAME_COLUMN"_class,
       "{} a column needs column mapping. First run ALTER TABLE {} SET TBLPROPERTIES ('{}' = 'name')", deed,
       definition.table(), kMappingModeKey);
}

// Keeps delta.dataSkippingStatsColumns true for a column that is about to get another name, or none.
void followInStatsColumns(Definition& definition, const ColumnPath& column,
                          const std::optional<std::string>& to) {
  const auto listed = definition.metadata.configuration.find(kStatsColumnsKey);
  if (listed == definition.metadata.configuration.end()) return;
  std::vector<ColumnPath> kept;
  for (ColumnPath& path : parseColumnList(listed->second)) {
    const bool affected = path.size() >= column.size() &&
                          std::equal(column.begin(), column.end(), path.begin(), equalsIgnoreCase);
    if (affected && to) path[column.size() - 1] = *to;
    if (!affected || to) kept.push_back(std::move(path));
  }
  listed->second = formatColumnList(kept);
}

// Spark lets a string become only one that holds all its values as they are.
void changeStringType(Definition& definition, const ColumnPlace& place, const std::string& declared) {
  const std::string from = definition.boundedStrings.contains(place.field->id)
                               ? definition.boundedStrings.at(place.field->id)
                               : "string";
  const auto lengthOf = [](const std::string& type) {
    const size_t open = type.find('(');
    return open == std::string::npos
               ? INT64_MAX
               : parseNumber<int64_t>(type.substr(open + 1, type.size() - open - 2)).value_or(0);
  };
  const std::string to = declared.empty() ? "string" : declared;
  if (to != from && (to.starts_with("char") || lengthOf(to) < lengthOf(from)))
    fail(ErrorCode::kAnalysis, "NOT_SUPPORTED_CHANGE_COLUMN"_class,
         "Cannot change column {} from {} to {}, which holds less", place.name, from, to);
  definition.boundedStrings.erase(place.field->id);
  definition.declareType(*place.field, to);
}

// "Type Change Metadata" in PROTOCOL.md
void recordTypeChange(Definition& definition, const ColumnPlace& place, const Type& to) {
  nlohmann::json change = {{"fromType", primitiveTypeName(place.field->type)},
                           {"toType", primitiveTypeName(to)}};
  if (!place.belowOwner.empty()) change["fieldPath"] = join(place.belowOwner, ".");
  if (supports(definition.before().protocol(), "typeWidening-preview"))
    change["tableVersion"] = definition.before().version() + 1;
  std::string& text = definition.schema.fieldMetadata[place.owner->id]["delta.typeChanges"];
  nlohmann::json changes = text.empty() ? nlohmann::json::array() : nlohmann::json::parse(text);
  changes.push_back(std::move(change));
  text = dumpJson(changes);
}

void changeType(Definition& definition, const ColumnPlace& place, const AlterColumn& change, bool merging) {
  Field& field = *place.field;
  const Type& to = *change.type;
  if (field.type.is(TypeKind::kString) && sameShape(field.type, to))
    return changeStringType(definition, place, change.declaredType);
  if (sameShape(field.type, to)) return;

  const auto refuse = [&](std::string_view remedy) {
    // Spark itself refuses what may lose values, before Delta sees it.
    const bool keepsValues =
        canWidenInDelta(field.type, to) || (to.is(TypeKind::kString) && !field.type.isNested());
    fail(ErrorCode::kAnalysis,
         keepsValues ? "DELTA_UNSUPPORTED_ALTER_TABLE_CHANGE_COL_OP"_class
                     : "NOT_SUPPORTED_CHANGE_COLUMN"_class,
         "Cannot change column {} from {} to {}. {}", place.name, sqlTypeName(field.type), sqlTypeName(to),
         remedy);
  };
  if (!field.type.is(TypeKind::kNull)) {
    if (field.type.isNested()) refuse("Change its fields one at a time");
    if (!canWidenInDelta(field.type, to))
      refuse("Only a wider type is possible. Rewrite the table with a CAST");
    if (!definition.schema.metadataText(field, kIdentityStartKey).empty()) refuse("It is an identity column");
    if (isOn(definition.metadata, "delta.enableTypeWidening")) {
      recordTypeChange(definition, place, to);
    } else if (!merging || !to.isIntegral() || to.is(TypeKind::kLong)) {
      refuse("First set the table property delta.enableTypeWidening to true");
    }
  }
  definition.schema.declaredTypes.erase(field.id);
  definition.schema.declaredTypes.erase(place.owner->id);
  field.type = to;
  for (Field& inner : field.type.fields) definition.number(inner);
  definition.declareType(field, change.declaredType);
}

void changeDefault(Definition& definition, const ColumnPlace& place, const std::string& value) {
  const TableSchema& schema = definition.schema;
  if (place.siblings != &schema.schema.fields)
    fail(ErrorCode::kAnalysis, "{} is a nested field, which can have no DEFAULT", place.name);
  for (const char* key : {kGeneratedKey, kIdentityStartKey}) {
    if (!value.empty() && !schema.metadataText(*place.field, key).empty())
      fail(ErrorCode::kAnalysis, "{} is a generated column, which can have no DEFAULT", place.name);
  }
  definition.setText(*place.field, kDefaultKey, value);
}

bool holdsNotNull(const Type& type) {
  return std::ranges::any_of(type.fields, [&](const Field& field) {
    return (field.required && type.is(TypeKind::kStruct)) || holdsNotNull(field.type);
  });
}

}  // namespace

void addColumn(Definition& definition, const AddColumn& change) {
  Field field = change.field;
  const auto refuseIf = [&](bool refused, std::string_view what) {
    if (!refused) return;
    fail(ErrorCode::kAnalysis, "The new column {} cannot {}", field.name, what);
  };
  refuseIf(field.required || holdsNotNull(field.type),
           "be NOT NULL, since existing rows have no value for it");
  refuseIf(!change.rule.defaultValue.empty(),
           "have a DEFAULT yet. Add it, then use ALTER COLUMN ... SET DEFAULT");
  refuseIf(!change.rule.generated.empty() || change.rule.identity, "be generated: only a new table's can");

  std::vector<Field>* siblings = &definition.schema.schema.fields;
  if (!change.parent.empty()) {
    const ColumnPlace parent = placeOfColumn(definition, change.parent);
    refuseIf(!parent.field->type.is(TypeKind::kStruct),
             fmt::format("go into {}, which is no struct", parent.name));
    definition.schema.declaredTypes.erase(parent.field->id);
    siblings = &parent.field->type.fields;
  }
  if (findField(*siblings, field.name) != nullptr)
    fail(ErrorCode::kAnalysis, "FIELD_ALREADY_EXISTS"_class, "Column {} already exists. Use another name",
         field.name);
  definition.number(field);
  definition.declareType(field, change.rule.declaredType);
  siblings->push_back(field);
  if (change.position) moveColumn(*siblings, field.id, *change.position);
}

void dropColumn(Definition& definition, const ColumnPath& column) {
  const ColumnPlace place = placeOfColumn(definition, column);
  place.requireInStruct();
  requireMapping(definition, "Dropping");
  const auto refuseIf = [&](bool refused, std::string_view reason) {
    if (refused) fail(ErrorCode::kAnalysis, "Cannot drop the column {}: {}", place.name, reason);
  };
  const int id = place.field->id;
  for (const std::string& name : definition.metadata.partitionColumns)
    refuseIf(findField(definition.schema.schema.fields, name) == place.field,
             "the table is partitioned by it");
  for (const int clustered : clusteringOf(definition.before(), definition.schema)) {
    refuseIf(std::ranges::count(definition.schema.schema.pathTo(clustered), id, &Field::id) > 0,
             "the table is clustered by it. Change CLUSTER BY first");
  }
  const size_t partitions = column.size() == 1 ? definition.metadata.partitionColumns.size() : 0;
  refuseIf(place.siblings->size() <= partitions + 1, "it is the last one that holds data");
  followInStatsColumns(definition, column, std::nullopt);
  std::erase_if(*place.siblings, [&](const Field& field) { return field.id == id; });
}

void renameColumn(Definition& definition, const RenameColumn& change) {
  const ColumnPlace place = placeOfColumn(definition, change.column);
  place.requireInStruct();
  requireMapping(definition, "Renaming");
  for (std::string& name : definition.metadata.partitionColumns) {
    if (findField(definition.schema.schema.fields, name) == place.field) name = change.to;
  }
  followInStatsColumns(definition, change.column, change.to);
  place.field->name = change.to;
}

void alterColumn(Definition& definition, const AlterColumn& change, bool merging) {
  const ColumnPlace place = placeOfColumn(definition, change.column);
  if (change.comment || change.required || change.position) place.requireInStruct();
  if (change.type) changeType(definition, place, change, merging);
  if (change.defaultValue) changeDefault(definition, place, *change.defaultValue);
  if (change.comment) {
    place.field->doc = *change.comment;
    definition.schema.fieldMetadata[place.field->id]["comment"] = dumpJson(*change.comment);
  }
  if (change.required) {
    if (*change.required && !place.field->required) {
      fail(ErrorCode::kAnalysis,
           "Column {} cannot become NOT NULL, since existing rows may hold NULL. Add a CHECK constraint",
           place.name);
    }
    place.field->required = *change.required;
  }
  if (change.position) moveColumn(*place.siblings, place.field->id, *change.position);
}

}  // namespace sandur::delta
