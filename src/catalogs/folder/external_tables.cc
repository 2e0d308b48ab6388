#include "catalogs/folder/external_tables.h"

#include <bit>

#include "base/error.h"
#include "base/letter_case.h"
#include "storage/location.h"
#include "table/json.h"
#include "table/spark_schema.h"
#include "table/value_text.h"

namespace sandur::catalogs {
namespace {

constexpr int kExternalVersion = 1;
// That of a table of plain files, which a reader of the first would take for a Delta table.
constexpr int kPlainFilesVersion = 2;
// The same with rules for columns, which a reader of the second would pass over.
constexpr int kColumnRulesVersion = 3;
constexpr std::string_view kExternalSuffix = ".json";

// Exact, and readable without its type.
void writeColumnValue(JsonWriter& json, const Value& value) {
  if (value.isNull()) {
    json.raw("null");
  } else if (const auto* flag = std::get_if<bool>(&value.data)) {
    json.boolean(*flag);
  } else if (const auto* number = std::get_if<int64_t>(&value.data)) {
    json.number(*number);
  } else if (const auto* items = std::get_if<Value::Items>(&value.data)) {
    json.array(*items, [&](const Value& item) { writeColumnValue(json, item); });
  } else if (const auto* bytes = std::get_if<std::string>(&value.data)) {
    json.string(formatHex(*bytes));
  } else if (const auto* real = std::get_if<double>(&value.data)) {
    json.beginObject().key("bits").number(std::bit_cast<int64_t>(*real)).endObject();
  } else {
    json.beginObject().key("unscaled").string(formatDecimal(value.asDecimal(), 0)).endObject();
  }
}

Value readColumnValue(const JsonValue& json, const Type& held) {
  using enum TypeKind;
  const Type& type = layoutOf(held);
  if (json.isNull()) return {};
  if (type.isNested()) {
    const std::vector<JsonValue> parts = json.items();
    if (type.is(kStruct) ? parts.size() != type.fields.size() : parts.size() % type.fields.size() != 0)
      json.failExpecting("a value of the column's type");
    Value::Items items;
    for (const JsonValue& part : parts)
      items.push_back(readColumnValue(part, type.fields[items.size() % type.fields.size()].type));
    return Value::ofItems(std::move(items));
  }
  if (type.is(kBoolean)) return Value::ofBool(json.asBool());
  if (type.isFloating()) return Value::ofDouble(std::bit_cast<double>(json.at("bits").asLong()));
  if (type.is(kDecimal)) {
    if (const auto unscaled = parseDecimal(json.at("unscaled").asString(), 0))
      return Value::ofDecimal(*unscaled);
  } else if (!type.is(kString) && !type.is(kBinary)) {
    return Value::ofInt(json.asLong());
  } else if (auto bytes = parseHex(json.asString())) {
    return Value::ofString(std::move(*bytes));
  }
  json.failExpecting("a value of the column's type");
}

void readColumnRules(const JsonValue& json, PlainFiles& plain) {
  for (Field& column : plain.columns) {
    const JsonValue rule = json[column.name];
    if (!rule) continue;
    plain.rules.columns[column.name] = {.defaultValue = rule["default"].content(),
                                        .declaredType = rule["declared_type"].content()};
    column.initialDefault = readColumnValue(rule["where_missing"], column.type);
  }
}

void writeColumnRules(JsonWriter& json, const PlainFiles& plain) {
  json.beginObject();
  for (const Field& column : plain.columns) {
    const auto rule = plain.rules.columns.find(column.name);
    if (rule == plain.rules.columns.end()) continue;
    json.key(column.name).beginObject().key("default").string(rule->second.defaultValue);
    json.key("declared_type").string(rule->second.declaredType);
    writeColumnValue(json.key("where_missing"), column.initialDefault);
    json.endObject();
  }
  json.endObject();
}

PlainFiles parsePlainFiles(const JsonValue& json) {
  PlainFiles plain{.format = std::string(json.at("provider").asString()),
                   .columns = parseSparkSchema(json.at("columns")),
                   .partitionColumns = static_cast<size_t>(json.at("partition_columns").asLong()),
                   .external = json.at("external").asBool()};
  if (plain.partitionColumns >= plain.columns.size())
    fail(ErrorCode::kCorrupt, "it has no column beside its partition columns");
  for (const auto& [name, into] : {std::pair("options", &plain.options), {"properties", &plain.properties}}) {
    json.at(name).forEachMember(
        [&](std::string_view key, const JsonValue& value) { into->emplace(key, value.asString()); });
  }
  readColumnRules(json["rules"], plain);
  return plain;
}

void writePlainFiles(JsonWriter& json, const PlainFiles& plain) {
  json.key("provider").string(plain.format).key("external").boolean(plain.external);
  json.key("columns").raw(formatSparkSchema(plain.columns));
  if (!plain.rules.columns.empty()) writeColumnRules(json.key("rules"), plain);
  json.key("partition_columns").number(static_cast<int64_t>(plain.partitionColumns));
  for (const auto& [name, from] : {std::pair("options", &plain.options), {"properties", &plain.properties}}) {
    json.key(name).beginObject();
    for (const auto& [key, value] : *from) json.key(key).string(value);
    json.endObject();
  }
}

ExternalTable parseExternal(const std::string& text, const std::string& root) {
  const JsonDocument document(text);
  const JsonValue json = document.root();
  const int64_t version = json.at("format_version").asLong();
  if (version < kExternalVersion || version > kColumnRulesVersion) {
    fail(ErrorCode::kUnsupported, "it has format version {}, and this Sandur knows only {} to {}", version,
         kExternalVersion, kColumnRulesVersion);
  }
  return {{std::string(json.at("schema").asString()), std::string(json.at("name").asString())},
          storage::resolve(root, json.at("location").asString()),
          std::nullopt,
          version >= kPlainFilesVersion ? std::optional(parsePlainFiles(json)) : std::nullopt};
}

}  // namespace

ExternalTables::ExternalTables(std::shared_ptr<storage::ObjectStore> store, std::string root)
    : store_(std::move(store)), root_(std::move(root)), records_(storage::child(root_, "Files/_tables")) {}

std::string ExternalTables::fileOf(const shortcut::Place& place) const {
  return storage::child(
      records_, fmt::format("{}/{}{}", foldCase(place.schema), foldCase(place.table), kExternalSuffix));
}

std::optional<ExternalTable> ExternalTables::find(const shortcut::Place& place) const {
  const std::string file = fileOf(place);
  std::optional<std::string> text;
  try {
    text = storage::getIfExists(*store_, file);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotAllowed) throw;  // a user may have rights to some tables alone
  }
  if (!text) return std::nullopt;
  try {
    ExternalTable table = parseExternal(*text, root_);
    // The file's own name counts, also if someone has renamed it.
    if (fileOf(table.place) != file) table.place = place;
    return table;
  } catch (const Error& error) {
    const bool isNewer = error.code() == ErrorCode::kUnsupported;
    return ExternalTable{
        place, "",
        Error(isNewer ? ErrorCode::kUnsupported : ErrorCode::kCorrupt,
              fmt::format(
                  "The record {} of an external table cannot be read: {}. {}", file, error.what(),
                  isNewer ? "Use a newer Sandur" : "Drop the table, and create it again with its LOCATION"))};
  }
}

std::vector<ExternalTable> ExternalTables::list(const std::string& schema) const {
  std::vector<storage::ObjectInfo> files;
  try {
    files = store_->list(storage::child(records_, foldCase(schema)), {.recursive = true});
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotAllowed) throw;
  }
  std::vector<ExternalTable> tables;
  for (const storage::ObjectInfo& file : files) {
    std::string name = storage::nameOf(file.location);
    if (!name.ends_with(kExternalSuffix)) continue;
    name.resize(name.size() - kExternalSuffix.size());
    const shortcut::Place place{storage::nameOf(storage::parentOf(file.location)), name};
    if (!place.isValid() || fileOf(place) != file.location) continue;
    if (std::optional<ExternalTable> table = find(place)) tables.push_back(std::move(*table));
  }
  return tables;
}

std::string ExternalTables::recordOf(const shortcut::Place& place, const std::string& folder,
                                     const std::optional<PlainFiles>& plain) const {
  JsonWriter json;
  const bool hasRules = plain && !plain->rules.columns.empty();
  json.beginObject()
      .key("format_version")
      .number(hasRules ? kColumnRulesVersion
              : plain  ? kPlainFilesVersion
                       : kExternalVersion);
  json.key("schema").string(place.schema).key("name").string(place.table);
  // Relative within the lakehouse, so that the two can be moved together.
  const bool isInside = folder != root_ && storage::isWithin(root_, folder);
  json.key("location").string(isInside ? folder.substr(storage::child(root_, "x").size() - 1) : folder);
  if (plain) writePlainFiles(json, *plain);
  return json.endObject().take() + "\n";
}

bool ExternalTables::add(const shortcut::Place& place, const std::string& folder,
                         const std::optional<PlainFiles>& plain) const {
  const storage::PutOutcome outcome = store_->putIfAbsent(fileOf(place), recordOf(place, folder, plain));
  if (outcome == storage::PutOutcome::kUnknown) {
    fail(ErrorCode::kCommitUnknown, "It is not known whether {} was written. SHOW TABLES tells",
         fileOf(place));
  }
  return outcome == storage::PutOutcome::kCreated ||
         (!plain && find(place).value_or(ExternalTable{}).folder == folder);
}

void ExternalTables::replace(const shortcut::Place& place, const std::string& folder,
                             const PlainFiles& plain) const {
  store_->put(fileOf(place), recordOf(place, folder, plain));
}

void ExternalTables::remove(const shortcut::Place& place) const { store_->remove(fileOf(place)); }

}  // namespace sandur::catalogs
