#include "formats/delta/checkpoint_schema.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "table/json.h"

namespace sandur::delta {
namespace {

constexpr std::array<std::string_view, 7> kSnapshotActions = {"add", "remove",         "metaData", "protocol",
                                                              "txn", "domainMetadata", "sidecar"};

// Keeps the typed statistics whose JSON can be read back: it has no NaN, and a timestamp needs no zone.
void keepPlainStatistics(std::vector<Field>& fields) {
  for (Field& field : fields) {
    if (field.type.is(TypeKind::kStruct)) keepPlainStatistics(field.type.fields);
    if (field.type.is(TypeKind::kTimestampTz)) field.type.kind = TypeKind::kTimestampNtz;
  }
  std::erase_if(fields, [](const Field& field) {
    const Type& type = field.type;
    if (type.is(TypeKind::kStruct)) return type.fields.empty();
    return !type.isIntegral() && !type.is(TypeKind::kDecimal) && !type.is(TypeKind::kString) &&
           !type.is(TypeKind::kDate) && !type.is(TypeKind::kTimestampNtz);
  });
}

std::vector<Field> usualColumns() {
  const Type text = Type::of(TypeKind::kString);
  const Type int32 = Type::of(TypeKind::kInt);
  const Type int64 = Type::of(TypeKind::kLong);
  const Type flag = Type::of(TypeKind::kBoolean);
  const Type texts = Type::listOf(text);
  const Type map = Type::mapOf(text, text);
  const auto record = [](std::initializer_list<std::pair<const char*, Type>> members) {
    std::vector<Field> fields;
    for (const auto& [name, type] : members) fields.push_back({.name = name, .type = type});
    return Type::structOf(std::move(fields));
  };

  const Type vector = record({{"storageType", text},
                              {"pathOrInlineDv", text},
                              {"offset", int32},
                              {"sizeInBytes", int32},
                              {"cardinality", int64}});
  const Type txn = record({{"appId", text}, {"version", int64}, {"lastUpdated", int64}});
  const Type add = record({{"path", text},
                           {"partitionValues", map},
                           {"size", int64},
                           {"modificationTime", int64},
                           {"dataChange", flag},
                           {"stats", text},
                           {"tags", map},
                           {"deletionVector", vector}});
  const Type remove = record({{"path", text},
                              {"deletionTimestamp", int64},
                              {"dataChange", flag},
                              {"extendedFileMetadata", flag},
                              {"partitionValues", map},
                              {"size", int64},
                              {"deletionVector", vector}});
  const Type metadata = record({{"id", text},
                                {"name", text},
                                {"description", text},
                                {"format", record({{"provider", text}, {"options", map}})},
                                {"schemaString", text},
                                {"partitionColumns", texts},
                                {"configuration", map},
                                {"createdTime", int64}});
  const Type protocol = record({{"minReaderVersion", int32},
                                {"minWriterVersion", int32},
                                {"readerFeatures", texts},
                                {"writerFeatures", texts}});
  return record(
             {{"txn", txn}, {"add", add}, {"remove", remove}, {"metaData", metadata}, {"protocol", protocol}})
      .fields;
}

TypeKind kindOf(const JsonValue& json) {
  if (json.isObject()) return TypeKind::kStruct;
  if (json.isArray()) return TypeKind::kList;
  if (json.isString()) return TypeKind::kString;
  if (json.tryBool()) return TypeKind::kBoolean;
  return json.tryLong() ? TypeKind::kLong : TypeKind::kDouble;
}

void widenFor(const JsonValue& json, Type& type) {
  if (!json) return;
  const TypeKind kind = kindOf(json);
  if (type.is(TypeKind::kNull)) type = kind == TypeKind::kList ? Type::listOf({}) : Type::of(kind);
  if ((kind == TypeKind::kStruct && type.is(TypeKind::kMap)) ||
      (kind == TypeKind::kLong && type.is(TypeKind::kInt)))
    return;
  if (!type.is(kind)) {
    fail(
        ErrorCode::kUnsupported,
        "The Delta log has values of several types under the key '{}', which no checkpoint can hold. Let the "
        "table's other writer make the checkpoint.",
        json.key());
  }
  if (kind == TypeKind::kList) {
    for (const JsonValue& item : json.items()) widenFor(item, type.fields[0].type);
  } else if (kind == TypeKind::kStruct) {
    json.forEachMember([&](std::string_view key, const JsonValue& value) {
      auto field = std::ranges::find(type.fields, key, &Field::name);
      if (field == type.fields.end()) field = type.fields.insert(field, Field{.name = std::string(key)});
      widenFor(value, field->type);
    });
  }
}

// Parquet has no struct without fields, and needs a type even where all values are null.
void settleOpenTypes(Type& type) {
  const Type text = Type::of(TypeKind::kString);
  if (type.is(TypeKind::kNull)) type = text;
  if (type.is(TypeKind::kStruct) && type.fields.empty()) type = Type::mapOf(text, text);
  for (Field& field : type.fields) settleOpenTypes(field.type);
}

}  // namespace

std::vector<Field> columnsToRead(std::vector<Field> stored) {
  std::erase_if(stored,
                [](const Field& action) { return std::ranges::count(kSnapshotActions, action.name) == 0; });
  for (Field& action : stored) {
    std::vector<Field>& fields = action.type.fields;
    const bool needsTyped = action.name == "add" && findField(fields, "stats") == nullptr;
    for (Field& field : fields) {
      if (!field.name.ends_with("_parsed")) continue;
      if (!needsTyped || field.name != "stats_parsed") field.type.fields.clear();
      keepPlainStatistics(field.type.fields);
    }
    std::erase_if(fields, [](const Field& field) {
      return field.name.ends_with("_parsed") && field.type.fields.empty();
    });
  }
  return stored;
}

CheckpointSchema::CheckpointSchema() : row_(Type::structOf(usualColumns())) {}

void CheckpointSchema::admit(std::string_view action) {
  widenFor(JsonLine::parse(action, "a new checkpoint"), row_);
}

std::vector<Field> CheckpointSchema::columns() const {
  Type row = row_;
  settleOpenTypes(row);
  return std::move(row.fields);
}

}  // namespace sandur::delta
