#include "base/error.h"
#include "base/strings.h"
#include "dialect/analyze/expressions.h"
#include "dialect/analyze/named_arguments.h"
#include "dialect/analyze/user_calls.h"
#include "dialect/functions/casts.h"
#include "dialect/functions/collation_rules.h"
#include "table/value_text.h"

namespace sandur::dialect {
namespace {

using Texts = std::vector<std::string>;

constexpr std::string_view kCastFunctions =
    "bigint binary boolean date decimal double float int smallint string time timestamp tinyint";

bool isAmong(std::string_view word, std::string_view words) {
  return fmt::format(" {} ", words).find(fmt::format(" {} ", word)) != std::string::npos;
}

// Spark shows these functions under another spelling.
std::string shownName(const std::string& function) {
  if (function == "random") return "rand";
  if (function == "array_agg") return "collect_list";
  if (function == "to_varchar") return "to_char";
  if (function == "current_database") return "current_schema";
  constexpr std::string_view kUpperCase =
      "acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh cot csc degrees dense_rank e exp expm1 "
      "floor hypot log "
      "log10 log1p log2 percent_rank pi power radians rank regexp regexp_like rlike sec signum sin sinh sqrt "
      "spark_partition_id tan tanh";
  return isAmong(function, kUpperCase) ? toUpper(function) : function;
}

// Adds the optional arguments that Spark shows even when they are left out.
void addDefaults(const std::string& function, Texts& args) {
  struct Defaults {
    std::string_view functions;
    size_t required;
    Texts values;
  };
  static const std::vector<Defaults> kDefaults = {
      {"substr substring", 2, {"2147483647"}},
      {"round bround", 1, {"0"}},
      {"split", 2, {"-1"}},
      {"locate position regexp_extract regexp_extract_all", 2, {"1"}},
      {"regexp_instr", 2, {"0"}},
      {"regexp_replace", 3, {"1"}},
      {"replace", 2, {""}},
      {"lpad rpad", 2, {" "}},
      {"lag lead", 1, {"1", "NULL"}},
      {"overlay", 3, {"-1"}},
      {"sort_array", 1, {"true"}},
      {"months_between", 2, {"true"}},
      {"str_to_map", 1, {",", ":"}},
      {"unix_timestamp", 0, {"current_timestamp()"}},
      {"sentences", 1, {"", ""}},
      {"mask", 1, {"X", "x", "n", "NULL"}},
      {"array_sort",
       1,
       {fmt::format("lambdafunction((IF((({0} IS NULL) AND ({0} IS NULL)), 0, (IF(({0} IS NULL), 1, "
                    "(IF(({0} IS NULL), -1, (IF(({0} < {0}), -1, (IF(({0} > {0}), 1, 0)))))))))), {0}, {0})",
                    "namedlambdavariable()")}},
      {"from_unixtime unix_timestamp to_unix_timestamp", 1, {"yyyy-MM-dd HH:mm:ss"}},
      {"percentile", 2, {"1"}},
      {"listagg string_agg", 1, {"NULL"}},
      {"percentile_approx approx_percentile", 2, {"10000"}},
      {"hll_sketch_agg theta_sketch_agg theta_union_agg", 1, {"12"}},
      {"theta_union", 2, {"12"}},
      {"hll_union", 2, {"false"}},
      {"hll_union_agg", 1, {"false"}},
      {"ntile", 0, {"1"}},
      {"approx_top_k", 1, {"5", "10000"}},
      {"approx_top_k_accumulate", 1, {"10000"}},
      {"approx_top_k_combine", 1, {"-1"}},
      {"approx_top_k_estimate", 1, {"5"}},
      {"make_interval try_make_interval", 0, {"0", "0", "0", "0", "0", "0", "0.000000"}},
      {"make_dt_interval", 0, {"0", "0", "0", "0.000000"}},
      {"make_ym_interval", 0, {"0", "0"}},
      {"current_time", 0, {"6"}},
      {"aggregate reduce", 3, {"lambdafunction(namedlambdavariable(), namedlambdavariable())"}},
  };
  for (const Defaults& entry : kDefaults) {
    if (!isAmong(function, entry.functions) || args.size() < entry.required) continue;
    while (args.size() < entry.required + entry.values.size())
      args.push_back(entry.values[args.size() - entry.required]);
  }
}

// The parser spells BETWEEN as two comparisons of one node.
bool isBetween(const sql::Expr& call) {
  return call.name[0] == "and" && call.position.line > 0 && call.args.size() == 2 &&
         call.args[0]->name == sql::Name{">="} && call.args[1]->name == sql::Name{"<="} &&
         !call.args[0]->args.empty() && call.args[1]->args.size() == 2 &&
         call.args[0]->args[0] == call.args[1]->args[0];
}

class NameWriter {
 public:
  NameWriter(const Notes& notes, const FunctionContext& context) : notes_(notes), context_(context) {}

  std::string text(const sql::Expr& expr) const {
    using enum sql::Expr::Kind;
    switch (expr.kind) {
      case kLiteral:
      case kTypedText: return constant(note(expr).resolved);
      case kName:
      case kStar: return note(expr).text;
      case kCall: return callAsWritten(expr) + clauses(expr);
      case kCast:
      case kTryCast:
        if (expr.type.isNested()) return text(*expr.args[0]);
        return fmt::format("{}({} AS {})", expr.kind == kCast ? "CAST" : "TRY_CAST", text(*expr.args[0]),
                           typeText(expr.type));
      case kCase: return caseText(argumentTexts("when", expr.args));
      case kField: return text(*expr.args[0]) + "." + expr.name[0];
      case kSubscript: return subscript(expr);
      case kAlias: return fmt::format("{} AS {}", text(*expr.args[0]), sql::formatName(expr.name));
      case kNamedArgument: return fmt::format("{} => {}", expr.name[0], text(*expr.args[0]));
      case kLambda:
        return fmt::format("lambdafunction({}, {})", text(*expr.args[0]),
                           join(Texts(expr.name.size(), "namedlambdavariable()"), ", "));
      case kScalarSubquery: return fmt::format("scalarsubquery({})", note(expr).text);
      case kExists: return fmt::format("exists({})", note(expr).text);
      default: break;
    }
    const std::string values = expr.args.size() == 1 ? text(*expr.args[0]) : namedStruct(expr, "'");
    return fmt::format("({} IN (listquery({})))", values, note(expr).text);
  }

 private:
  const Note& note(const sql::Expr& expr) const {
    static const Note kNone{literal({}, {})};
    const auto found = notes_.find(&expr);
    return found == notes_.end() ? kNone : found->second;
  }

  const Type& typeOf(const sql::Expr& expr) const {
    static const Type kVoid;
    return note(expr).resolved ? note(expr).resolved->type : kVoid;
  }

  Texts texts(const std::vector<sql::ExprPtr>& exprs) const {
    Texts result;
    for (const sql::ExprPtr& expr : exprs) result.push_back(text(*expr));
    return result;
  }

  // A literal shows the collation that it takes from the other arguments.
  Texts argumentTexts(std::string_view function, const std::vector<sql::ExprPtr>& args) const {
    Texts result = texts(args);
    std::vector<ExprPtr> values;
    for (const sql::ExprPtr& arg : args) values.push_back(note(*arg).resolved);
    if (function != "btrim" && function != "nullif") unifyArguments(function, values);
    for (size_t i = 0; i < args.size(); ++i) {
      if (args[i]->kind != sql::Expr::Kind::kLiteral || !args[i]->type.is(TypeKind::kString) || !values[i])
        continue;
      result[i] = function == "collate" && i == 1 ? literalText(values[i], context_) : constant(values[i]);
    }
    return result;
  }

  static std::string typeText(const Type& type) {
    if (type.is(TypeKind::kList)) return fmt::format("ARRAY<{}>", typeText(type.element()));
    if (type.is(TypeKind::kMap))
      return fmt::format("MAP<{}, {}>", typeText(type.key()), typeText(type.value()));
    if (!type.is(TypeKind::kStruct)) return toUpper(sqlTypeName(type));
    Texts fields;
    for (const Field& field : type.fields)
      fields.push_back(sql::quoteIdentifier(field.name) + ": " + typeText(field.type));
    return fmt::format("STRUCT<{}>", join(fields, ", "));
  }

  std::string constant(const ExprPtr& value) const {
    if (value->kind != Expr::Kind::kLiteral || value->value.isNull()) return "NULL";
    if (value->type.is(TypeKind::kBinary))
      return fmt::format("X'{}'", toUpper(formatHex(value->value.asString())));
    const std::string text = literalText(value, context_);
    if (value->type.isCollated()) return fmt::format("'{}' collate {}", text, value->type.collation);
    const bool typed = value->type.kind >= TypeKind::kDate && value->type.kind < TypeKind::kString;
    if (value->type.is(TypeKind::kCalendarInterval)) return fmt::format("INTERVAL '{}'", text);
    if (value->type.is(TypeKind::kTime)) return fmt::format("TIME '{}'", text);
    return typed ? fmt::format("{} '{}'", typeText(value->type), text) : text;
  }

  static std::string caseText(const Texts& args) {
    std::string result = "CASE";
    for (size_t i = 0; i + 1 < args.size(); i += 2)
      result += fmt::format(" WHEN {} THEN {}", args[i], args[i + 1]);
    return result + (args.size() % 2 == 1 ? " ELSE " + args.back() : "") + " END";
  }

  std::string subscript(const sql::Expr& expr) const {
    const Type& input = typeOf(*expr.args[0]);
    const Texts args = texts(expr.args);
    const bool isField = !input.is(TypeKind::kMap) && typeOf(*expr.args[1]).is(TypeKind::kString);
    return isField ? join(args, ".") : fmt::format("{}[{}]", args[0], args[1]);
  }

  std::string namedStruct(const sql::Expr& expr, std::string_view quote = "") const {
    Texts parts;
    for (const sql::ExprPtr& arg : expr.args) {
      const bool named = arg->kind == sql::Expr::Kind::kName || arg->kind == sql::Expr::Kind::kAlias;
      const std::string field = named ? arg->name.back() : fmt::format("col{}", parts.size() / 2 + 1);
      parts.push_back(fmt::format("{0}{1}{0}", quote, field));
      parts.push_back(text(*arg));
    }
    return fmt::format("named_struct({})", join(parts, ", "));
  }

  // Spark rewrites the sum and the difference of a date and days to functions.
  std::string dateArithmetic(const sql::Expr& expr, Texts args) const {
    const bool adds = expr.name[0] == "+";
    const Type& first = typeOf(*expr.args[0]);
    const Type& result = typeOf(expr);
    const size_t date =
        adds && (isInterval(first) || first.isIntegral() || first.is(TypeKind::kNull)) ? 1 : 0;
    const Type& other = typeOf(*expr.args[1 - date]);
    const std::string& days = args[1 - date];
    if (!result.is(TypeKind::kDate)) {
      if (isInterval(result) && (first.is(TypeKind::kTime) || typeOf(*expr.args[1]).is(TypeKind::kTime)))
        return join(args, " - ");
      const bool moves = isTimestamp(result) || result.is(TypeKind::kTime) || result.is(TypeKind::kString);
      return moves ? fmt::format("{} {} {}", args[date], expr.name[0], days) : "";
    }
    if (other.isIntegral())
      return fmt::format("{}({}, {})", adds ? "date_add" : "date_sub", args[date], days);
    if (!other.is(TypeKind::kDayTimeInterval)) return fmt::format("{} {} {}", args[date], expr.name[0], days);
    return fmt::format(fmt::runtime(adds ? "date_add({}, extractansiintervaldays({}))"
                                         : "date_add({}, (- extractansiintervaldays({})))"),
                       args[date], days);
  }

  std::string callAsWritten(const sql::Expr& expr) const {
    if (expr.syntax == sql::Expr::Syntax::kRow) return namedStruct(expr);
    if (expr.syntax == sql::Expr::Syntax::kBetween) {
      return fmt::format("between({}, {})", join(texts(expr.args[0]->args), ", "),
                         text(*expr.args[1]->args[1]));
    }
    if (!takesNamedArguments(expr) || userFunctionOf(expr, context_)) return call(expr);
    sql::Expr arranged = expr;
    arranged.args = positionalArguments(expr);
    return call(arranged);
  }

  std::string call(const sql::Expr& expr) const {
    const std::string& name = expr.name.back();
    Texts args = argumentTexts(name, expr.args);
    if (!note(expr).function.empty()) return fmt::format("{}({})", note(expr).function, join(args, ", "));
    if (const auto user = userFunctionOf(expr, context_))
      return fmt::format("{}({})", user->name, join(args, ", "));
    std::string first = args.empty() ? "" : args[0];
    if (args.size() == 2 && isAmong(name, "* /") && isInterval(typeOf(expr))) {
      if (!isInterval(typeOf(*expr.args[0]))) std::swap(args[0], args[1]);
      if (typeOf(expr).is(TypeKind::kCalendarInterval))
        return fmt::format("{}_interval({})", name == "*" ? "multiply" : "divide", join(args, ", "));
    }
    if (args.size() == 2 && isAmong(name, "+ -")) {
      if (std::string rewritten = dateArithmetic(expr, args); !rewritten.empty()) return rewritten;
    }
    if (isAmong(name, "+ - * / % div & | ^ << >> >>> = <=> < <= > >="))
      return "(" + join(args, " " + name + " ") + ")";
    if (isBetween(expr)) {
      return fmt::format("between({}, {})", join(texts(expr.args[0]->args), ", "),
                         text(*expr.args[1]->args[1]));
    }
    if (name == "assert_true" && args.size() == 1) args.push_back(fmt::format("'{}' is not true!", first));
    if (isAmong(name, "and or")) return "(" + join(args, " " + toUpper(name) + " ") + ")";
    // A DataFrame's expressions have no line, and there the minus is a function.
    if (name == "positive" || (name == "negative" && expr.position.line > 0))
      return fmt::format("({} {})", name == "negative" ? '-' : '+', first);
    if (isAmong(name, "isnull isnotnull"))
      return fmt::format("({} IS {}NULL)", first, name == "isnull" ? "" : "NOT ");
    if (name == "not") return fmt::format("(NOT {})", first);
    if (name == "~") return "~" + first;
    if (name == "if") return fmt::format("(IF({}))", join(args, ", "));
    if (name == "in") return fmt::format("({} IN ({}))", first, join({args.begin() + 1, args.end()}, ", "));
    if (name == "like") return fmt::format("{} LIKE {}", first, args.at(1));
    if (isAmong(name, "extract datepart")) return fmt::format("{}({} FROM {})", name, first, args.at(1));
    if (name == "try_to_time" || (name == "try_make_timestamp_ntz" && args.size() == 2))
      return fmt::format("{}({}({}))", name, name.substr(4), join(args, ", "));
    if (isAmong(name, "make_timestamp_ltz try_make_timestamp_ltz") && args.size() <= 3)
      return fmt::format("make_timestamp({})", join(args, ", "));
    if (isAmong(name, "to_char to_varchar") && isDatetime(typeOf(*expr.args[0])))
      return fmt::format("date_format({})", join(args, ", "));
    if (name == "convert_timezone" && args.size() == 2) args.insert(args.begin(), "current_timezone()");
    if (isAmong(name, "trim ltrim rtrim") && args.size() == 2) {
      return fmt::format("TRIM({} {} FROM {})",
                         name == "trim"    ? "BOTH"
                         : name == "ltrim" ? "LEADING"
                                           : "TRAILING",
                         first, args[1]);
    }
    if (isAmong(name, kCastFunctions)) return first;
    if (isAmong(name, "uuid shuffle")) args.resize(name == "shuffle" ? 1 : 0);  // without the seed
    if (isAmong(name, "first last first_value last_value any_value approx_count_distinct ilike")) {
      args.resize(name == "ilike" ? 2 : 1);
    }
    if (name == ":")
      return fmt::format("variant_get({}, {}){}", first, args[1],
                         args.size() > 2 ? " AS " + sql::quoteIdentifier(args[2]) : "");
    if (isAmong(name, "variant_get try_variant_get")) args.resize(2);
    if (isAmong(name, "from_xml to_xml schema_of_xml")) args.resize(1);
    if (name == "from_json" && typeOf(expr).is(TypeKind::kMap)) return "entries";
    if (isAmong(name, "from_json to_json schema_of_json from_csv to_csv schema_of_csv")) args.resize(1);
    if (isAmong(name, "window session_window")) return name;
    if (isAmong(name, "ceil floor") && args.size() == 2) return fmt::format("{}({})", name, join(args, ", "));
    if (name == "mode" && args.size() == 2) {
      return note(*expr.args[1]).resolved->value == Value::ofBool(true)
                 ? fmt::format("mode() WITHIN GROUP (ORDER BY {} DESC)", first)
                 : fmt::format("mode({})", first);
    }
    if (isAmong(name, "lpad rpad") && args.size() == 2 && typeOf(expr).is(TypeKind::kBinary))
      args.emplace_back("X'00'");
    if (name == "raise_error" && args.size() == 1)
      return fmt::format("raise_error(USER_RAISED_EXCEPTION, map(errorMessage, {}))", first);
    if (name == "log" && args.size() == 1) args.insert(args.begin(), "E()");
    addDefaults(name, args);
    return fmt::format("{}({}{})", shownName(name), expr.distinct ? "DISTINCT " : "", join(args, ", "));
  }

  // Once Spark has cast an offset to the type `key`, it no longer sees that it precedes.
  std::string bound(const sql::FrameBound& bound, const Type& key) const {
    static const Texts kWords = {"UNBOUNDED PRECEDING", "PRECEDING", "CURRENT ROW", "FOLLOWING",
                                 "UNBOUNDED FOLLOWING"};
    const std::string& word = kWords[static_cast<size_t>(bound.kind)];
    if (!bound.offset) return word;
    const ExprPtr& offset = note(*bound.offset).resolved;
    if (bound.kind == sql::FrameBound::Kind::kPreceding && key.isNumeric() && !sameShape(offset->type, key))
      return fmt::format("(- {}) FOLLOWING", constant(offset));
    return constant(offset) + " " + word;
  }

  std::string frame(const sql::Expr& call) const {
    const std::string& name = call.name[0];
    if (const auto& frame = call.window->frame) {
      const auto& order = call.window->orderBy;
      const Type key =
          frame->range && !order.empty() && call.position.line > 0 ? typeOf(*order[0].expr) : Type{};
      return fmt::format("{} BETWEEN {} AND {}", frame->range ? "RANGE" : "ROWS", bound(frame->start, key),
                         bound(frame->end, key));
    }
    if (isAmong(name, "lag lead")) {
      const std::string offset =
          (name == "lag" ? "-" : "") + (call.args.size() > 1 ? text(*call.args[1]) : "1");
      return fmt::format("ROWS BETWEEN {0} FOLLOWING AND {0} FOLLOWING", offset);
    }
    if (call.window->orderBy.empty()) return "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";
    const bool rows = isAmong(name, "row_number rank dense_rank percent_rank ntile");
    return fmt::format("{} BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW", rows ? "ROWS" : "RANGE");
  }

  // Spark shows the direction of mode() the wrong way round.
  std::string withinGroup(const sql::Expr& call) const {
    Texts keys;
    for (const sql::SortItem& item : call.withinGroup) {
      const bool descending = item.descending != (call.name[0] == "mode");
      keys.push_back(isAmong(call.name[0], "listagg string_agg")
                         ? fmt::format("{} {} NULLS {}", text(*item.expr), descending ? "DESC" : "ASC",
                                       item.nullsFirst ? "FIRST" : "LAST")
                         : text(*item.expr) + (descending ? " DESC" : ""));
    }
    return keys.empty() ? "" : fmt::format(" WITHIN GROUP (ORDER BY {})", join(keys, ", "));
  }

  std::string clauses(const sql::Expr& call) const {
    std::string result = withinGroup(call);
    if (call.filter) result += fmt::format(" FILTER (WHERE {})", text(*call.filter));
    if (!call.window) return result;
    result += call.ignoreNulls && call.name[0] == "nth_value" ? " ignore nulls OVER (" : " OVER (";
    if (!call.window->partitionBy.empty())
      result += "PARTITION BY " + join(texts(call.window->partitionBy), ", ") + " ";
    Texts order;
    for (const sql::SortItem& item : call.window->orderBy) {
      order.push_back(fmt::format("{} {} NULLS {}", text(*item.expr), item.descending ? "DESC" : "ASC",
                                  item.nullsFirst ? "FIRST" : "LAST"));
    }
    if (!order.empty()) result += "ORDER BY " + join(order, ", ") + " ";
    return result + frame(call) + ")";
  }

  const Notes& notes_;
  const FunctionContext& context_;
};

}  // namespace

std::string literalText(const ExprPtr& value, const FunctionContext& context) {
  const Value text =
      constantValue(context, castTo(withAnsi(context, false), value, Type::of(TypeKind::kString)))
          .value_or(Value{});
  return text.isNull() ? "null" : text.asString();
}

std::string displayText(const sql::Expr& expr, const Notes& notes, const FunctionContext& context) {
  return NameWriter(notes, context).text(expr);
}

std::string automaticName(const sql::Expr& expr, const Notes& notes, const FunctionContext& context) {
  using enum sql::Expr::Kind;
  std::string text = displayText(expr, notes, context);
  if (expr.kind == kName) return text.ends_with("()") ? text : expr.name.back();
  const sql::Expr* uncast = &expr;
  while (uncast->kind == kCast || uncast->kind == kTryCast) uncast = uncast->args[0].get();
  if (uncast->kind == kCall && uncast->name[0] == ":" && uncast->args.size() > 2)
    return uncast->args[2]->value.asString();
  // The cast of a column keeps the column's name.
  const bool isCast = expr.kind == kCast || expr.kind == kTryCast ||
                      (expr.kind == kCall && isAmong(expr.name[0], kCastFunctions));
  if (!isCast || expr.args[0]->kind != kName) return text;
  const std::string& column = expr.args[0]->name.back();
  return displayText(*expr.args[0], notes, context) == column ? column : text;
}

}  // namespace sandur::dialect
