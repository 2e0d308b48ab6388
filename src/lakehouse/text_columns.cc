#include "lakehouse/text_columns.h"

#include <array>

#include "base/error.h"
#include "lakehouse/text_spellings.h"

namespace sandur::lakehouse {
namespace {

using dialect::ExprPtr;

// Answers many questions about the rows in one pass.
class TextSurvey {
 public:
  explicit TextSurvey(const dialect::PlanPtr& rows) {
    plan_.kind = dialect::Plan::Kind::kAggregate;
    plan_.inputs = {rows};
  }

  // These ask for one value of `text`, or one for which the condition is not true.
  size_t anyValue(const ExprPtr& text) { return ask("any_value($1)", {text}); }
  size_t exception(const ExprPtr& text, const ExprPtr& condition) {
    return ask("any_value(CASE WHEN $2 THEN NULL ELSE $1 END)", {text, condition});
  }

  void run(engine::Engine& engine) {
    if (!plan_.calls.empty()) answers_ = engine.collect(std::make_shared<const dialect::Plan>(plan_)).at(0);
  }
  bool found(size_t question) const { return !answers_[question].isNull(); }
  const std::string& answer(size_t question) const { return answers_[question].asString(); }

 private:
  size_t ask(const char* code, std::vector<ExprPtr> args) {
    dialect::Expr call = *dialect::native(code, std::move(args), Type::of(TypeKind::kString));
    call.kind = dialect::Expr::Kind::kAggregate;
    plan_.output.push_back({dialect::newColumnId(), "example", call.type});
    plan_.calls.push_back({.id = plan_.output.back().id, .expr = std::make_shared<const dialect::Expr>(call)});
    return plan_.calls.size() - 1;
  }

  dialect::Plan plan_;
  Value::Items answers_;
};

// What must not pass for plain text, since the user meant a number or a date.
struct DoubtfulSpelling {
  std::string_view pattern;
  std::string_view required;  // what at least one value holds
  std::string_view remedy;
};

constexpr std::array<DoubtfulSpelling, 3> kDoubtfulSpellings = {{
    {R"([-+]?(\d+|\d{1,3}([.,]\d{3})+)([.,]\d+)?)", ",",
     "say whether the comma or the point stands before the fraction with --decimal-separator"},
    {R"(\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d|\d\d?[- ][A-Za-z]{3}[- ]\d\d(\d\d)?)", "",
     "give its order of day, month and year with --date-format, as in dd/MM/yyyy"},
    {R"(\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?,? \d\d?:\d\d.*)", "",
     "give its order of day, month and year with --timestamp-format, as in 'dd/MM/yyyy HH:mm'"},
}};

class TextConversion {
 public:
  TextConversion(const TextColumn& column, const dialect::FunctionContext& functions, const Properties& options,
                 TextSurvey& survey)
      : column_(column), text_(dialect::columnRef(column.column)) {
    if (!text_->type.is(TypeKind::kString) || (column.declared && column.declared->is(TypeKind::kString))) return;
    example_ = survey.anyValue(text_);
    spellings_ = column.declared ? declaredSpellings(functions, text_, *column.declared, options)
                                 : guessedSpellings(functions, text_, column.guess, options);
    for (const auto& spelling : spellings_) misfits_.push_back(survey.exception(text_, spelling.fits));
    if (column.declared || column.guess.isNumeric()) return;
    for (const auto& doubt : kDoubtfulSpellings) {
      const ExprPtr lacks =
          dialect::native("NOT contains($1, $2)", {text_, dialect::literal(Value::ofString(std::string(doubt.required)), text_->type)},
                          Type::of(TypeKind::kBoolean));
      doubts_.emplace_back(survey.exception(text_, matchesWhole(text_, std::string(doubt.pattern))),
                           survey.exception(text_, lacks));
    }
  }

  // Null for a column that is left out.
  ExprPtr finish(const TextSurvey& survey) const {
    const bool empty = example_ && !survey.found(*example_);
    if (column_.nameless) {
      if (empty) return nullptr;
      fail(ErrorCode::kBadValue,
           "The header has no name for {}, which holds values. If a title stands above the header, pass "
           "--skip-rows; if there is no header, --header false",
           column_.column.name);
    }
    if (!example_ || (empty && !column_.declared)) return text_;
    for (size_t i = 0; i < spellings_.size(); ++i) {
      if (survey.found(misfits_[i])) continue;
      const bool bothOrders = spellings_[i].dayOrMonthFirst && i + 1 < spellings_.size() &&
                              spellings_[i + 1].dayOrMonthFirst && !survey.found(misfits_[i + 1]);
      if (bothOrders && !empty) reject(survey.answer(*example_), kDoubtfulSpellings[1].remedy);
      return spellings_[i].value;
    }
    if (column_.declared) {
      fail(ErrorCode::kBadValue,
           "The column {} holds '{:.80}', which does not fit the type {}. Mend the value, or say how to read it "
           "with --null, --decimal-separator, --date-format or --timestamp-format",
           sql::quoteIdentifier(column_.column.name), survey.answer(misfits_[0]), sqlTypeName(*column_.declared));
    }
    for (size_t i = 0; i < doubts_.size(); ++i) {
      const auto [other, example] = doubts_[i];
      if (!survey.found(other) && survey.found(example)) reject(survey.answer(example), kDoubtfulSpellings[i].remedy);
    }
    return text_;
  }

 private:
  [[noreturn]] void reject(const std::string& example, std::string_view remedy) const {
    fail(ErrorCode::kBadValue, "The column {0} holds values such as '{1}': {2}, or keep it as text with --types '{0} string'",
         sql::quoteIdentifier(column_.column.name), example, remedy);
  }

  const TextColumn& column_;
  ExprPtr text_;
  std::optional<size_t> example_;
  std::vector<Spelling> spellings_;
  std::vector<size_t> misfits_;
  std::vector<std::pair<size_t, size_t>> doubts_;
};

}  // namespace

dialect::PlanPtr convertTextColumns(Context& context, const dialect::PlanPtr& rows,
                                    const std::vector<TextColumn>& columns, const Properties& options) {
  const dialect::FunctionContext functions = context.analysis().functions;
  TextSurvey survey(rows);
  std::vector<TextConversion> conversions;
  conversions.reserve(columns.size());
  for (const auto& column : columns) conversions.emplace_back(column, functions, options, survey);
  survey.run(context.engine);

  std::vector<dialect::NamedExpr> converted;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (ExprPtr value = conversions[i].finish(survey)) converted.push_back({columns[i].column.name, value});
  }
  return dialect::project(rows, std::move(converted));
}

}  // namespace sandur::lakehouse
