#include <array>

#include "dialect/analyze/queries.h"
#include "dialect/batch_steps.h"
#include "dialect/functions/casts.h"
#include "serve/connect/plan/planner.h"
#include "serve/connect/python/function.h"

// The steps in which a Python function gives rows.
namespace sandur::connect {
namespace {

// How many partitions the user has asked the rows to be in, or 0. One is also right where Spark would keep
// rows together, or in order.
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

// The first `keys` columns of `rows` are the keys, and the others the arguments.
Frame mapWithPython(const Planner& planner, const proto::CommonInlineUserDefinedFunction& function,
                    dialect::BatchCall call, const dialect::PlanPtr& rows, size_t keys) {
  dialect::BatchCall::Member member{pythonFunction(planner.context.session, function)};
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
  call.members = {std::move(member)};
  call.timeZone = planner.context.analysis().functions.timeZone;
  return frameOf(dialect::mapRows(rows, std::move(call), columns));
}

struct KeyedRows {
  dialect::PlanPtr rows;  // the keys, and then the frame's columns
  size_t keys = 0;
};

KeyedRows keyedRows(const Planner& planner, const proto::Relation& relation, const Expressions& keys) {
  const Frame input = planner.plan(relation);
  std::vector<sql::ExprPtr> items = Translator(planner.context, &input).translate(keys);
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

sql::Relation tableFunctionOf(const Planner& planner,
                              const proto::CommonInlineUserDefinedTableFunction& function,
                              const Frame* left) {
  return {.node = sql::TableFunction{
              callOfFunction(pythonFunction(planner.context.session, function),
                             Translator(planner.context, left).translate(function.arguments()))}};
}

}  // namespace

Frame planStep(const Planner& planner, const proto::MapPartitions& map) {
  if (map.is_barrier()) fail(ErrorCode::kUnsupported, "Barrier mode is not supported");
  return mapWithPython(
      planner, map.func(),
      {.form = dialect::BatchCall::Form::kPartitions, .partitions = partitionsAskedFor(map.input())},
      planner.plan(map.input()).rows(), 0);
}

Frame planStep(const Planner& planner, const proto::GroupMap& map) {
  const KeyedRows input = keyedRows(planner, map.input(), map.grouping_expressions());
  return mapWithPython(planner, map.func(), {.form = dialect::BatchCall::Form::kGroups}, input.rows,
                       input.keys);
}

Frame planStep(const Planner& planner, const proto::CoGroupMap& map) {
  const std::array sides{keyedRows(planner, map.input(), map.input_grouping_expressions()),
                         keyedRows(planner, map.other(), map.other_grouping_expressions())};
  if (sides[0].keys != sides[1].keys)
    fail(ErrorCode::kInvalidArgument, "Cogroup keys must have same size: {} != {}", sides[0].keys,
         sides[1].keys);
  const dialect::FunctionContext context = planner.context.analysis().functions;
  return mapWithPython(
      planner, map.func(), {.form = dialect::BatchCall::Form::kGroups},
      dialect::unionAll({sideOfCogroup(sides, 0, context), sideOfCogroup(sides, 1, context)}), sides[0].keys);
}

Frame planStep(const Planner& planner, const proto::CommonInlineUserDefinedTableFunction& function) {
  return relate(planner.context, tableFunctionOf(planner, function, nullptr), {});
}

}  // namespace sandur::connect
