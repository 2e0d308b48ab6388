#include "session/dml/row_rules.h"

#include <algorithm>

#include "base/error.h"
#include "base/ids.h"
#include "dialect/functions/casts.h"
#include "dialect/functions/char_padding.h"
#include "dialect/functions/definition.h"
#include "dialect/functions/functions.h"
#include "dialect/row_order.h"
#include "dialect/walk.h"
#include "engine/catalog/relations.h"
#include "session/dml/side_queries.h"
#include "session/dml/store_assignment.h"
#include "sql/column_definition.h"
#include "sql/parser.h"
#include "table/value_text.h"

namespace sandur::session {
namespace {

bool isComputedColumn(const ColumnRule& rule) { return rule.identity || !rule.generated.empty(); }

dialect::ExprPtr booleanLiteral(bool value) {
  return dialect::literal(Value::ofBool(value), Type::of(TypeKind::kBoolean));
}

dialect::ExprPtr trueUnlessFalse(dialect::ExprPtr condition) {
  return dialect::testOf(dialect::Op::kCoalesce, {std::move(condition), booleanLiteral(true)});
}

}  // namespace

// A row on its way through the rules. Each step adds columns to the plan, and `values_` say which count.
class RowRules::Completion {
 public:
  Completion(const RowRules& rules, dialect::PlanPtr rows)
      : rules_(rules), fields_(rules.schema().fields), rows_(std::move(rows)) {
    size_t next = 0;
    for (; next < fields_.size(); ++next) values_.push_back(rows_->output.at(next));
    for (const Field& field : fields_) {
      if (!isComputedColumn(rules.ruleOf(field))) continue;
      const bool isKnown = rows_->kind == dialect::Plan::Kind::kProject &&
                           rows_->exprs.at(next)->kind == dialect::Expr::Kind::kLiteral;
      computes_[field.id] = isKnown ? rows_->exprs[next] : dialect::columnRef(rows_->output.at(next));
      ++next;
    }
    values_.insert(values_.end(), rows_->output.begin() + next, rows_->output.end());
  }

  // The values follow the rows' order without gaps.
  void number(Write& write, size_t index, const Identity& identity) {
    const dialect::ExprPtr& computes = computes_.at(fields_[index].id);
    const bool isKnown = computes->kind == dialect::Expr::Kind::kLiteral;
    if (isKnown && !computes->value.asBool()) return;
    dialect::ExprPtr number = dialect::numberRows(rows_, {});
    if (!isKnown) number = dialect::numberRows(rows_, {.partition = {computes}, .order = {{number}}});
    const Type type = Type::of(TypeKind::kLong);
    const auto constant = [&](int64_t value) { return dialect::literal(Value::ofInt(value), type); };
    if (!identity.highWaterMark)
      number = dialect::operation(dialect::Op::kSubtract, {number, constant(1)}, type);
    fill(index, dialect::operation(
                    dialect::Op::kAdd,
                    {constant(identity.highWaterMark.value_or(identity.start)),
                     dialect::operation(dialect::Op::kMultiply, {number, constant(identity.step)}, type)},
                    type));
    engine::Engine& engine = rules_.context_.session.engine;
    rows_ = keptRows(engine, rows_);
    const Value last = aggregateRows(engine, dialect::filter(rows_, computes),
                                     identity.step > 0 ? dialect::Op::kMax : dialect::Op::kMin,
                                     dialect::columnRef(values_[index]));
    if (!last.isNull()) write.setHighWaterMark(fields_[index].name, last.asInt());
  }

  void generate(size_t index, const std::string& expression) {
    const Field& field = fields_[index];
    const dialect::ExprPtr value = rules_.assign(
        dialect::analyzeExpression(*sql::parseExpression(expression), scope(), rules_.context_.analysis()),
        field, false);
    const dialect::ExprPtr& computes = computes_.at(field.id);
    if (computes->kind != dialect::Expr::Kind::kLiteral || !computes->value.asBool()) {
      const auto equal =
          dialect::callFunction(rules_.functions_, "<=>", {dialect::columnRef(values_[index]), value});
      require("DELTA_VIOLATE_CONSTRAINT_WITH_VALUES"_class,
              fmt::format("the column {} is GENERATED ALWAYS AS ({}), which does not hold", field.name,
                          expression),
              dialect::testOf(dialect::Op::kOr, {computes, equal}));
    }
    fill(index, value);
  }

  void limitLengths(size_t index, const std::string& declared) {
    if (const auto fits = fitsLengths(dialect::columnRef(values_[index]), sql::parseDeclaredType(declared)))
      require(rules_.table().manners().assignsByCast ? "DELTA_EXCEED_CHAR_VARCHAR_LIMIT"_class
                                                     : "EXCEED_LIMIT_LENGTH"_class,
              fmt::format("a text is too long for the column {} of type {}", fields_[index].name, declared),
              fits);
  }

  void require(const Requirement& requirement) {
    require(requirement.errorClass, requirement.what,
            dialect::analyzeCondition(*requirement.condition, scope(), rules_.context_.analysis()));
  }

  // The checks stand in a column that is written: the optimizer would move a filter below the statement's
  // own.
  dialect::PlanPtr finish() const {
    std::vector<dialect::NamedExpr> columns;
    for (const dialect::Column& column : values_)
      columns.push_back({column.name, dialect::columnRef(column)});
    const auto guarded = std::ranges::find_if(
        columns, [](const dialect::NamedExpr& column) { return !column.expr->type.is(TypeKind::kNull); });
    if (!checks_.empty() && guarded != columns.end())
      guarded->expr = dialect::caseWhen(dialect::testOf(dialect::Op::kAnd, checks_), guarded->expr);
    return dialect::project(rows_, std::move(columns));
  }

 private:
  std::vector<dialect::ScopeColumn> scope() const {
    std::vector<dialect::ScopeColumn> columns;
    for (const Field& field : fields_) {
      const dialect::Column& column = values_[columns.size()];
      columns.push_back({{column.id, field.name, sql::withoutLengths(column.type)}});
    }
    return columns;
  }

  void fill(size_t index, const dialect::ExprPtr& value) {
    const auto chosen =
        dialect::caseWhen(computes_.at(fields_[index].id), value, dialect::columnRef(values_[index]));
    values_[index].id = dialect::newColumnId();
    rows_ = dialect::extend(rows_, {values_[index]}, {chosen});
  }

  // As in Delta, and unlike in standard SQL, a condition that is NULL is not met.
  void require(ErrorClass errorClass, const std::string& what, const dialect::ExprPtr& holds) {
    const dialect::FunctionContext& functions = rules_.functions_;
    const std::set<dialect::ColumnId> read = dialect::freeColumns(holds);
    std::vector<dialect::ExprPtr> message{dialect::stringLiteral(what)};
    for (const dialect::ScopeColumn& column : scope()) {
      if (!read.contains(column.id)) continue;
      message.push_back(dialect::stringLiteral(
          fmt::format("{} {} = ", message.size() == 1 ? " in the row with" : ",", column.name)));
      const auto text = dialect::callFunction(
          functions, "left",
          {dialect::toText(functions, dialect::columnRef(column)), dialect::wholeNumber(100)});
      message.push_back(dialect::callFunction(functions, "coalesce", {text, dialect::stringLiteral("NULL")}));
    }
    const auto error =
        dialect::callFunction(functions, "_refuse",
                              {dialect::stringLiteral(errorClass.name),
                               dialect::callFunction(functions, "concat", std::move(message))});
    checks_.push_back(dialect::callFunction(functions, "if", {holds, booleanLiteral(true), error}));
  }

  const RowRules& rules_;
  const std::vector<Field>& fields_;
  dialect::PlanPtr rows_;
  std::vector<dialect::Column> values_;       // the table's columns, and then those that only pass through
  std::map<int, dialect::ExprPtr> computes_;  // the marks, by field id
  std::vector<dialect::ExprPtr> checks_;      // each is true, or fails
};

RowRules::RowRules(StatementContext& context, TablePtr table)
    : context_(context),
      functions_(context.analysis().functions),
      table_(std::move(table)),
      rules_(table_->rules()) {
  for (const auto& [name, condition] : rules_.checks)
    require("DELTA_VIOLATE_CONSTRAINT_WITH_VALUES"_class,
            fmt::format("the CHECK constraint {} ({}) is violated", name, condition),
            sql::parseExpression(condition));
}

const ColumnRule& RowRules::ruleOf(const Field& field) const {
  static const ColumnRule kNoRule;
  const auto found = rules_.columns.find(field.name);
  return found != rules_.columns.end() && findField(schema().fields, field.name)->id == field.id
             ? found->second
             : kNoRule;
}

dialect::ExprPtr RowRules::assign(dialect::ExprPtr value, const Field& field, bool byName) const {
  Field shown = field;
  shown.type = engine::asSparkShows(field.type);
  return assignByPolicy(functions_, dialect::withoutCharLength(std::move(value)), shown, byName,
                        table_->manners());
}

dialect::ExprPtr RowRules::defaultOf(const Field& field) const {
  if (const std::string& text = ruleOf(field).defaultValue; !text.empty()) {
    const auto value =
        assign(dialect::analyzeConstant(*sql::parseExpression(text), context_.analysis()), field, false);
    return dialect::literal(context_.session.engine.evaluate(value), value->type);
  }
  const bool uuid = field.type.is(TypeKind::kUuid) && !field.writeDefault.isNull();
  return dialect::literal(
      uuid ? Value::ofString(formatUuid(field.writeDefault.asString())) : field.writeDefault,
      engine::asSparkShows(field.type));
}

bool RowRules::fills(const Field& column) const {
  const ColumnRule& rule = ruleOf(column);
  return isComputedColumn(rule) || !rule.defaultValue.empty() || !column.writeDefault.isNull();
}

void RowRules::markComputed(std::vector<dialect::ExprPtr>& row,
                            const std::function<bool(const Field&)>& isGiven, bool inserts) const {
  for (const Field& field : schema().fields) {
    const ColumnRule& rule = ruleOf(field);
    if (!isComputedColumn(rule)) continue;
    const bool given = isGiven(field);
    if (rule.identity && given && !inserts)
      fail(ErrorCode::kAnalysis, "DELTA_IDENTITY_COLUMNS_UPDATE_NOT_SUPPORTED"_class,
           "the identity column {} cannot be updated", field.name);
    if (rule.identity && given && !rule.identity->takesValues) {
      fail(ErrorCode::kAnalysis, "DELTA_IDENTITY_COLUMNS_EXPLICIT_INSERT_NOT_SUPPORTED"_class,
           "the column {} is GENERATED ALWAYS AS IDENTITY, so it takes no values; name the other columns",
           field.name);
    }
    row.push_back(booleanLiteral(!given && (inserts || !rule.identity)));
  }
}

dialect::PlanPtr RowRules::complete(Write* write, dialect::PlanPtr rows) const {
  if (rules_.columns.empty() && required_.empty()) return rows;
  Completion row(*this, std::move(rows));
  const std::vector<Field>& fields = schema().fields;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (const auto& identity = ruleOf(fields[i]).identity) row.number(*write, i, *identity);
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    const ColumnRule& rule = ruleOf(fields[i]);
    if (!rule.generated.empty()) row.generate(i, rule.generated);
    if (!rule.declaredType.empty()) row.limitLengths(i, rule.declaredType);
  }
  for (const Requirement& requirement : required_) row.require(requirement);
  return row.finish();
}

dialect::ExprPtr fitsLengths(const dialect::ExprPtr& value, const Type& declared) {
  using dialect::Op;
  const Type& type = value->type;
  const Type count = Type::of(TypeKind::kLong);
  if (type.kind != declared.kind) return nullptr;
  if (type.is(TypeKind::kString) && declared.length > 0) {
    return trueUnlessFalse(dialect::testOf(Op::kLessOrEqual, {dialect::operation(Op::kLength, {value}, count),
                                                              dialect::wholeNumber(declared.length)}));
  }
  std::vector<dialect::ExprPtr> parts;
  if (type.is(TypeKind::kStruct)) {
    for (size_t i = 0; i < type.fields.size(); ++i) {
      if (const Field* field = findField(declared.fields, type.fields[i].name))
        parts.push_back(fitsLengths(dialect::structField(value, i), field->type));
    }
  } else if (type.is(TypeKind::kMap)) {
    parts = {fitsLengths(dialect::operation(Op::kMapKeys, {value}, Type::listOf(type.key())),
                         Type::listOf(declared.key())),
             fitsLengths(dialect::operation(Op::kMapValues, {value}, Type::listOf(type.value())),
                         Type::listOf(declared.value()))};
  } else if (type.is(TypeKind::kList)) {
    const dialect::ExprPtr item = dialect::columnRef(dialect::newColumnId(), type.element());
    if (const auto fits = fitsLengths(item, declared.element())) {
      const auto others = dialect::operation(
          Op::kFilter, {value, dialect::lambda({item->column}, dialect::testOf(Op::kNot, {fits}))}, type);
      parts.push_back(trueUnlessFalse(dialect::testOf(
          Op::kEqual, {dialect::operation(Op::kArraySize, {others}, count), dialect::wholeNumber(0)})));
    }
  }
  std::erase(parts, nullptr);
  return parts.empty() ? nullptr : dialect::testOf(Op::kAnd, std::move(parts));
}

}  // namespace sandur::session
