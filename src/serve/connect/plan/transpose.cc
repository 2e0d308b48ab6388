#include <algorithm>

#include "dialect/functions/casts.h"
#include "dialect/functions/functions.h"
#include "serve/connect/plan/planner.h"
#include "table/type_tree.h"

// DataFrame.transpose. Its columns depend on the rows, so planning it reads them.
namespace sandur::connect {
namespace {

// As Scala prints a type, which is how the parameters of Spark's error have it.
std::string scalaTypeText(const Type& type) {
  using enum TypeKind;
  if (type.is(kList))
    return fmt::format("ArrayType({},{})", scalaTypeText(type.element()), !type.fields[0].required);
  if (type.kind > kDouble && !type.is(kString)) return sqlTypeName(type);
  const std::string name = treeName(type);
  return toUpper(name.substr(0, 1)) + name.substr(1) + "Type";
}

[[noreturn]] void failOnIndex(const std::string& reason) {
  throw errorOfClass("TRANSPOSE_INVALID_INDEX_COLUMN"_class, "Cannot transpose: " + reason)
      .withParameters({{"reason", reason}});
}

dialect::ExprPtr indexOfTranspose(const Planner& planner, const proto::Transpose& transpose,
                                  const Frame& input) {
  if (transpose.index_columns_size() > 1) failOnIndex("There can be only one index column");
  dialect::ExprPtr index = dialect::columnRef(input.visible().front());
  for (const proto::Expression& given : transpose.index_columns()) {
    if (given.has_unresolved_attribute()) {
      index = dialect::analyzeExpression(*Translator(planner, &input).translate(given), scopeOf(input),
                                         planner.context.analysis());
    }
    if (!given.has_unresolved_attribute() || index->kind != dialect::Expr::Kind::kColumn)
      failOnIndex("Index column must be an atomic attribute");
  }
  if (index->type.isNested())
    failOnIndex("Index column must be of atomic type, but found: " + scalaTypeText(index->type));
  return index;
}

Type commonTypeOfCells(const Columns& columns) {
  Type common = columns.empty() ? Type::of(TypeKind::kString) : columns[0].type;
  for (const dialect::Column& column : columns) {
    const std::optional<Type> type = dialect::tightestType({.ansi = true}, common, column.type);
    if (type) {
      common = *type;
      continue;
    }
    const auto quoted = [](const Type& each) { return fmt::format("\"{}\"", toUpper(sqlTypeName(each))); };
    throw errorOfClass(
        "TRANSPOSE_NO_LEAST_COMMON_TYPE"_class,
        fmt::format("Cannot transpose: the column {} is {}, and those before it are {}; cast them",
                    column.name, sqlTypeName(column.type), sqlTypeName(common)))
        .withParameters({{"dt1", quoted(common)}, {"dt2", quoted(column.type)}});
  }
  return common;
}

}  // namespace

Frame planStep(const Planner& planner, const proto::Transpose& transpose) {
  const std::string limitKey = "spark.sql.transposeMaxValues";
  const Frame input = planner.plan(transpose.input());
  Columns cells = input.visible();
  if (cells.empty()) return frameOf(dialect::values(Rows{}));
  const dialect::ExprPtr index = indexOfTranspose(planner, transpose, input);
  std::erase_if(cells, [&](const dialect::Column& column) { return column.id == index->column; });
  const Type type = commonTypeOfCells(cells);
  const Type text = Type::of(TypeKind::kString);

  const dialect::FunctionContext functions = planner.context.analysis().functions;
  std::vector<dialect::NamedExpr> wanted{{"", dialect::castTo(functions, index, text)}};
  for (const dialect::Column& column : cells)
    wanted.push_back({"", dialect::castTo(functions, dialect::columnRef(column), type)});
  const dialect::PlanPtr sorted =
      dialect::sort(dialect::filter(input.plan, dialect::callFunction(functions, "isnotnull", {index})),
                    {{dialect::orderingKey(functions, index)}});
  const int64_t most = std::clamp<int64_t>(integerProperty(planner.context.session.settings, limitKey, 500),
                                           0, std::numeric_limits<int32_t>::max());
  std::vector<Value::Items> rows =
      collect(planner.context, frameOf(dialect::project(sorted, std::move(wanted))), most + 1);
  if (std::ssize(rows) > most) {
    throw errorOfClass(ErrorCode::kAnalysis, "TRANSPOSE_EXCEED_ROW_LIMIT"_class,
                       fmt::format("Cannot transpose more than {} rows; raise {}", most, limitKey))
        .withParameters({{"maxValues", std::to_string(most)}, {"config", limitKey}});
  }

  Rows result{.columns = {{.name = "key", .type = text}}};
  for (const dialect::Column& column : cells) result.rows.push_back({Value::ofString(column.name)});
  for (Value::Items& row : rows) {
    result.columns.push_back({.name = row[0].asString(), .type = type});
    for (size_t i = 0; i < cells.size(); ++i) result.rows[i].push_back(std::move(row[i + 1]));
  }
  Frame frame = frameOf(dialect::values(result));
  frame.neverNull = {frame.columns[0].id};
  return frame;
}

}  // namespace sandur::connect
