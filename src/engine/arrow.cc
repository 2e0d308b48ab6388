#include "engine/arrow.h"

#include <duckdb/common/arrow/result_arrow_wrapper.hpp>
#include <duckdb/function/table/arrow.hpp>
#include <duckdb/parser/expression/positional_reference_expression.hpp>

#include "engine/arrow_marks.h"
#include "engine/arrow_units.h"
#include "engine/catalog/relations.h"
#include "engine/duck_types.h"
#include "engine/errors.h"
#include "engine/scan/reshape.h"

namespace sandur::engine {
namespace {

// Visits a struct's fields, a list's element, or a map's key and value.
template <typename Node, typename Shape, typename Visit>
void forEachArrowChild(Node& node, Shape& type, const Visit& visit) {
  Node& parent = type.is(TypeKind::kMap) ? *node.children[0] : node;
  for (size_t i = 0; i < type.fields.size(); ++i) visit(*parent.children[i], type.fields[i].type);
}

void restateArray(ArrowArray& array, const Type& type) {
  if (type.is(TypeKind::kNull)) array.n_buffers = 0;
  forEachArrowChild(array, type, restateArray);
}

// Keeps alive what its query reads.
struct OwningStream {
  std::shared_ptr<Database> database;
  dialect::PlanPtr plan;
  Type row;
  ArrowArrayStream inner;
  std::optional<Error>* failure;
  std::string lastError;

  static OwningStream& of(ArrowArrayStream* outer) {
    return *static_cast<OwningStream*>(outer->private_data);
  }

  void handTo(ArrowArrayStream* out) {
    out->private_data = this;
    out->get_schema = [](auto* self, ArrowSchema* schema) {
      const int failure = of(self).inner.get_schema(&of(self).inner, schema);
      if (failure == 0) restateSchema(*schema, of(self).row);
      return failure;
    };
    out->get_next = [](auto* self, ArrowArray* array) {
      const int failure = of(self).inner.get_next(&of(self).inner, array);
      if (failure == 0 && array->release != nullptr) restateArray(*array, of(self).row);
      return failure;
    };
    out->get_last_error = [](auto* self) {
      const auto* wrapper = static_cast<duckdb::ResultArrowArrayStreamWrapper*>(of(self).inner.private_data);
      const Error error = errorOf(wrapper->last_error);
      if (of(self).failure != nullptr) *of(self).failure = error;
      of(self).lastError = error.what();
      return of(self).lastError.c_str();
    };
    out->release = [](auto* self) {
      of(self).inner.release(&of(self).inner);
      delete &of(self);
      self->release = nullptr;
    };
  }
};

duckdb::unique_ptr<duckdb::ArrowArrayStreamWrapper> takeStream(uintptr_t owner,
                                                               duckdb::ArrowStreamParameters& /*wanted*/) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): DuckDB's signature
  ArrowArrayStream& stream = reinterpret_cast<duckdb::ArrowArrayStreamWrapper*>(owner)->arrow_array_stream;
  auto taken = duckdb::make_uniq<duckdb::ArrowArrayStreamWrapper>();
  taken->arrow_array_stream = std::exchange(stream, {});
  return taken;
}

void readSchema(ArrowArrayStream* owner, ArrowSchema& schema) {
  duckdb::ArrowSchemaWrapper read;
  reinterpret_cast<duckdb::ArrowArrayStreamWrapper*>(owner)->GetSchema(read);
  schema = read.arrow_schema;
  read.arrow_schema.release = nullptr;
  hideTimeUnits(schema);
}

void restateNulls(const ArrowSchema& schema, Type& type) {
  if (schema.format == std::string_view("n")) type = Type::of(TypeKind::kNull);
  if (auto marked = markedType(schema, type)) type = std::move(*marked);
  if (schema.dictionary == nullptr) forEachArrowChild(schema, type, restateNulls);
}

}  // namespace

// DuckDB holds these types as plain integers or timestamps.
void restateSchema(ArrowSchema& schema, const Type& type) {
  switch (type.kind) {
    case TypeKind::kNull: schema.format = "n"; break;
    case TypeKind::kYearMonthInterval: schema.format = "tiM"; break;
    case TypeKind::kDayTimeInterval: schema.format = "tDu"; break;
    case TypeKind::kTimestampTz: schema.format = "tsu:UTC"; break;
    case TypeKind::kTimestampTzNs: schema.format = "tsn:UTC"; break;
    case TypeKind::kVariant:
    case TypeKind::kGeometry:
    case TypeKind::kGeography: markLayout(schema, type); break;
    default: forEachArrowChild(schema, type, restateSchema);
  }
}

void exportResult(duckdb::unique_ptr<duckdb::QueryResult> result, dialect::PlanPtr plan,
                  std::shared_ptr<Database> database, ArrowArrayStream* stream,
                  std::optional<Error>* failure) {
  constexpr size_t kBatchRows = 16'384;
  Type row = Type::structOf(dialect::outputFields(*plan));
  // The named types have the layout of the query's own.
  for (size_t i = 0; i < row.fields.size(); ++i) {
    result->names[i] = row.fields[i].name;
    result->types[i] = toNamedDuckType(row.fields[i].type);
  }
  // Each of the two is deleted by its stream's release.
  const auto* wrapper = new duckdb::ResultArrowArrayStreamWrapper(std::move(result), kBatchRows);
  (new OwningStream{std::move(database), std::move(plan), std::move(row), wrapper->stream, failure})
      ->handTo(stream);
}

ArrowInput::ArrowInput(ArrowArrayStream* stream) {
  stream_.arrow_array_stream = *stream;
  stream->release = nullptr;
}

// This scan leaves projections and filters to the engine.
duckdb::unique_ptr<duckdb::TableRef> ArrowInput::scan() {
  const auto pointer = [](auto* address) {
    return duckConstant(duckdb::Value::POINTER(reinterpret_cast<uintptr_t>(address)));
  };
  return duckFrom(duckCall("arrow_scan_dumb", pointer(&stream_), pointer(&takeStream), pointer(&readSchema)));
}

std::vector<Field> ArrowInput::columns(duckdb::Connection& connection) {
  const auto prepared = outsideDuck([&] { return connection.Prepare(duckSelectAll(scan())); });
  if (prepared->HasError()) throwFromDuck(prepared->GetErrorObject());
  duckdb::ArrowSchemaWrapper schema;
  stream_.GetSchema(schema);
  std::vector<Field> fields;
  for (const duckdb::LogicalType& type : prepared->GetTypes()) {
    const ArrowSchema& column = *schema.arrow_schema.children[fields.size()];
    fields.push_back(
        {.name = column.name == nullptr ? "" : column.name, .type = asSparkShows(fromDuckType(type))});
    units_.push_back(restoreTimeTypes(column, fields.back().type));
    restateNulls(column, fields.back().type);
  }
  return fields;
}

DuckSelect ArrowInput::select(const std::vector<Field>& columns) {
  duckdb::vector<DuckExpr> values;
  for (const Field& column : columns) {
    DuckExpr value = duckdb::make_uniq<duckdb::PositionalReferenceExpression>(values.size() + 1);
    if (const std::string& units = units_.at(values.size()); !units.empty()) {
      value =
          duckCall(kArrowUnitsFunction, std::move(value), duckConstant(duckdb::Value(units)),
                   duckConstant(duckdb::Value(column.name == "?" ? "a parameter" : "'" + column.name + "'")));
    }
    values.push_back(
        duckCall(kReshapeFunction, std::move(value), duckConstant(duckdb::Value(toDuckType(column.type)))));
  }
  return duckSelect(std::move(values), scan());
}

}  // namespace sandur::engine
