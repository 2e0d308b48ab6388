#include "engine/native/batch_functions.h"

#include <duckdb/common/arrow/arrow_converter.hpp>
#include <duckdb/common/vector_operations/vector_operations.hpp>
#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/function/table/arrow.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/parallel/task_scheduler.hpp>
#include <duckdb/parser/expression/subquery_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <numeric>

#include "dialect/functions/kernel.h"
#include "engine/arrow.h"
#include "engine/duck_types.h"
#include "engine/errors.h"
#include "engine/native/statement_kernels.h"

namespace sandur::engine {
namespace {

constexpr const char* kMapFunction = "sandur_map";

struct BatchBinding final : duckdb::FunctionData {
  explicit BatchBinding(std::shared_ptr<const dialect::KernelCall> kernel) : kernel(std::move(kernel)) {}
  duckdb::unique_ptr<FunctionData> Copy() const override { return duckdb::make_uniq<BatchBinding>(kernel); }
  bool Equals(const FunctionData& other) const override {
    return kernel == other.Cast<BatchBinding>().kernel;
  }

  std::shared_ptr<const dialect::KernelCall> kernel;
};

// As BatchSetting says.
Type typeInBatches(Type type) {
  if (type.is(TypeKind::kNull) || type.is(TypeKind::kYearMonthInterval)) return Type::of(TypeKind::kInt);
  for (Field& field : type.fields) field.type = typeInBatches(field.type);
  return type;
}

// One thread's run, in chunks. The named types have the layout of the query's own.
class ChunkRun {
 public:
  ChunkRun(duckdb::ClientContext& context, std::shared_ptr<const dialect::KernelCall> kernel)
      : context_(context), kernel_(std::move(kernel)) {
    properties_.client_context = &context;
    const dialect::BatchCall& call = *kernel_->batch;
    const Type inputRow = typeInBatches(Type::structOf(call.input));
    const Type outputRow = typeInBatches(Type::structOf(call.output));
    duckdb::ArrowSchemaWrapper input;
    duckdb::ArrowSchemaWrapper output;
    describe(inputRow, input.arrow_schema);
    describe(outputRow, output.arrow_schema);
    duckdb::ArrowTableFunction::PopulateArrowTableSchema(context, results_, output.arrow_schema);
    restateSchema(input.arrow_schema, inputRow);
    restateSchema(output.arrow_schema, outputRow);
    const auto threads = static_cast<size_t>(duckdb::TaskScheduler::GetScheduler(context).NumberOfThreads());
    run_ = call.members[0].function->start(call,
                                           {&input.arrow_schema, &output.arrow_schema, threads, [&context] {
                                              if (context.interrupted)
                                                fail(ErrorCode::kCancelled, "the statement was cancelled");
                                            }});
  }

  // Null is the end.
  void put(duckdb::DataChunk* rows) {
    if (rows == nullptr) return run_->put(nullptr);
    duckdb::ArrowArrayWrapper batch;
    duckdb::ArrowConverter::ToArrowArray(*rows, &batch.arrow_array, properties_, {});
    run_->put(&batch.arrow_array);
  }

  bool take(duckdb::DataChunk& chunk) {
    while (!scan_ || scan_->chunk_offset == scan_->chunk->arrow_array.length) {
      auto batch = duckdb::make_uniq<duckdb::ArrowArrayWrapper>();
      if (!run_->take(&batch->arrow_array)) return false;
      scan_ = duckdb::make_uniq<duckdb::ArrowScanLocalState>(std::move(batch), context_);
      scan_->column_ids.resize(chunk.ColumnCount());
      std::iota(scan_->column_ids.begin(), scan_->column_ids.end(), 0);
    }
    chunk.SetCardinality(std::min<duckdb::idx_t>(STANDARD_VECTOR_SIZE,
                                                 scan_->chunk->arrow_array.length - scan_->chunk_offset));
    duckdb::ArrowTableFunction::ArrowToDuckDB(*scan_, results_.GetColumns(), chunk);
    scan_->chunk_offset += chunk.size();
    return true;
  }

 private:
  void describe(const Type& row, ArrowSchema& schema) {
    duckdb::vector<duckdb::LogicalType> types;
    duckdb::vector<std::string> names;
    for (const Field& field : row.fields) {
      types.push_back(toNamedDuckType(field.type));
      names.push_back(field.name);
    }
    duckdb::ArrowConverter::ToArrowSchema(&schema, types, names, properties_);
  }

  duckdb::ClientContext& context_;
  std::shared_ptr<const dialect::KernelCall> kernel_;
  duckdb::ClientProperties properties_;
  duckdb::ArrowTableSchema results_;
  std::unique_ptr<dialect::BatchRun> run_;
  duckdb::unique_ptr<duckdb::ArrowScanLocalState> scan_;
};

struct ScalarBatchState final : duckdb::FunctionLocalState {
  std::optional<ChunkRun> run;  // from the first rows on
};

duckdb::unique_ptr<duckdb::FunctionData> bindScalarBatch(
    duckdb::ClientContext& context, duckdb::ScalarFunction& function,
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& arguments) {
  const std::string label = duckdb::ExpressionExecutor::EvaluateScalar(context, *arguments[0]).ToString();
  const auto& kernel = StatementKernels::of(context).at(label);
  function.arguments.resize(1);
  for (const Field& argument : kernel->batch->input) function.arguments.push_back(toDuckType(argument.type));
  function.return_type = toDuckType(kernel->batch->output[0].type);
  return duckdb::make_uniq<BatchBinding>(kernel);
}

void runScalarBatch(duckdb::DataChunk& chunk, duckdb::ExpressionState& state, duckdb::Vector& result) {
  if (chunk.size() == 0) return;
  auto& run = duckdb::ExecuteFunctionState::GetFunctionState(state)->Cast<ScalarBatchState>().run;
  duckdb::DataChunk arguments;
  for (size_t i = 1; i < chunk.ColumnCount(); ++i) arguments.data.emplace_back(chunk.data[i]);
  arguments.SetCardinality(chunk.size());
  duckdb::DataChunk values;
  values.Initialize(state.GetContext(), {result.GetType()});
  insideDuck([&] {
    if (!run) {
      run.emplace(state.GetContext(),
                  state.expr.Cast<duckdb::BoundFunctionExpression>().bind_info->Cast<BatchBinding>().kernel);
    }
    run->put(&arguments);
    if (!run->take(values) || values.size() != chunk.size())
      fail(ErrorCode::kInternal, "a function gave {} values for {} rows", values.size(), chunk.size());
  });
  duckdb::VectorOperations::Copy(values.data[0], result, chunk.size(), 0, 0);
}

duckdb::ScalarFunction scalarBatchFunction() {
  duckdb::ScalarFunction function(kBatchFunction, {duckdb::LogicalType::VARCHAR}, duckdb::LogicalType::ANY,
                                  runScalarBatch, bindScalarBatch);
  function.varargs = duckdb::LogicalType::ANY;
  function.SetInitStateCallback([](duckdb::ExpressionState&, const duckdb::BoundFunctionExpression&,
                                   duckdb::FunctionData*) -> duckdb::unique_ptr<duckdb::FunctionLocalState> {
    return duckdb::make_uniq<ScalarBatchState>();
  });
  function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  function.SetFallible();
  function.SetVolatile();  // so it is neither folded nor copied into a filter
  return function;
}

class MapState final : public duckdb::LocalTableFunctionState {
 public:
  MapState(duckdb::ClientContext& context, const BatchBinding& binding) : run_(context, binding.kernel) {}

  // DuckDB comes back with the same input until this gives false, and may come back after the end.
  bool step(duckdb::DataChunk* input, duckdb::DataChunk& output) {
    return insideDuck([&] {
      if (!given_) run_.put(input);
      const bool more = run_.take(output);
      given_ = more || input == nullptr;
      return more;
    });
  }

 private:
  ChunkRun run_;
  bool given_ = false;
};

duckdb::unique_ptr<duckdb::FunctionData> bindMap(duckdb::ClientContext& context,
                                                 duckdb::TableFunctionBindInput& input,
                                                 duckdb::vector<duckdb::LogicalType>& types,
                                                 duckdb::vector<std::string>& names) {
  const auto& kernel = StatementKernels::of(context).at(input.inputs.back().ToString());
  for (const Field& column : kernel->batch->output) {
    names.push_back(fmt::format("c{}", names.size()));
    types.push_back(toDuckType(column.type));
  }
  return duckdb::make_uniq<BatchBinding>(kernel);
}

duckdb::TableFunction mapFunction() {
  duckdb::TableFunction function(kMapFunction, {duckdb::LogicalType::TABLE, duckdb::LogicalType::VARCHAR},
                                 nullptr, bindMap);
  // This state allows one thread, which thus sees all rows in order. The run spreads the work.
  function.init_global = [](duckdb::ClientContext&, duckdb::TableFunctionInitInput&) {
    return duckdb::make_uniq<duckdb::GlobalTableFunctionState>();
  };
  function.init_local =
      [](duckdb::ExecutionContext& context, duckdb::TableFunctionInitInput& input,
         duckdb::GlobalTableFunctionState*) -> duckdb::unique_ptr<duckdb::LocalTableFunctionState> {
    return insideDuck(
        [&] { return duckdb::make_uniq<MapState>(context.client, input.bind_data->Cast<BatchBinding>()); });
  };
  function.in_out_function = [](duckdb::ExecutionContext&, duckdb::TableFunctionInput& state,
                                duckdb::DataChunk& input, duckdb::DataChunk& output) {
    return state.local_state->Cast<MapState>().step(&input, output)
               ? duckdb::OperatorResultType::HAVE_MORE_OUTPUT
               : duckdb::OperatorResultType::NEED_MORE_INPUT;
  };
  function.in_out_function_final = [](duckdb::ExecutionContext&, duckdb::TableFunctionInput& state,
                                      duckdb::DataChunk& output) {
    return state.local_state->Cast<MapState>().step(nullptr, output)
               ? duckdb::OperatorFinalizeResultType::HAVE_MORE_OUTPUT
               : duckdb::OperatorFinalizeResultType::FINISHED;
  };
  return function;
}

}  // namespace

duckdb::unique_ptr<duckdb::TableRef> mappedRows(DuckSelect input, const std::string& label) {
  auto rows = duckdb::make_uniq<duckdb::SubqueryExpression>();
  rows->subquery = std::move(input);
  rows->subquery_type = duckdb::SubqueryType::SCALAR;
  return duckFrom(duckCall(kMapFunction, std::move(rows), duckConstant(duckdb::Value(label))));
}

void registerBatchFunctions(duckdb::ExtensionLoader& loader) {
  loader.RegisterFunction(scalarBatchFunction());
  loader.RegisterFunction(mapFunction());
}

}  // namespace sandur::engine
