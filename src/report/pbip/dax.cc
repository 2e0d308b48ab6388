#include "report/pbip/dax.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "table/value_text.h"

namespace sandur::report {
namespace {

using Kind = sql::Expr::Kind;

enum class Sort : uint8_t { kNull, kNumber, kText, kBoolean, kTime };

// DAX takes BLANK for zero where SQL's NULL spreads. So a term keeps the parts that may be BLANK, and `text`
// holds only where none of them is.
struct Term {
  std::string text;
  Sort sort = Sort::kNumber;
  std::set<std::string> blanks;
};

[[noreturn]] void refuse(std::string_view what) {
  fail(ErrorCode::kUnsupported, "{} has no translation", what);
}

Term nullable(const std::string& text, Sort sort = Sort::kNumber) { return {text, sort, {text}}; }

std::string anyBlank(const Term& term) {
  std::vector<std::string> tests;
  for (const std::string& part : term.blanks) tests.push_back("ISBLANK(" + part + ")");
  return tests.empty() ? "FALSE()" : join(tests, " || ");
}

std::string closed(const Term& term) {
  constexpr size_t kMaxBytes = 100'000;  // a guard repeats its parts, so nesting can double the text
  if (term.text.size() > kMaxBytes) refuse("an expression of this size");
  if (term.blanks.empty() || term.blanks == std::set{term.text}) return term.text;
  return fmt::format("IF({}, BLANK(), {})", anyBlank(term), term.text);
}

Term strict(std::string text, Sort sort, const Term& a, const Term& b = {}) {
  Term result{std::move(text), sort, a.blanks};
  result.blanks.insert(b.blanks.begin(), b.blanks.end());
  return result;
}

Sort sortOf(const Type& type) {
  if (!semantic::isPlain(type)) refuse("a value of type " + sqlTypeName(type));
  if (type.isNumeric()) return Sort::kNumber;
  if (type.is(TypeKind::kString)) return Sort::kText;
  return type.is(TypeKind::kBoolean) ? Sort::kBoolean : Sort::kTime;
}

Sort common(Sort a, Sort b) {
  if (a != b && a != Sort::kNull && b != Sort::kNull) refuse("an implicit cast");
  return a == Sort::kNull ? b : a;
}

Term literalOf(const sql::Expr& expr) {
  const Value& value = expr.value;
  if (value.isNull()) return nullable("BLANK()", Sort::kNull);
  const Sort sort = sortOf(expr.type);
  if (sort == Sort::kText && value.asString().find_first_of("\r\n") != std::string::npos)
    refuse("a line break");
  if (sort == Sort::kText) return {enclosed(value.asString(), '"'), sort};
  if (sort == Sort::kBoolean) return {value.asBool() ? "TRUE()" : "FALSE()", sort};
  if (sort == Sort::kTime) {
    const bool isDate = expr.kind == Kind::kTypedText && expr.type.is(TypeKind::kDate);
    const auto days = isDate ? parseDate(value.asString()) : std::nullopt;
    if (!days) refuse("a time that is not written DATE '2024-01-31'");
    return {"dt\"" + formatDate(*days) + "\"", sort};
  }
  if (expr.type.isIntegral()) return {std::to_string(value.asInt())};
  return {expr.type.isFloating() ? fmt::format("{}", value.asDouble())
                                 : formatDecimal(value.asDecimal(), expr.type.scale)};
}

class Translator {
 public:
  Translator(const semantic::Model& model, const semantic::Metric& metric) : model_(model), metric_(metric) {}

  std::string run() {
    const Term term = valueOf(*metric_.formula);
    // Power BI shows each group whose measure is not BLANK, and SQL only the groups that have rows.
    if (!term.blanks.empty() && !fillsBlanks_) return closed(term);
    const sql::Expr& first = *metric_.aggregates[0].call;
    std::string rows = "COUNTROWS(" + enclosed(metric_.aggregates[0].dataset, '\'') + ")";
    if (first.name[0] == "count" && term.text == "COALESCE(" + rows + ", 0)") return rows;
    std::set<std::string> tests;
    for (const auto& aggregate : metric_.aggregates)
      tests.insert("NOT ISEMPTY(" + enclosed(aggregate.dataset, '\'') + ")");
    return fmt::format("IF({}, {})", join({tests.begin(), tests.end()}, " || "), closed(term));
  }

 private:
  Term valueOf(const sql::Expr& expr) {
    switch (expr.kind) {
      case Kind::kLiteral:
      case Kind::kTypedText: return literalOf(expr);
      case Kind::kName: {
        const std::string column = daxColumn(expr.name[0], expr.name[1]);
        return nullable(expr.name[0] == rowsOf_ ? column : "RELATED(" + column + ")",
                        sortOf(model_.field({expr.name[0], expr.name[1]}).type));
      }
      case Kind::kParameter: return aggregateOf(metric_.aggregates[expr.value.asInt()]);
      case Kind::kCast:
        if (!expr.type.is(TypeKind::kDouble)) refuse("a cast to " + sqlTypeName(expr.type));
        return numberOf(*expr.args[0]);
      case Kind::kCase: return choiceOf(expr.args);
      case Kind::kCall: return callOf(expr);
      default: refuse("a part of a nested value");
    }
  }

  Term numberOf(const sql::Expr& expr) {
    Term term = valueOf(expr);
    if (term.sort != Sort::kNumber && term.sort != Sort::kNull) refuse("arithmetic on what is not a number");
    return term;
  }

  Term choiceOf(const std::vector<sql::ExprPtr>& args) {
    std::string text = "SWITCH(TRUE()";
    Sort sort = Sort::kNull;
    for (size_t i = 0; i < args.size(); ++i) {
      if (i + 1 < args.size()) text += ", " + is(true, *args[i++]);
      const Term value = valueOf(*args[i]);
      sort = common(sort, value.sort);
      text += ", " + closed(value);
    }
    fillsBlanks_ = fillsBlanks_ || rowsOf_.empty();
    return nullable(text + ")", sort);
  }

  Term comparisonOf(const std::string& test, const sql::Expr& left, const sql::Expr& right) {
    const Term a = valueOf(left);
    const Term b = valueOf(right);
    if (common(a.sort, b.sort) != Sort::kText)
      return strict(fmt::format("({} {} {})", a.text, test, b.text), Sort::kBoolean, a, b);
    if (test != "=") refuse("the order of texts");
    return strict(fmt::format("EXACT({}, {})", a.text, b.text), Sort::kBoolean, a, b);
  }

  Term callOf(const sql::Expr& call) {
    const std::string& name = call.name[0];
    const auto& args = call.args;
    if (name == "+" || name == "-" || name == "*" || name == "/") {
      const Term a = numberOf(*args[0]);
      const Term b = numberOf(*args[1]);
      // DIVIDE gives BLANK for a BLANK on either side, and for a division by zero.
      if (name == "/") return nullable(fmt::format("DIVIDE({}, {})", closed(a), closed(b)));
      return strict(fmt::format("({} {} {})", a.text, name, b.text), Sort::kNumber, a, b);
    }
    if (name == "positive") return numberOf(*args[0]);
    if (name == "negative" || name == "abs" || name == "round") {
      const Term a = numberOf(*args[0]);
      if (name != "round")
        return strict((name == "abs" ? "ABS(" : "(-1 * ") + a.text + ")", Sort::kNumber, a);
      const Term digits = args.size() == 2 ? numberOf(*args[1]) : Term{"0"};
      return strict(fmt::format("ROUND({}, {})", a.text, digits.text), Sort::kNumber, a, digits);
    }
    if (name == "=" || name == "<" || name == "<=" || name == ">" || name == ">=")
      return comparisonOf(name, *args[0], *args[1]);
    if (name == "isnull" || name == "isnotnull") {
      return {(name == "isnull" ? "(" : "NOT(") + anyBlank(valueOf(*args[0])) + ")", Sort::kBoolean};
    }
    if (name == "if") return choiceOf(args);
    if (name == "nullif") return choiceOf({sql::makeCall("=", args), sql::makeLiteral({}, {}), args[0]});
    if (name == "coalesce" || name == "nvl" || name == "ifnull") {
      std::vector<std::string> parts;
      Sort sort = Sort::kNull;
      for (const sql::ExprPtr& arg : args) {
        const Term value = valueOf(*arg);
        sort = common(sort, value.sort);
        parts.push_back(closed(value));
      }
      fillsBlanks_ = fillsBlanks_ || rowsOf_.empty();
      return nullable(parts.size() == 1 ? parts[0] : "COALESCE(" + join(parts, ", ") + ")", sort);
    }
    refuse(name + "()");
  }

  // A test that the condition is true, or that it is false. For NULL it is neither.
  std::string is(bool wanted, const sql::Expr& condition) {
    const std::string name = condition.kind == Kind::kCall ? condition.name[0] : "";
    const auto& args = condition.args;
    if (name == "not") return is(!wanted, *args[0]);
    if (name == "and" || name == "or" || name == "in") {
      std::vector<std::string> parts;
      for (size_t i = name == "in" ? 1 : 0; i < args.size(); ++i) {
        parts.push_back(is(wanted, *(name == "in" ? sql::makeCall("=", {args[0], args[i]}) : args[i])));
      }
      return "(" + join(parts, (name == "and") == wanted ? " && " : " || ") + ")";
    }
    const Term term = valueOf(condition);
    std::string test = wanted ? term.text : "NOT(" + term.text + ")";
    return term.blanks.empty() ? test : fmt::format("(NOT({}) && {})", anyBlank(term), test);
  }

  Term aggregateOf(const semantic::Aggregate& aggregate) {
    rowsOf_ = aggregate.dataset;
    Term term = overRows(*aggregate.call);
    rowsOf_.clear();
    return term;
  }

  Term overRows(const sql::Expr& call) {
    static const std::map<std::string, std::string> kFunctions = {{"sum", "SUM"},      {"avg", "AVERAGE"},
                                                                  {"mean", "AVERAGE"}, {"min", "MIN"},
                                                                  {"max", "MAX"},      {"median", "MEDIAN"}};
    const std::string& name = call.name[0];
    const bool counts = name == "count" || name == "count_if";
    if (!counts && !kFunctions.contains(name)) refuse(name + "()");
    if (call.args.size() != 1) refuse(name + "() of several values");
    const sql::Expr& argument = *call.args[0];
    const bool isOwnColumn = argument.kind == Kind::kName && argument.name[0] == rowsOf_ && !call.filter;
    if (call.distinct && !(name == "count" && isOwnColumn))
      refuse("DISTINCT, but in count() of one of the dataset's own fields,");

    std::vector<std::string> tests;
    if (call.filter) tests.push_back(is(true, *call.filter));
    Term value;
    if (name == "count_if") {
      tests.push_back(is(true, argument));
    } else {
      value = counts ? valueOf(argument) : numberOf(argument);
      if (!value.blanks.empty()) tests.push_back("NOT(" + anyBlank(value) + ")");
    }
    const std::string table = enclosed(rowsOf_, '\'');
    const std::string rows =
        tests.empty() ? table : fmt::format("FILTER({}, {})", table, join(tests, " && "));
    if (counts) {
      fillsBlanks_ = true;
      return {"COALESCE(" + (call.distinct ? "DISTINCTCOUNTNOBLANK(" + value.text : "COUNTROWS(" + rows) +
              "), 0)"};
    }
    const std::string& function = kFunctions.at(name);
    return nullable(isOwnColumn ? function + "(" + value.text + ")"
                                : fmt::format("{}X({}, {})", function, rows, value.text));
  }

  const semantic::Model& model_;
  const semantic::Metric& metric_;
  std::string rowsOf_;        // the dataset, inside an aggregate
  bool fillsBlanks_ = false;  // the formula may give a number where there are no rows
};

}  // namespace

std::string enclosed(std::string_view text, char mark) {
  std::string result(1, mark);
  for (const char c : text) result.append(c == mark ? 2 : 1, c);
  return result + mark;
}

std::string daxColumn(std::string_view table, std::string_view column) {
  return enclosed(table, '\'') + "[" + enclosed(column, ']').substr(1);
}

std::string metricToDax(const semantic::Model& model, const semantic::Metric& metric) {
  return Translator(model, metric).run();
}

std::string grainToDax(const semantic::Dimension& dimension) {
  using semantic::Grain;
  std::string_view start = "DATE(YEAR(moment), MONTH(moment), DAY(moment))";
  if (dimension.grain == Grain::kWeek)
    start = "DATE(YEAR(moment), MONTH(moment), DAY(moment)) - WEEKDAY(moment, 3)";
  if (dimension.grain == Grain::kMonth) start = "DATE(YEAR(moment), MONTH(moment), 1)";
  if (dimension.grain == Grain::kQuarter) start = "DATE(YEAR(moment), QUARTER(moment) * 3 - 2, 1)";
  if (dimension.grain == Grain::kYear) start = "DATE(YEAR(moment), 1, 1)";
  return fmt::format("VAR moment = {} RETURN IF(NOT ISBLANK(moment), {})",
                     daxColumn(dimension.dataset, dimension.field), start);
}

}  // namespace sandur::report
