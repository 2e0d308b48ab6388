#include "serve/connect/plan/arrow_ipc.h"

#include <arrow/buffer.h>
#include <arrow/c/bridge.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <map>

#include "serve/connect/plan/arrow_status.h"

namespace sandur::connect {
namespace {

// A client takes messages of up to 128 MB.
constexpr int64_t kMostBatchBytes = 16 << 20;

void sendBatch(const arrow::RecordBatch& batch, const std::function<void(std::string, int64_t)>& onBatch) {
  int64_t bytes = 0;
  check(arrow::ipc::GetRecordBatchSize(batch, &bytes));
  if (bytes > kMostBatchBytes && batch.num_rows() > 1) {
    sendBatch(*batch.Slice(0, batch.num_rows() / 2), onBatch);
    return sendBatch(*batch.Slice(batch.num_rows() / 2), onBatch);
  }
  const auto sink = checked(arrow::io::BufferOutputStream::Create(bytes));
  const auto writer = checked(arrow::ipc::MakeStreamWriter(sink, batch.schema()));
  check(writer->WriteRecordBatch(batch));
  check(writer->Close());
  onBatch(checked(sink->Finish())->ToString(), batch.num_rows());
}

std::shared_ptr<arrow::RecordBatchReader> readerOfIpc(std::string_view bytes) {
  return checked(arrow::ipc::RecordBatchStreamReader::Open(
      std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(bytes))));
}

// A client reads a struct by the names of its fields, and expects x_0 and x_1 for two that are called x.
void numberRepeatedFields(Type& type) {
  std::map<std::string, int> counts;
  std::map<std::string, int> numbers;
  for (const Field& field : type.fields) ++counts[field.name];
  for (Field& field : type.fields) {
    if (counts[field.name] > 1) field.name = fmt::format("{}_{}", field.name, numbers[field.name]++);
    numberRepeatedFields(field.type);
  }
}

dialect::PlanPtr withDistinctFields(const dialect::PlanPtr& plan) {
  std::vector<dialect::Column> columns = plan->output;
  std::vector<dialect::ExprPtr> values;
  for (dialect::Column& column : columns) {
    values.push_back(dialect::columnRef(column));
    numberRepeatedFields(column.type);
  }
  const bool isSame =
      std::ranges::equal(columns, plan->output, sameShape, &dialect::Column::type, &dialect::Column::type);
  return isSame ? plan : dialect::project(plan, std::move(columns), std::move(values));
}

}  // namespace

int64_t countIpcRows(const std::vector<std::string_view>& streams) {
  int64_t rows = 0;
  for (const std::string_view bytes : streams) {
    for (const auto& batch : checked(readerOfIpc(bytes)->ToRecordBatches())) {
      if (batch->num_columns() > 0)
        fail(ErrorCode::kAnalysis, "The data has columns, and the schema has none");
      if (batch->num_rows() < 0 || __builtin_add_overflow(rows, batch->num_rows(), &rows))
        fail(ErrorCode::kBadValue, "the data of a DataFrame has no valid number of rows");
    }
  }
  return rows;
}

dialect::RelationPtr readIpc(session::StatementContext& context,
                             const std::vector<std::string_view>& streams) {
  std::shared_ptr<arrow::Schema> schema;
  arrow::RecordBatchVector batches;
  for (const std::string_view bytes : streams) {
    const auto reader = readerOfIpc(bytes);
    if (schema && !schema->Equals(*reader->schema()))
      fail(ErrorCode::kBadValue, "the parts of a DataFrame differ in their columns");
    schema = reader->schema();
    for (auto& batch : checked(reader->ToRecordBatches())) {
      check(batch->ValidateFull());  // the engine trusts offsets and text
      batches.push_back(std::move(batch));
    }
  }
  if (!schema || schema->num_fields() == 0)
    fail(ErrorCode::kUnsupported, "A DataFrame with rows but no columns is not supported");
  ArrowArrayStream stream;
  check(arrow::ExportRecordBatchReader(checked(arrow::RecordBatchReader::Make(std::move(batches), schema)),
                                       &stream));
  return context.session.engine.importArrow(&stream);
}

void writeIpc(session::StatementContext& context, const dialect::PlanPtr& plan,
              const std::function<void(std::string, int64_t)>& onBatch) {
  if (plan->output.empty()) {
    const auto ones =
        dialect::project(plan, {{"one", dialect::literal(Value::ofInt(1), Type::of(TypeKind::kInt))}});
    return sendBatch(
        *arrow::RecordBatch::Make(arrow::schema(arrow::FieldVector{}),
                                  std::ssize(context.session.engine.collect(ones)), arrow::ArrayVector{}),
        onBatch);
  }
  ArrowArrayStream stream;
  std::optional<Error> failure;
  context.session.engine.run(withDistinctFields(plan))->exportArrow(&stream, &failure);
  const auto reader = checked(arrow::ImportRecordBatchReader(&stream));
  bool any = false;
  for (auto next = reader->Next(); !next.ok() || *next; next = reader->Next()) {
    context.session.engine.checkInterrupt();
    if (failure) throw Error(*failure);
    sendBatch(*checked(std::move(next)), onBatch);
    any = true;
  }
  if (!any) sendBatch(*checked(arrow::RecordBatch::MakeEmpty(reader->schema())), onBatch);
}

}  // namespace sandur::connect
