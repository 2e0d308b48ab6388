#include "engine/scan/source_function.h"

#include <atomic>
#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/operator/logical_get.hpp>
#include <duckdb/storage/statistics/node_statistics.hpp>
#include <mutex>
#include <numeric>

#include "engine/catalog/statement_catalog.h"
#include "engine/duck_types.h"
#include "engine/errors.h"
#include "engine/native/kernel_function.h"

namespace sandur::engine {
namespace {

using duckdb::ClientContext;
using duckdb::Expression;
using duckdb::FunctionData;
using duckdb::idx_t;
using duckdb::unique_ptr;

// One thread opens and reads a smaller part by itself, so that many of them are fetched at once.
constexpr int64_t kSmallPartBytes = 256 << 10;
constexpr int64_t kGuessedCellBytes = 8;

struct SourceBinding final : FunctionData {
  std::shared_ptr<const SourceRelation> source;
  std::vector<size_t> parts;  // those that the filters leave

  int64_t bytes() const {
    int64_t sum = 0;
    for (const size_t part : parts) sum += source->parts[part].bytes;
    return sum;
  }

  unique_ptr<FunctionData> Copy() const override { return duckdb::make_uniq<SourceBinding>(*this); }
  bool Equals(const FunctionData& other) const override {
    return source == other.Cast<SourceBinding>().source && parts == other.Cast<SourceBinding>().parts;
  }
};

struct SourceState final : duckdb::GlobalTableFunctionState {
  idx_t MaxThreads() const override { return threads; }

  std::vector<duckdb::column_t> columns;
  idx_t threads = 1;
  int64_t allBytes = 0;
  std::atomic<int64_t> doneBytes = 0;

  std::mutex mutex;
  size_t partsTaken = 0;
  PieceReader sharedPart;
  idx_t batches = 0;
};

class SourceCursor final : public duckdb::LocalTableFunctionState {
 public:
  SourceCursor(const SourceBinding& binding, SourceState& state)
      : binding_(binding), source_(*binding.source), state_(state) {}

  idx_t batch() const { return batch_; }

  // A chunk holds rows of one batch.
  void fill(ClientContext& context, duckdb::DataChunk& chunk) {
    idx_t count = 0;
    while (count < STANDARD_VECTOR_SIZE) {
      if (row_ < buffer_.rows) {
        const Value* values = buffer_.values.data() + row_++ * wanted_.size();
        for (size_t i = 0; i < wanted_.size(); ++i)
          writeValue(chunk.data[places_[i]], count, values[i], source_.columns[wanted_[i]].type);
        ++count;
        continue;
      }
      buffer_.values.clear();
      buffer_.rows = row_ = 0;
      if (piece_ && piece_->read(buffer_)) continue;
      if (piece_) state_.doneBytes += piece_->bytes;
      piece_.reset();
      if (context.interrupted) throw duckdb::InterruptException();
      if (count > 0 || !takePiece()) break;
    }
    chunk.SetCardinality(count);
    if (count == 0) return;
    const auto& constants = source_.parts[part_].constants;
    for (size_t i = 0; i < state_.columns.size(); ++i) {
      duckdb::Vector& vector = chunk.data[i];
      if (const auto found = constants.find(state_.columns[i]); found != constants.end()) {
        vector.Reference(toDuckValue(found->second, source_.columns[found->first].type, vector.GetType()));
      } else if (state_.columns[i] >= source_.columns.size()) {
        vector.Reference(duckdb::Value(vector.GetType()));
      }
    }
  }

 private:
  void enter(size_t part) {
    part_ = part;
    wanted_.clear();
    places_.clear();
    for (size_t i = 0; i < state_.columns.size(); ++i) {
      const size_t column = state_.columns[i];
      if (column >= source_.columns.size() || source_.parts[part].constants.contains(column)) continue;
      wanted_.push_back(column);
      places_.push_back(i);
    }
  }

  bool takePiece() {
    while (true) {
      if (ownPart_) piece_ = ownPart_();
      if (piece_) return true;
      ownPart_ = nullptr;

      std::unique_lock lock(state_.mutex);
      // After a failure, no other thread goes on with the reader.
      if (PieceReader reader = std::exchange(state_.sharedPart, nullptr)) {
        piece_ = reader();
        if (!piece_) continue;
        state_.sharedPart = std::move(reader);
        enter(binding_.parts[state_.partsTaken - 1]);
        batch_ = state_.batches++;
        return true;
      }
      if (state_.partsTaken == binding_.parts.size()) return false;
      enter(binding_.parts[state_.partsTaken++]);
      if (source_.parts[part_].bytes > kSmallPartBytes) {
        state_.sharedPart = source_.open(part_, wanted_);
        continue;
      }
      batch_ = state_.batches++;
      lock.unlock();
      ownPart_ = source_.open(part_, wanted_);
    }
  }

  const SourceBinding& binding_;
  const SourceRelation& source_;
  SourceState& state_;
  size_t part_ = 0;
  std::vector<size_t> wanted_;  // columns of the source
  std::vector<size_t> places_;  // theirs in a chunk
  PieceReader ownPart_;
  std::optional<RowPiece> piece_;
  idx_t batch_ = 0;
  RowBuffer buffer_;
  size_t row_ = 0;
};

unique_ptr<FunctionData> bindSource(ClientContext& context, duckdb::TableFunctionBindInput& input,
                                    duckdb::vector<duckdb::LogicalType>& types,
                                    duckdb::vector<std::string>& names) {
  auto binding = duckdb::make_uniq<SourceBinding>();
  binding->source = StatementCatalog::of(context).source(input.inputs[0].ToString());
  binding->parts.resize(binding->source->parts.size());
  std::iota(binding->parts.begin(), binding->parts.end(), 0);
  for (const Field& column : binding->source->columns) {
    names.push_back(fmt::format("c{}", names.size()));
    types.push_back(toDuckType(column.type));
  }
  return binding;
}

// False if the expression reads any other column.
bool putInConstants(unique_ptr<Expression>& expr, const duckdb::LogicalGet& get, const SourceRelation& source,
                    const std::map<size_t, Value>& constants) {
  if (expr->GetExpressionClass() == duckdb::ExpressionClass::BOUND_COLUMN_REF) {
    const auto& column = expr->Cast<duckdb::BoundColumnRefExpression>();
    if (column.depth > 0 || column.binding.table_index != get.table_index) return false;
    const auto found = constants.find(get.GetColumnIds()[column.binding.column_index].GetPrimaryIndex());
    if (found == constants.end()) return false;
    expr = duckdb::make_uniq<duckdb::BoundConstantExpression>(
        toDuckValue(found->second, source.columns[found->first].type, expr->return_type));
    return true;
  }
  bool constant = true;
  duckdb::ExpressionIterator::EnumerateChildren(*expr, [&](unique_ptr<Expression>& child) {
    constant = constant && putInConstants(child, get, source, constants);
  });
  return constant;
}

void leaveOutParts(ClientContext& context, duckdb::LogicalGet& get, FunctionData* data,
                   duckdb::vector<unique_ptr<Expression>>& filters) {
  auto& binding = data->Cast<SourceBinding>();
  for (const auto& filter : filters) {
    std::erase_if(binding.parts, [&](size_t part) {
      const auto& constants = binding.source->parts[part].constants;
      if (constants.empty()) return false;
      unique_ptr<Expression> test = filter->Copy();
      duckdb::Value holds;
      return putInConstants(test, get, *binding.source, constants) && test->IsFoldable() &&
             duckdb::ExpressionExecutor::TryEvaluateScalar(context, *test, holds) &&
             (holds.IsNull() || !holds.GetValue<bool>());
    });
  }
}

unique_ptr<duckdb::GlobalTableFunctionState> startSource(ClientContext&,
                                                         duckdb::TableFunctionInitInput& input) {
  const auto& binding = input.bind_data->Cast<SourceBinding>();
  auto state = duckdb::make_uniq<SourceState>();
  state->columns = input.column_ids;
  state->allBytes = binding.bytes();
  state->threads = std::max<idx_t>(binding.parts.size() + state->allBytes / kSmallPartBytes, 1);
  return state;
}

}  // namespace

duckdb::TableFunction sourceFunction() {
  duckdb::TableFunction function(
      kSourceFunction, {duckdb::LogicalType::VARCHAR},
      [](ClientContext& context, duckdb::TableFunctionInput& input, duckdb::DataChunk& chunk) {
        insideDuck([&] { input.local_state->Cast<SourceCursor>().fill(context, chunk); });
      },
      bindSource, startSource);
  function.init_local =
      [](duckdb::ExecutionContext&, duckdb::TableFunctionInitInput& input,
         duckdb::GlobalTableFunctionState* state) -> unique_ptr<duckdb::LocalTableFunctionState> {
    return duckdb::make_uniq<SourceCursor>(input.bind_data->Cast<SourceBinding>(),
                                           state->Cast<SourceState>());
  };
  function.projection_pushdown = true;
  function.pushdown_complex_filter = leaveOutParts;
  function.get_partition_data = [](ClientContext&, duckdb::TableFunctionGetPartitionInput& input) {
    return duckdb::OperatorPartitionData(input.local_state->Cast<SourceCursor>().batch());
  };
  // With this one, count(*) asks for no column.
  function.get_virtual_columns = [](ClientContext&, duckdb::optional_ptr<FunctionData>) {
    duckdb::virtual_column_map_t columns;
    columns.emplace(duckdb::COLUMN_IDENTIFIER_EMPTY, duckdb::TableColumn("", duckdb::LogicalTypeId::BOOLEAN));
    return columns;
  };
  function.cardinality = [](ClientContext&, const FunctionData* data) {
    const auto& binding = data->Cast<SourceBinding>();
    return duckdb::make_uniq<duckdb::NodeStatistics>(
        binding.bytes() / (kGuessedCellBytes * binding.source->columns.size()) + 1);
  };
  function.table_scan_progress = [](ClientContext&, const FunctionData*,
                                    const duckdb::GlobalTableFunctionState* global) {
    const auto& state = global->Cast<SourceState>();
    return std::min(100.0, 100.0 * state.doneBytes.load() / std::max<int64_t>(state.allBytes, 1));
  };
  function.to_string = [](duckdb::TableFunctionToStringInput& input) {
    const auto& binding = input.bind_data->Cast<SourceBinding>();
    duckdb::InsertionOrderPreservingMap<std::string> lines;
    lines["Source"] = binding.source->name;
    lines["Files"] = std::to_string(binding.parts.size());
    return lines;
  };
  // The optimizer merges scans that serialize alike, which two with other parts would.
  function.verify_serialization = false;
  return function;
}

}  // namespace sandur::engine
