#include "lakehouse/text_columns.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/error.h"
#include "lakehouse/text_spellings.h"

namespace sandur::lakehouse {
namespace {

using dialect::ExprPtr;

constexpr int64_t kRowsForFirstExamples = 20'000;

// Finds values of many columns in one pass over the rows.
class TextSurvey {
 public:
  // Asks for the longest value for which `fits` is not true, since that rules out the most spellings.
  void askMisfit(const ExprPtr& text, const ExprPtr& fits) {
    ask("arg_max(CASE WHEN $2 THEN NULL ELSE $1 END, strlen($1))", {text, fits});
  }

  // `code` aggregates the arguments into a string.
  void ask(const char* code, std::vector<ExprPtr> args) {
    dialect::Expr call = *dialect::native(code, std::move(args), Type::of(TypeKind::kString));
    call.kind = dialect::Expr::Kind::kAggregate;
    plan_.output.push_back({dialect::newColumnId(), "example", call.type});
    plan_.calls.push_back(
        {.id = plan_.output.back().id, .expr = std::make_shared<const dialect::Expr>(call)});
  }

  Value::Items run(engine::Engine& engine, const dialect::PlanPtr& rows) {
    plan_.kind = dialect::Plan::Kind::kAggregate;
    plan_.inputs = {rows};
    return engine.collect(std::make_shared<const dialect::Plan>(plan_)).at(0);
  }

 private:
  dialect::Plan plan_;
};

// What is known of one column. Each value that is found rules out spellings, until the best one that is
// left, and its rival if there is one, have held for every row.
struct ColumnStudy {
  dialect::Column column;
  std::optional<Type> declared;
  std::vector<Spelling> spellings;
  std::vector<size_t> candidates;
  std::set<size_t> proven;
  std::optional<std::string> example;        // the value that was found last
  std::string misfits;                       // the values to name if no spelling is left
  std::map<size_t, std::string> ruledOutBy;  // for each spelling that is no candidate
  bool empty = false;

  const Spelling& best() const { return spellings[candidates[0]]; }

  void ruleOut(size_t spelling, const std::string& value) {
    if (std::erase(candidates, spelling) > 0) ruledOutBy[spelling] = value;
  }

  std::optional<size_t> rival() const {
    const Convention wanted = candidates.empty() ? Convention::kNone : rivalOf(best().convention);
    const auto found =
        std::ranges::find(candidates, wanted, [&](size_t i) { return spellings[i].convention; });
    return wanted == Convention::kNone || found == candidates.end() ? std::nullopt : std::optional(*found);
  }

  std::vector<size_t> unproven() const {
    if (candidates.empty()) return {};
    std::vector<size_t> open = {candidates[0]};
    if (const auto other = rival()) open.push_back(*other);
    std::erase_if(open, [&](size_t i) { return proven.contains(i); });
    return open;
  }
};

class TextStudy {
 public:
  TextStudy(Context& context, const TextCells& cells, const TextTyping& typing)
      : context_(context),
        cells_(cells),
        rules_{context.analysis().functions, typing.options, typing.guess == TextTyping::Guess::kDates} {
    for (const auto& column : cells.plan->output) {
      ColumnStudy& study = columns_.emplace_back(ColumnStudy{.column = column});
      if (const Field* field = findField(typing.declared, column.name)) study.declared = field->type;
      const bool staysText = study.declared ? study.declared->is(TypeKind::kString)
                                            : typing.guess == TextTyping::Guess::kNothing;
      if (staysText || !column.type.is(TypeKind::kString)) continue;
      study.spellings = spellingsOf(dialect::columnRef(column), study.declared, rules_);
      study.candidates.resize(study.spellings.size());
      std::iota(study.candidates.begin(), study.candidates.end(), 0);
    }
  }

  dialect::PlanPtr convert() {
    survey(dialect::limit(cells_.plan, kRowsForFirstExamples), false);
    bool readWhole = false;
    while (survey(cells_.plan, true)) readWhole = true;
    if (!readWhole && cells_.unchecked) {
      TextSurvey check;
      check.ask("max($1)", {dialect::columnRef(columns_[0].column)});
      check.run(context_.engine, cells_.plan);
    }
    std::set<Convention> shown;
    for (const auto& study : columns_) {
      if (study.example && !study.candidates.empty() && !study.rival()) shown.insert(study.best().convention);
    }
    std::vector<dialect::NamedExpr> converted;
    for (const auto& study : columns_) {
      if (study.empty && cells_.nameless.contains(study.column.name)) continue;
      converted.push_back({study.column.name, valueOf(study, shown)});
    }
    if (!rules_.onlyDates) noticeNumbersLeftAsText();
    return dialect::project(cells_.plan, std::move(converted));
  }

 private:
  // False when there was nothing left to ask.
  bool survey(const dialect::PlanPtr& rows, bool allRows) {
    struct Question {
      ColumnStudy* study;
      std::optional<size_t> spelling;  // without one, any value is wanted
    };
    TextSurvey survey;
    std::vector<Question> questions;
    const ExprPtr never = dialect::literal(Value::ofBool(false), Type::of(TypeKind::kBoolean));
    for (auto& study : columns_) {
      if (study.spellings.empty() || study.empty) continue;
      const auto ask = [&](std::optional<size_t> spelling) {
        survey.askMisfit(dialect::columnRef(study.column),
                         spelling ? study.spellings[*spelling].fits : never);
        questions.push_back({&study, spelling});
      };
      if (study.example) {
        std::ranges::for_each(study.unproven(), ask);
      } else {
        ask(std::nullopt);
      }
    }
    if (questions.empty()) return false;

    const Value::Items answers = survey.run(context_.engine, rows);
    std::map<std::string, std::vector<Finding>> findingsByType;
    for (size_t i = 0; i < questions.size(); ++i) {
      const auto [study, spelling] = questions[i];
      if (!answers[i].isNull()) {
        if (spelling) study->ruleOut(*spelling, answers[i].asString());
        findingsByType[study->declared ? sqlTypeName(*study->declared) : ""].emplace_back(study, answers[i]);
      } else if (spelling) {
        study->proven.insert(*spelling);
      } else {
        study->empty = allRows;
      }
    }
    for (const auto& [type, findings] : findingsByType) ruleOut(findings);
    return true;
  }

  using Finding = std::pair<ColumnStudy*, Value>;

  // The columns have one declared type, or none, and so the same spellings.
  void ruleOut(const std::vector<Finding>& findings) {
    Rows examples{.columns = {{.name = "example", .type = Type::of(TypeKind::kString)}}};
    for (const auto& [study, value] : findings) examples.rows.push_back({value});
    const dialect::PlanPtr rows = dialect::values(examples);
    std::vector<dialect::NamedExpr> tests;
    for (const auto& spelling :
         spellingsOf(dialect::columnRef(rows->output[0]), findings[0].first->declared, rules_)) {
      tests.push_back({"fits", spelling.fits});
    }
    const auto fits = context_.engine.collect(dialect::project(rows, std::move(tests)));
    for (size_t row = 0; row < findings.size(); ++row) {
      ColumnStudy& study = *findings[row].first;
      const auto holds = [](const Value& answer) { return !answer.isNull() && answer.asBool(); };
      const std::string& found = findings[row].second.asString();
      study.misfits = study.example && std::ranges::any_of(fits[row], holds)
                          ? fmt::format("'{:.80}' and '{:.80}', which do not both", *study.example, found)
                          : fmt::format("'{:.80}', which does not", found);
      study.example = found;
      for (size_t i = 0; i < fits[row].size(); ++i) {
        if (!holds(fits[row][i])) study.ruleOut(i, found);
      }
    }
  }

  // Tells of the columns in which a few words, such as NA or Total, stand among numbers.
  void noticeNumbersLeftAsText() const {
    TextSurvey survey;
    std::vector<const ColumnStudy*> asked;
    for (const auto& study : columns_) {
      if (!study.example || !study.candidates.empty() || parseNumber<double>(trim(*study.example))) continue;
      survey.ask(
          "CASE WHEN count(TRY_CAST(replace($1, ',', '.') AS DOUBLE)) >= approx_count_distinct($1) / 2 THEN "
          "'' END",
          {dialect::columnRef(study.column)});
      asked.push_back(&study);
    }
    if (asked.empty()) return;
    const auto answers = survey.run(context_.engine, dialect::limit(cells_.plan, kRowsForFirstExamples));
    for (size_t i = 0; i < asked.size(); ++i) {
      if (answers[i].isNull()) continue;
      context_.notice(fmt::format(
          "The column {} stays text, since it holds '{:.80}'. If that means no value, pass it with --null; "
          "else --types gives a column its type.",
          sql::quoteIdentifier(asked[i]->column.name), asked[i]->example.value_or("")));
    }
  }

  // `shown` are the conventions that some column follows beyond doubt.
  ExprPtr valueOf(const ColumnStudy& study, const std::set<Convention>& shown) const {
    const std::string name = sql::quoteIdentifier(study.column.name);
    if (study.empty && study.declared) return dialect::literal({}, *study.declared);
    const auto refuse = [&](const std::string& misfits) {
      fail(ErrorCode::kBadValue,
           "The column {} holds {} fit the type {}. Mend the value, or say how to read it "
           "with --null, --decimal-separator, --date-format or --timestamp-format",
           name, misfits, sqlTypeName(study.declared.value_or(study.column.type)));
    };
    if (study.example && study.declared && study.candidates.empty()) refuse(study.misfits);
    if (!study.example || study.candidates.empty()) return dialect::columnRef(study.column);

    const Spelling& best = study.best();
    std::optional<size_t> chosen = study.candidates[0];
    if (const auto rival = study.rival(); rival && (best.value || study.spellings[*rival].value)) {
      const Spelling& other = study.spellings[*rival];
      const bool forBest = shown.contains(best.convention) || (best.plain && !cells_.semicolons);
      const bool forOther = shown.contains(other.convention);
      if (forOther) chosen = rival;
      if (forBest == forOther) chosen.reset();
    }
    if (chosen && study.spellings[*chosen].value) return study.spellings[*chosen].value;
    if (chosen && study.declared)
      refuse(fmt::format("'{:.80}', which does not", study.ruledOutBy.at(*chosen - 1)));
    fail(ErrorCode::kBadValue, "The column {0} holds values such as '{1}': {2}{3}", name, *study.example,
         best.advice,
         study.declared ? "" : fmt::format(", or keep it as text with --types '{} string'", name));
  }

  Context& context_;
  const TextCells& cells_;
  SpellingRules rules_;
  std::vector<ColumnStudy> columns_;
};

}  // namespace

dialect::PlanPtr convertTextColumns(Context& context, const TextCells& cells, const TextTyping& typing) {
  return TextStudy(context, cells, typing).convert();
}

}  // namespace sandur::lakehouse
