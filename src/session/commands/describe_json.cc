// DESCRIBE EXTENDED ... AS JSON, with those of Spark's members that Sandur knows.
#include "base/percent.h"
#include "session/commands/describe.h"
#include "session/commands/table_text.h"
#include "session/names/resolver.h"
#include "sql/column_definition.h"
#include "storage/location.h"
#include "table/json.h"
#include "table/plain_table.h"

namespace sandur::session {
namespace {

void describeFieldsIn(JsonWriter& json, const std::vector<Field>& fields, TableRules rules = {});

void describeTypeIn(JsonWriter& json, const Type& type) {
  using enum TypeKind;
  json.beginObject().key("name");
  if (type.is(kStruct)) {
    describeFieldsIn(json.string("struct").key("fields"), type.fields);
  } else if (type.is(kList)) {
    describeTypeIn(json.string("array").key("element_type"), type.element());
    json.key("element_nullable").boolean(!type.fields[0].required);
  } else if (type.is(kMap)) {
    describeTypeIn(json.string("map").key("key_type"), type.key());
    describeTypeIn(json.key("value_type"), type.value());
    json.key("value_nullable").boolean(!type.fields[1].required);
  } else if (type.is(kDecimal)) {
    json.string("decimal").key("precision").number(type.precision).key("scale").number(type.scale);
  } else if (type.is(kString) && type.length > 0) {
    json.string(type.precision > 0 ? "char" : "varchar").key("length").number(type.length);
  } else if (type.is(kString)) {
    const std::vector<std::string> words = split(sqlTypeName(type), ' ');
    json.string("string").key("collation").string(words.size() > 1 ? words.back() : "UTF8_BINARY");
  } else if (type.is(kYearMonthInterval) || type.is(kDayTimeInterval)) {
    const std::vector<std::string> words = split(sqlTypeName(type), ' ');
    json.string("interval").key("start_unit").string(words[1]).key("end_unit").string(words.back());
  } else {
    json.string(type.is(kTimestampTz) ? "timestamp_ltz" : sqlTypeName(type));
  }
  json.endObject();
}

void describeFieldsIn(JsonWriter& json, const std::vector<Field>& fields, TableRules rules) {
  json.array(fields, [&](const Field& field) {
    const ColumnRule& rule = rules.columns[field.name];
    describeTypeIn(json.beginObject().key("name").string(field.name).key("type"),
                   rule.declaredType.empty() ? field.type : sql::parseDeclaredType(rule.declaredType));
    json.key("nullable").boolean(!field.required);
    if (!field.doc.empty()) json.key("comment").string(field.doc);
    if (!rule.defaultValue.empty()) json.key("default").string(rule.defaultValue);
    json.endObject();
  });
}

void describeTextsIn(JsonWriter& json, std::string_view key, const std::vector<std::string>& texts) {
  if (!texts.empty()) json.key(key).array(texts, [&](const std::string& text) { json.string(text); });
}

void describeMapIn(JsonWriter& json, std::string_view key, const Properties& map) {
  if (map.empty()) return;
  json.key(key).beginObject();
  for (const auto& [name, value] : map) json.key(name).string(value);
  json.endObject();
}

void describeTableIn(JsonWriter& json, const Table& table, bool external, const std::string& partition) {
  const TableDetails details = table.details();
  Properties values;
  for (const std::string& level : split(partition, '/')) {
    if (const size_t equals = level.find('='); equals != std::string::npos)
      values[percentDecode(level.substr(0, equals))] = percentDecode(level.substr(equals + 1));
  }
  describeMapIn(json, "partition_values", values);
  json.key("location")
      .string(partition.empty() ? details.location : storage::child(details.location, partition));
  if (const PlainTable* plain = asPlain(table))
    describeMapIn(json, "storage_properties", redacted(plain->files().options));
  json.key("type").string(external ? "EXTERNAL" : "MANAGED").key("provider").string(table.format());
  if (const std::string comment = propertyOr(table.properties(), "comment", ""); !comment.empty())
    json.key("comment").string(comment);
  describeMapIn(json, "table_properties", redacted(details.shown));
  std::vector<std::string> partitioning;
  for (const PartitionTerm& term : shownPartitioning(table))
    partitioning.push_back(partitionText(table.schema(), term));
  describeTextsIn(json, "partition_columns", partitioning);
}

void describeViewIn(JsonWriter& json, const View& view) {
  json.key("type").string("VIEW");
  if (!view.comment.empty()) json.key("comment").string(view.comment);
  if (view.text.empty()) return;
  json.key("view_text").string(view.text).key("view_original_text").string(view.text);
  json.key("view_schema_mode").string(schemaModeText(view));
  json.key("view_catalog_and_namespace").string(sql::formatName(view.home));
  describeTextsIn(json, "view_query_output_columns", view.sourceColumns);
  describeMapIn(json, "table_properties", redacted(view.properties));
}

}  // namespace

Rows describeAsJson(StatementContext& context, const sql::Name& name, const std::vector<Field>& columns,
                    const Table* table, const std::string& partition) {
  const View* view = table != nullptr ? nullptr : context.resolver().findView(name);
  JsonWriter json;
  json.beginObject().key("table_name").string(name.back());
  if (table != nullptr || (view != nullptr && view->isStored())) {
    const TableName whole = context.resolver().nameOf(name);
    json.key("catalog_name").string(whole.catalogName);
    describeTextsIn(json, "namespace", whole.id.space);
    if (!whole.id.space.empty()) json.key("schema_name").string(whole.id.space.back());
  }
  describeFieldsIn(json.key("columns"), columns, table != nullptr ? table->rules() : TableRules{});
  if (table != nullptr) describeTableIn(json, *table, isExternal(context, name, *table), partition);
  if (view != nullptr) describeViewIn(json, *view);
  Rows rows = textRows({"json_metadata"});
  addTextRow(rows, {json.endObject().take()});
  return rows;
}

}  // namespace sandur::session
