#include "dialect/batch_steps.h"

#include <algorithm>

#include "base/error.h"
#include "dialect/batch_calls.h"
#include "dialect/functions/kernel.h"
#include "dialect/operations.h"
#include "dialect/row_order.h"
#include "dialect/walk.h"
#include "table/collation.h"

namespace sandur::dialect {
namespace {

bool callsBatchFunction(const Call& call) { return isBatchCall(*call.expr); }

// An engine may pass on the rows of a union or a join in several runs.
bool comesInOneRun(const Plan& plan) {
  const Plan* source = &plan;
  while (source->kind == Plan::Kind::kProject || source->kind == Plan::Kind::kFilter ||
         source->kind == Plan::Kind::kLimit || source->kind == Plan::Kind::kMap)
    source = source->inputs[0].get();
  return source->kind == Plan::Kind::kSort || source->inputs.empty();
}

PlanPtr overWindow(PlanPtr rows, const Call& call) {
  MapColumns columns{.keys = call.window->partition,
                     .kept = rows->output,
                     .arguments = call.expr->args,
                     .results = {{call.id, "", call.expr->type}}};
  Window order{.partition = call.window->partition, .order = call.window->order};
  order.order.push_back({numberRows(rows, {})});
  const ExprPtr position = numberRows(rows, std::move(order));
  columns.order = {{position}};

  Window frame = *call.window;
  if (frame.rows) frame.order = columns.order;
  Plan frames{.kind = Plan::Kind::kWindow, .output = rows->output, .inputs = {rows}};
  const Type& number = position->type;
  for (const ExprPtr& measure :
       {operation(Op::kMin, {position}, number), operation(Op::kCountRows, {}, number)}) {
    frames.output.push_back({newColumnId(), "", number, true});
    frames.calls.push_back({.id = frames.output.back().id, .expr = measure, .window = frame});
    columns.arguments.push_back(columnRef(frames.output.back()));
  }
  BatchCall mapping = *call.expr->kernel->batch;
  mapping.form = BatchCall::Form::kWindow;
  return mapRows(std::make_shared<const Plan>(std::move(frames)), std::move(mapping), columns);
}

}  // namespace

PlanPtr mapRows(PlanPtr input, BatchCall call, const MapColumns& columns) {
  std::vector<NamedExpr> given;
  std::vector<SortKey> order;
  for (const ExprPtr& key : columns.keys) {
    if (holdsCollation(key->type))
      fail(ErrorCode::kUnsupported, "A Python function over groups of {} is not supported",
           sqlTypeName(key->type));
    const Column column{newColumnId(), "", key->type, true};
    input = extend(input, {column}, {key});
    given.push_back({"", columnRef(column)});
    order.push_back({columnRef(column)});
  }
  if (call.form >= BatchCall::Form::kGroups || !columns.order.empty() ||
      (call.partitions == 1 && !comesInOneRun(*input))) {
    order.insert(order.end(), columns.order.begin(), columns.order.end());
    if (columns.order.empty()) order.push_back({numberRows(input, {})});
    input = sort(input, std::move(order));
  }
  for (const Column& column : columns.kept) given.push_back({"", columnRef(column)});
  for (const ExprPtr& argument : columns.arguments) given.push_back({"", argument});
  if (given.empty()) given.push_back({"", wholeNumber(0)});

  Plan step{.kind = Plan::Kind::kMap, .output = columns.kept, .inputs = {project(input, std::move(given))}};
  if (!freeColumns(*step.inputs[0]).empty()) {
    fail(ErrorCode::kUnsupported,
         "The Python function {} is not supported in a subquery that reads columns from around it",
         call.members[0].function->name);
  }
  step.output.insert(step.output.end(), columns.results.begin(), columns.results.end());
  call.keys = columns.keys.size();
  call.kept = columns.kept.size();
  call.input = outputFields(*step.inputs[0]);
  call.output.clear();
  for (const Column& column : step.output) call.output.push_back({.name = column.name, .type = column.type});
  step.batch = std::make_shared<const BatchCall>(std::move(call));
  return std::make_shared<const Plan>(std::move(step));
}

std::vector<Column> resultColumns(const BatchFunction& function) {
  std::vector<Column> columns;
  for (const Field& field : function.result.fields)
    columns.push_back({newColumnId(), field.name, field.type});
  // The engine needs one.
  if (columns.empty()) columns.push_back({newColumnId(), "", Type{}, true});
  return columns;
}

PlanPtr withBatchAggregates(Plan step) {
  if (std::ranges::none_of(step.calls, callsBatchFunction))
    return std::make_shared<const Plan>(std::move(step));
  const auto hasClauses = [](const Call& call) { return call.filter || call.distinct; };
  if (!step.groupingSets.empty() || std::ranges::any_of(step.calls, hasClauses)) {
    fail(ErrorCode::kUnsupported,
         "A Python aggregate is not supported with DISTINCT, FILTER, PIVOT, ROLLUP, CUBE or GROUPING SETS");
  }
  if (!std::ranges::all_of(step.calls, callsBatchFunction)) {
    fail("INVALID_PANDAS_UDF_PLACEMENT"_class,
         "A Python aggregate cannot be used together with other aggregate functions; compute them apart and "
         "join the results");
  }
  const auto firstCall = step.output.begin() + std::ssize(step.keys);
  MapColumns columns{.kept = {step.output.begin(), firstCall}, .results = {firstCall, step.output.end()}};
  for (const Column& key : columns.kept) columns.keys.push_back(columnRef(key));
  BatchCall mapping = *step.calls[0].expr->kernel->batch;
  mapping.members.clear();
  for (const Call& call : step.calls) {
    mapping.members.push_back(call.expr->kernel->batch->members[0]);
    columns.arguments.insert(columns.arguments.end(), call.expr->args.begin(), call.expr->args.end());
  }
  return mapRows(step.inputs[0], std::move(mapping), columns);
}

PlanPtr withBatchWindows(Plan step) {
  if (std::ranges::none_of(step.calls, callsBatchFunction))
    return std::make_shared<const Plan>(std::move(step));
  const std::vector<Column> output = step.output;
  const std::vector<Call> calls = step.calls;
  std::erase_if(step.calls, callsBatchFunction);
  for (const Call& call : calls) {
    if (callsBatchFunction(call))
      std::erase_if(step.output, [&](const Column& column) { return column.id == call.id; });
  }
  PlanPtr rows = step.calls.empty() ? step.inputs[0] : std::make_shared<const Plan>(step);
  for (const Call& call : calls) {
    if (callsBatchFunction(call)) rows = overWindow(rows, call);
  }
  return keep(rows, output);
}

}  // namespace sandur::dialect
