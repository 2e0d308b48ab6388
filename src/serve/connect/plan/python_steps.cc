#include <array>
#include <ranges>

#include "dialect/analyze/queries.h"
#include "dialect/batch_steps.h"
#include "dialect/functions/casts.h"
#include "serve/connect/plan/planner.h"
#include "serve/connect/plan/types.h"
#include "serve/connect/python/function.h"
#include "session/streaming/keyed_state.h"
#include "session/streaming/stream_plan.h"

// The steps in which a Python function gives rows.
namespace sandur::connect {
namespace {

// The first `keys` columns of `rows` are the keys, and the others the arguments.
Frame mapWithPython(const Planner& planner, const proto::CommonInlineUserDefinedFunction& function,
                    dialect::BatchCall::Form form, const dialect::PlanPtr& rows, size_t keys,
                    int64_t partitions = 0, bool isBarrier = false) {
  const auto made = pythonFunction(planner.context.session, function);
  if (isBarrier) made->details["barrier"] = true;
  dialect::BatchCall::Member member{made};
  if (member.function->kind != dialect::FunctionKind::kGenerator)
    fail(ErrorCode::kAnalysis, "{} is not a function that gives rows", member.function->name);
  dialect::MapColumns columns{.results = dialect::resultColumns(*member.function)};
  for (const dialect::Column& column : rows->output) {
    if (columns.keys.size() < keys) {
      dialect::requireComparable(column.type, "grouped by", {});
      columns.keys.push_back(dialect::columnRef(column));
    } else {
      columns.arguments.push_back(dialect::columnRef(column));
      member.arguments.push_back(column.name);
    }
  }
  dialect::BatchCall call = dialect::batchCallIn(planner.context.analysis().functions, form);
  call.members = {std::move(member)};
  call.partitions = partitions;
  Frame frame = frameOf(dialect::mapRows(rows, std::move(call), columns));
  // The worker sees to that.
  const Type declared = typeOf(function.python_udf().output_type());
  for (size_t i = 0; i < declared.fields.size(); ++i) {
    if (declared.fields[i].required) frame.neverNull.insert(frame.columns[i].id);
  }
  return frame;
}

struct KeyedRows {
  dialect::PlanPtr rows;  // the keys, and then the frame's columns
  size_t keys = 0;
};

KeyedRows keyedRows(const Planner& planner, const proto::Relation& relation, const Expressions& keys) {
  const Frame input = planner.plan(relation);
  std::vector<sql::ExprPtr> items = Translator(planner, &input).translate(keys);
  const Columns columns = input.visible();
  for (const dialect::ScopeColumn& column : columns) items.push_back(item(column));
  const dialect::PlanPtr rows = select(planner.context, input, std::move(items)).rows();
  return {rows, rows->output.size() - columns.size()};
}

Type rowTypeOf(const KeyedRows& side) {
  const std::vector<Field> fields = dialect::outputFields(*side.rows);
  return Type::structOf({fields.begin() + side.keys, fields.end()});
}

// The keys, and a struct for each side of a cogroup, which is NULL for the other side.
dialect::PlanPtr sideOfCogroup(const std::array<KeyedRows, 2>& sides, size_t own,
                               const dialect::FunctionContext& context) {
  std::vector<dialect::NamedExpr> columns;
  std::vector<dialect::ExprPtr> fields;
  for (const dialect::Column& column : sides[own].rows->output) {
    if (columns.size() == sides[own].keys) {
      fields.push_back(dialect::columnRef(column));
      continue;
    }
    const Type& left = sides[0].rows->output[columns.size()].type;
    const Type& right = sides[1].rows->output[columns.size()].type;
    const std::optional<Type> type = dialect::widerType(context.modes, {left, right}, false);
    if (!type)
      fail(ErrorCode::kAnalysis, "A cogroup cannot compare keys of {} and {}", sqlTypeName(left),
           sqlTypeName(right));
    columns.push_back({"", dialect::castTo(context, dialect::columnRef(column), *type)});
  }
  for (size_t side = 0; side < sides.size(); ++side) {
    const Type row = rowTypeOf(sides[side]);
    columns.push_back({"", side == own ? dialect::makeStruct(fields, row) : dialect::literal({}, row)});
  }
  return dialect::project(sides[own].rows, std::move(columns));
}

// `clock` is a timeMode, or a GroupStateTimeout. The second of `sides` is the initial state.
Frame mapWithState(const Planner& planner, std::shared_ptr<PythonFunction> function, const std::string& clock,
                   const std::vector<KeyedRows>& sides) {
  using enum dialect::BatchCall::State::Clock;
  const std::string mode = toLower(clock);
  const auto measure = mode.starts_with("processingtime") ? kProcessingTime
                       : mode.starts_with("eventtime")    ? kEventTime
                                                          : kNone;
  if (measure == kNone && mode != "none" && mode != "notime" && mode != "notimeout")
    fail(ErrorCode::kInvalidArgument, "{} is no kind of time for a function with state", clock);
  const KeyedRows& input = sides[0];
  std::vector<dialect::PlanPtr> inputs;
  for (const KeyedRows& side : sides) {
    for (size_t i = 0; i < std::max(side.keys, input.keys); ++i) {
      if (side.keys != input.keys || !sameShape(side.rows->output[i].type, input.rows->output[i].type))
        fail(ErrorCode::kAnalysis, "The initial state must be grouped by keys of the same types as the rows");
      dialect::requireComparable(side.rows->output[i].type, "grouped by", {});
    }
    inputs.push_back(side.rows);
  }
  if (sides.size() > 1 && session::streaming::isStreaming(inputs[1]))
    fail(ErrorCode::kAnalysis, "The initial state cannot be a stream");
  dialect::BatchCall call =
      dialect::batchCallIn(planner.context.analysis().functions, dialect::BatchCall::Form::kGroups);
  call.members = {{std::move(function)}};
  call.keys = input.keys;
  call.state = {measure};
  const dialect::PlanPtr step = session::streaming::keyedStateStep(std::move(call), std::move(inputs));
  return frameOf(session::streaming::isStreaming(input.rows) ? step : session::streaming::asOnlyBatch(*step));
}

Frame transformWithState(const Planner& planner, const proto::GroupMap& map, const KeyedRows& input) {
  const proto::TransformWithStateInfo& info = map.transform_with_state_info();
  if (!info.event_time_column_name().empty())
    fail(ErrorCode::kUnsupported, "The eventTimeColumnName of transformWithState is not supported");
  std::vector sides{input};
  if (map.has_initial_input())
    sides.push_back(keyedRows(planner, map.initial_input(), map.initial_grouping_expressions()));
  return mapWithState(planner, pythonFunction(planner.context.session, map.func()), info.time_mode(), sides);
}

const proto::Relation& tableOfArgument(const Planner& planner, int64_t planId) {
  for (const proto::Relation* step : std::views::reverse(planner.state.statement.path)) {
    for (const proto::Relation& reference : step->with_relations().references()) {
      if (reference.common().plan_id() == planId) return reference;
    }
  }
  fail(ErrorCode::kInvalidArgument, "The DataFrame of a TABLE argument was not sent");
}

// asTable(), whose frame becomes the next of `tables`.
sql::ExprPtr tableArgumentOf(const Planner& planner, const proto::SubqueryExpression& table,
                             std::vector<Frame>& tables) {
  auto call = sql::newExpr(sql::Expr::Kind::kCall, {}, {}, {"table"});
  call->query = sql::selectAll(inputRelation(tables.size()));
  call->value = Value::ofBool(true);
  const Frame& rows = tables.emplace_back(planner.plan(tableOfArgument(planner, table.plan_id())));
  const Translator translator(planner, &rows);
  const auto& options = table.table_arg_options();
  auto window = std::make_shared<sql::Window>();
  window->partitionBy = translator.translate(options.partition_spec());
  for (const auto& key : options.order_spec()) window->orderBy.push_back(translator.sortItem(key));
  if (options.with_single_partition() || !window->partitionBy.empty()) call->window = std::move(window);
  return call;
}

sql::Relation tableFunctionOf(const Planner& planner,
                              const proto::CommonInlineUserDefinedTableFunction& function, const Frame* left,
                              std::vector<Frame>& tables) {
  std::vector<sql::ExprPtr> arguments;
  for (const proto::Expression& argument : function.arguments()) {
    const auto& named = argument.named_argument_expression();
    const auto& table =
        (argument.has_named_argument_expression() ? named.value() : argument).subquery_expression();
    if (table.subquery_type() != proto::SubqueryExpression::SUBQUERY_TYPE_TABLE_ARG) {
      arguments.push_back(Translator(planner, left).translate(argument));
      continue;
    }
    arguments.push_back(tableArgumentOf(planner, table, tables));
    if (argument.has_named_argument_expression())
      arguments.back() = sql::newExpr(sql::Expr::Kind::kNamedArgument, {}, {arguments.back()}, {named.key()});
  }
  return {.node = sql::TableFunction{
              callOfFunction(pythonFunction(planner.context.session, function), arguments)}};
}

}  // namespace

int64_t partitionsAskedFor(const proto::Relation& relation) {
  for (const proto::Relation* node = &relation;;) {
    switch (node->rel_type_case()) {
      case proto::Relation::kRepartition: return node->repartition().num_partitions();
      case proto::Relation::kRange: return node->range().num_partitions();
      case proto::Relation::kRepartitionByExpression:
      case proto::Relation::kSort:
      case proto::Relation::kLimit: return 1;
      case proto::Relation::kProject: node = &node->project().input(); break;
      case proto::Relation::kFilter: node = &node->filter().input(); break;
      case proto::Relation::kWithColumns: node = &node->with_columns().input(); break;
      case proto::Relation::kWithColumnsRenamed: node = &node->with_columns_renamed().input(); break;
      case proto::Relation::kToDf: node = &node->to_df().input(); break;
      case proto::Relation::kDrop: node = &node->drop().input(); break;
      case proto::Relation::kSubqueryAlias: node = &node->subquery_alias().input(); break;
      case proto::Relation::kHint: node = &node->hint().input(); break;
      case proto::Relation::kMapPartitions: node = &node->map_partitions().input(); break;
      default: return 0;
    }
  }
}

Frame planStep(const Planner& planner, const proto::MapPartitions& map) {
  const int64_t partitions = partitionsAskedFor(map.input());
  if (map.is_barrier() && partitions > 1)
    fail(ErrorCode::kUnsupported, "Barrier mode is not supported for more than one partition");
  return mapWithPython(planner, map.func(), dialect::BatchCall::Form::kPartitions,
                       planner.plan(map.input()).rows(), 0, map.is_barrier() ? 1 : partitions,
                       map.is_barrier());
}

Frame planStep(const Planner& planner, const proto::GroupMap& map) {
  const KeyedRows input = keyedRows(planner, map.input(), map.grouping_expressions());
  if (map.has_transform_with_state_info()) return transformWithState(planner, map, input);
  return mapWithPython(planner, map.func(), dialect::BatchCall::Form::kGroups, input.rows, input.keys);
}

Frame planStep(const Planner& planner, const proto::ApplyInPandasWithState& apply) {
  const KeyedRows input = keyedRows(planner, apply.input(), apply.grouping_expressions());
  if (!session::streaming::isStreaming(input.rows))
    fail(ErrorCode::kUnsupported, "applyInPandasWithState is for a stream; use applyInPandas");
  const auto function = pythonFunction(planner.context.session, apply.func());
  function->details["state_type"] = typeForWorker(parseSchema(apply.state_schema()));
  return mapWithState(planner, function, apply.timeout_conf(), {input});
}

Frame planStep(const Planner& planner, const proto::CoGroupMap& map) {
  const std::array sides{keyedRows(planner, map.input(), map.input_grouping_expressions()),
                         keyedRows(planner, map.other(), map.other_grouping_expressions())};
  if (sides[0].keys != sides[1].keys)
    fail(ErrorCode::kInvalidArgument, "requirement failed: Cogroup keys must have same size: {} != {}",
         sides[0].keys, sides[1].keys);
  const dialect::FunctionContext context = planner.context.analysis().functions;
  return mapWithPython(
      planner, map.func(), dialect::BatchCall::Form::kGroups,
      dialect::unionAll({sideOfCogroup(sides, 0, context), sideOfCogroup(sides, 1, context)}), sides[0].keys);
}

Frame planStep(const Planner& planner, const proto::CommonInlineUserDefinedTableFunction& function) {
  std::vector<Frame> tables;
  const sql::Relation call = tableFunctionOf(planner, function, nullptr, tables);
  std::vector<const Frame*> inputs;
  for (const Frame& table : tables) inputs.push_back(&table);
  return relate(planner.context, call, inputs);
}

std::optional<Frame> planLateralTableFunction(const Planner& planner, const proto::LateralJoin& join) {
  const bool aliased = join.right().has_subquery_alias();
  const proto::Relation& right = aliased ? join.right().subquery_alias().input() : join.right();
  if (!right.has_common_inline_user_defined_table_function()) return std::nullopt;
  const Frame left = planner.plan(join.left());
  std::vector<Frame> tables{left};
  sql::Relation function =
      tableFunctionOf(planner, right.common_inline_user_defined_table_function(), &left, tables);
  function.alias = join.right().subquery_alias().alias();
  const bool outer = join.join_type() == proto::Join::JOIN_TYPE_LEFT_OUTER;
  if (outer && join.has_join_condition())
    fail(ErrorCode::kUnsupported, "A condition is not supported in a left join with a Python table function");
  Frame frame = relate(planner.context,
                       {.node = sql::Join{.kind = outer ? sql::Join::Kind::kLeft : sql::Join::Kind::kInner,
                                          .left = inputRelation(),
                                          .right = sql::makeRelation(std::move(function)),
                                          .lateral = true}},
                       {&left});
  if (!join.has_join_condition()) return frame;
  const auto given =
      std::make_shared<const Columns>(frame.columns.begin() + std::ssize(left.columns), frame.columns.end());
  addOrigin(frame, join.right(), given);
  const sql::ExprPtr condition = Translator(planner, &frame).translate(join.join_condition());
  return where(planner.context, std::move(frame), *condition);
}

}  // namespace sandur::connect
