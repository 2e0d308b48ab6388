#include "shortcut/to_iceberg/definition.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "formats/iceberg/commit/update.h"
#include "formats/iceberg/model/physical_names.h"

namespace sandur::shortcut::to_iceberg {
namespace {

void visitPairs(const std::vector<Field>& source, const std::vector<Field>& shown, int parentId,
                const Definition::VisitPair& visit) {
  for (size_t i = 0; i < source.size(); ++i) {
    visit(source[i], shown[i], parentId);
    visitPairs(source[i].type.fields, shown[i].type.fields, shown[i].id, visit);
  }
}

struct FieldTranslation {
  Definition& definition;
  FieldIds& ids;
  const std::string& table;
  bool spare;

  // Nested fields are optional, since Delta's writers do not all enforce NOT NULL there.
  Field translate(const Field& source, const std::string& path, int parentId, bool required) const {
    Field shown{.id = ids.claim(parentId, definition.source.physicalName(source),
                                spare ? FieldIds::kFirstSpare : source.id),
                .name = source.name,
                .type = source.type,
                .required = required,
                .doc = source.doc};
    if (definition.isMapped() && shown.id != source.id) definition.hasStoredIds = false;
    switch (source.type.kind) {
      case TypeKind::kByte:
      case TypeKind::kShort: shown.type = Type::of(TypeKind::kInt); break;
      // Version 2 has no type for a column that is always NULL, and few readers know that of version 3.
      case TypeKind::kNull: shown.type = Type::of(TypeKind::kString); break;
      case TypeKind::kString:
        if (!source.type.isCollated()) break;
        [[fallthrough]];
      case TypeKind::kYearMonthInterval:
      case TypeKind::kDayTimeInterval:
      case TypeKind::kCalendarInterval:
        fail(ErrorCode::kUnsupported,
             "Column {} of the Delta table {} has the type {}, which a shortcut cannot show as Iceberg. Give "
             "it another type, or leave it out.",
             path, table, sqlTypeName(source.type));
      default: break;
    }
    for (size_t i = 0; i < source.type.fields.size(); ++i) {
      const Field& part = source.type.fields[i];
      shown.type.fields[i] =
          translate(part, path + "." + part.name, shown.id, source.type.is(TypeKind::kMap) && i == 0);
    }
    return shown;
  }
};

// "Schema Evolution" in the specification, as of version 2.
bool evolvesTo(const Type& from, const Type& to) {
  if (from.is(TypeKind::kDecimal))
    return to.is(TypeKind::kDecimal) && from.scale == to.scale && from.precision <= to.precision;
  return from.kind == to.kind || (from.is(TypeKind::kInt) && to.is(TypeKind::kLong)) ||
         (from.is(TypeKind::kFloat) && to.is(TypeKind::kDouble));
}

std::map<int, const Field*> fieldsById(const Schema& schema) {
  std::map<int, const Field*> fields;
  forEachField(schema.fields, [&](const Field& field) { fields[field.id] = &field; });
  return fields;
}

// Each field that the table ever had, as it last was.
std::map<int, const Field*> formerFields(const iceberg::TableMetadata& metadata) {
  std::map<int, const Field*> fields = fieldsById(metadata.schema());
  for (auto schema = metadata.schemas.rbegin(); schema != metadata.schemas.rend(); ++schema)
    fields.merge(fieldsById(*schema));
  return fields;
}

// A partition field bears its column's name, in every spec: Java loads no table in which it has another's.
iceberg::PartitionSpec enterPartitionFields(iceberg::TableMetadata& metadata, const Definition& definition,
                                            const std::vector<size_t>& positions) {
  std::map<int, int> fieldIds;  // by source
  for (iceberg::PartitionSpec& spec : metadata.specs) {
    for (iceberg::PartitionField& field : spec.fields) {
      fieldIds[field.sourceId] = field.fieldId;
      if (const Field* column = definition.schema.find(field.sourceId)) field.name = column->name;
    }
  }
  iceberg::PartitionSpec spec;
  for (const size_t position : positions) {
    const Field& column = definition.schema.fields[position];
    const int id = fieldIds.contains(column.id) ? fieldIds.at(column.id) : ++metadata.lastPartitionId;
    spec.fields.push_back({.sourceId = column.id, .fieldId = id, .name = column.name});
  }
  return spec;
}

}  // namespace

void Definition::forEachPair(const VisitPair& visit) const {
  visitPairs(source.schema.fields, schema.fields, 0, visit);
}

bool Definition::hasVariants() const {
  bool found = false;
  forEachField(schema.fields, [&](const Field& field) { found |= field.type.is(TypeKind::kVariant); });
  return found;
}

std::vector<Field> Definition::storedColumns() const {
  std::map<int, std::string> names;
  forEachPair([&](const Field& own, const Field& shown, int) { names[shown.id] = source.physicalName(own); });
  return iceberg::renamed(schema.fields, names);
}

Definition translateDefinition(const delta::Protocol& protocol, const delta::Metadata& metadata,
                               const std::string& table, FieldIds& ids, bool spare) {
  delta::requireReadable(protocol, table);
  delta::Snapshot empty;
  empty.apply({.protocol = protocol, .metadata = metadata});
  Definition definition{.protocol = protocol, .metadata = metadata, .source = empty.readSchema(table)};
  const std::vector<Field>& columns = definition.source.schema.fields;
  for (const std::string& name : metadata.partitionColumns) {
    const Field* column = findField(columns, name);
    if (column == nullptr)
      fail(ErrorCode::kCorrupt, "The Delta table {} is partitioned by {}, which it lacks.", table, name);
    definition.partitionColumns.push_back(column - columns.data());
  }
  const FieldTranslation translation{definition, ids, table, spare && !definition.isMapped()};
  for (size_t i = 0; i < columns.size(); ++i) {
    // PyIceberg takes no required column from a file's partition.
    const bool required = columns[i].required && std::ranges::count(definition.partitionColumns, i) == 0;
    definition.schema.fields.push_back(translation.translate(columns[i], columns[i].name, 0, required));
  }
  return definition;
}

iceberg::TableMetadata enterDefinition(iceberg::TableMetadata metadata, Definition& definition,
                                       const Schema& newest, const std::string& table) {
  if (!metadata.schemas.empty()) {
    // No column may become required, or a reader would find no NULL in the snapshots before.
    const std::map<int, const Field*> current = fieldsById(metadata.schema());
    for (Field& column : definition.schema.fields)
      column.required = column.required && current.contains(column.id) && current.at(column.id)->required;
  }
  const std::map<int, const Field*> last = fieldsById(newest);
  forEachField(definition.schema.fields, [&](const Field& field) {
    if (last.contains(field.id) && !evolvesTo(field.type, last.at(field.id)->type))
      definition.unbounded.insert(field.id);
  });
  for (const size_t position : definition.partitionColumns) {
    const int id = definition.schema.fields[position].id;
    if (last.contains(id) && !definition.unbounded.contains(id)) definition.specColumns.push_back(position);
  }
  std::ranges::copy_if(definition.specColumns, std::back_inserter(definition.roughSpecColumns),
                       [&](size_t at) { return !definition.schema.fields[at].type.is(TypeKind::kDouble); });
  const auto enterSpec = [&](const std::vector<size_t>& positions) {
    const iceberg::PartitionSpec spec = enterPartitionFields(metadata, definition, positions);
    try {
      metadata = iceberg::applyUpdates(
          &metadata, {iceberg::update::AddSchema{definition.schema}, iceberg::update::SetCurrentSchema{},
                      iceberg::update::AddSpec{spec}, iceberg::update::SetDefaultSpec{}});
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kAnalysis) throw;
      fail(ErrorCode::kUnsupported, "Iceberg cannot express the Delta table {}: {}.", table, error.what());
    }
    return metadata.defaultSpecId;
  };
  if (definition.roughSpecColumns != definition.specColumns)
    definition.roughSpecId = enterSpec(definition.roughSpecColumns);
  definition.specId = enterSpec(definition.specColumns);
  return metadata;
}

bool contradicts(const iceberg::TableMetadata& metadata, const Definition& next) {
  const std::map<int, const Field*> fields = fieldsById(next.schema);
  const auto isRetyped = [&](const auto& former) {
    return fields.contains(former.first) && !evolvesTo(former.second->type, fields.at(former.first)->type);
  };
  const auto losesSource = [&](const iceberg::PartitionSpec& spec) {
    return std::ranges::any_of(spec.fields,
                               [&](const auto& field) { return !fields.contains(field.sourceId); });
  };
  return !next.hasStoredIds || (next.hasVariants() && metadata.formatVersion < 3) ||
         std::ranges::any_of(formerFields(metadata), isRetyped) ||
         std::ranges::any_of(metadata.specs, losesSource);
}

bool keepsFiles(const iceberg::TableMetadata& metadata, const Definition& before, const Definition& after) {
  const auto partitionIds = [](const Definition& definition) {
    std::vector<int> ids;
    for (const size_t position : definition.partitionColumns)
      ids.push_back(definition.schema.fields[position].id);
    return ids;
  };
  const bool readsAlike = before.source.mapping == after.source.mapping ||
                          (!before.isMapped() && after.source.mapping == delta::ColumnMapping::kName);
  bool keeps = readsAlike && partitionIds(before) == partitionIds(after);

  std::map<int, const Type*> types;
  after.forEachPair([&](const Field& source, const Field& shown, int) { types[shown.id] = &source.type; });
  const std::map<int, const Field*> former = formerFields(metadata);
  std::set<int> carried;
  before.forEachPair([&](const Field& source, const Field& shown, int parentId) {
    carried.insert(shown.id);
    const auto now = types.find(shown.id);
    // Without that field, a file's struct may have none left.
    if (now == types.end()) {
      keeps = keeps && !types.contains(parentId);
    } else {
      keeps =
          keeps && (source.type.isNested() ? now->second->is(source.type.kind) : *now->second == source.type);
    }
  });
  // A column that comes back was not looked at in the files that were shown meanwhile.
  return keeps && std::ranges::none_of(types, [&](const auto& field) {
           return !carried.contains(field.first) && former.contains(field.first);
         });
}

}  // namespace sandur::shortcut::to_iceberg
