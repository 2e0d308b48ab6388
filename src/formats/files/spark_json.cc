#include <mutex>

#include "base/error.h"
#include "dialect/functions/values/json_reader.h"
#include "dialect/functions/values/json_types.h"
#include "formats/files/spark_text.h"

namespace sandur::files {
namespace {

std::vector<Field> inferColumns(const Services& services, const TextTable& table,
                                const dialect::TextOptions& options) {
  const ReadColumns none(options, {}, {});
  dialect::JsonColumns found(options);
  bool anyRecord = false;
  bool anyCorrupt = false;
  std::mutex mutex;
  visitRecords(services, table, [&](PiecePlace) {
    return [&, columns = dialect::JsonColumns(options), kept = RowBuffer(),
            any = false](const std::string_view* record) mutable {
      if (record != nullptr) {
        any = any || record->find('{') != std::string_view::npos;
        if (!columns.add(*record)) none.add({}, *record, "it is no JSON object", kept);
        return;
      }
      const std::scoped_lock lock(mutex);
      found.add(columns.found());
      anyCorrupt |= kept.rows > 0;
      anyRecord |= any || anyCorrupt;
    };
  });
  if (anyRecord && found.columns().empty()) {
    fail(ErrorCode::kBadValue, "{} holds no JSON objects with keys; write one object for each row",
         table.name);
  }
  if (!anyCorrupt) return found.columns();
  found.add(Type::structOf({{.name = std::string(*options.find("columnnameofcorruptrecord")),
                             .type = Type::of(TypeKind::kString)}}));
  return found.columns();
}

void requireJsonTypes(const std::vector<Field>& columns) {
  forEachField(columns, [](const Field& field) {
    const Type& type = field.type;
    if ((type.is(TypeKind::kMap) && !type.key().is(TypeKind::kString)) || type.isSpatial() ||
        type.is(TypeKind::kCalendarInterval) || (type.is(TypeKind::kStruct) && type.fields.empty()))
      fail(ErrorCode::kUnsupported, "Reading the JSON field {} as {} is not supported", field.name,
           sqlTypeName(type));
  });
}

}  // namespace

void readJsonAsSpark(const Services& services, TextTable& table, const SharedOptions& options,
                     const std::optional<std::vector<Field>>& schema) {
  const std::string_view lineEnd = options->find("linesep").value_or("\n");
  if (lineEnd.find_first_not_of("\r\n") != std::string_view::npos)
    fail(ErrorCode::kUnsupported, "For JSON, the option lineSep is not supported with {:?}", lineEnd);
  const bool isWhole = options->singleVariantColumn().has_value();
  table.cutter = [multiLine = options->flag("multiline", false), isWhole](size_t) {
    return jsonCutter(multiLine, isWhole);
  };
  table.columns = isWhole  ? singleVariantColumns(*options, schema)
                  : schema ? *schema
                           : inferColumns(services, table, *options);
  requireJsonTypes(table.columns);
  dialect::JsonLeniency leniency = dialect::leniencyOf(*options);
  // Spark can take the text as it stands only from the bytes of a file that it has not decoded.
  leniency.keepsText = table.held.empty() && !options->find("encoding") && !options->find("charset");
  table.decoder = [options, leniency, all = table.columns](size_t, const std::vector<size_t>& wanted) {
    return [options, leniency, columns = ReadColumns(*options, all, wanted)](std::string_view record,
                                                                             RowBuffer& rows) {
      std::vector<Value> structs;
      const bool fits = dialect::readJsonRows(record, columns.type(), *options, leniency, structs);
      for (Value& row : structs) {
        columns.add(std::get<Value::Items>(row.data), record,
                    fits ? "" : "it is no JSON object, or a value does not fit its column's type", rows);
      }
    };
  };
}

}  // namespace sandur::files
