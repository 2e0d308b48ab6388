// BEGIN ... END, and what stands in it.
#include <algorithm>
#include <map>
#include <set>

#include "base/error_classes.h"
#include "sql/grammar.h"

namespace sandur::sql {
namespace {

using StepKind = ScriptStep::Kind;

class ScriptReader {
 public:
  explicit ScriptReader(Cursor& in) : in_(in) {}

  ScriptStep block(std::string label) {
    ScriptStep block{.kind = StepKind::kBlock, .position = in_.position(), .label = std::move(label)};
    in_.expect("BEGIN");
    if (in_.at("ATOMIC")) in_.refuse("BEGIN ATOMIC", "each statement commits by itself");
    in_.accept("NOT ATOMIC");
    const auto conditionsAround = conditions_;
    for (std::set<std::string> handled; !in_.at("END"); endStep()) {
      const bool declared = std::ranges::all_of(block.body, isDeclaration);
      if (atHandler()) {
        if (!declared) failMisplacedHandler();
        block.clauses.push_back(handler(handled));
      } else if (in_.at("DECLARE") && (!declared || !block.clauses.empty())) {
        failMisplacedDeclaration("INVALID_VARIABLE_DECLARATION.ONLY_AT_BEGINNING"_class);
      } else if (atCondition()) {
        condition();
      } else {
        block.body.push_back(step());
      }
    }
    in_.take();
    conditions_ = conditionsAround;
    return block;
  }

 private:
  // What a label around the present step stands for.
  enum class Labelled : uint8_t { kBlock, kLoop, kRow };

  static bool isDeclaration(const ScriptStep& step) {
    return step.kind == StepKind::kStatement &&
           std::holds_alternative<DeclareVariable>(step.part.statement->node);
  }

  bool atHandler() const { return in_.atAny({"DECLARE EXIT HANDLER", "DECLARE CONTINUE HANDLER"}); }
  bool atCondition() const {
    return in_.at("DECLARE") && in_.at("CONDITION", 2) && (in_.atEnd(3) || in_.at("FOR", 3));
  }

  [[noreturn]] void failMisplacedHandler() const {
    failAt("INVALID_HANDLER_DECLARATION.WRONG_PLACE_OF_DECLARATION"_class, in_.position(),
           "A handler stands after the variables of a BEGIN, and before its statements");
  }

  [[noreturn]] void failMisplacedDeclaration(ErrorClass ofVariable) const {
    failAt(atCondition() ? "INVALID_ERROR_CONDITION_DECLARATION.NOT_AT_START_OF_COMPOUND_STATEMENT"_class
                         : ofVariable,
           in_.position(), "Variables and conditions are declared directly after a BEGIN");
  }

  void endStep() {
    if (!in_.accept(";")) in_.expected("';', which ends each statement of a block, the last too");
  }

  template <typename Read>
  ScriptPart part(const Read& read, bool isExpression = false) {
    const Token& first = in_.peek();
    ScriptPart part{std::make_shared<const Statement>(Statement{read(), first.position})};
    if (std::ranges::any_of(&first, &in_.peek(), &Token::isPending))
      part.text = isExpression ? fmt::format("SELECT ({})", in_.textSince(first)) : in_.textSince(first);
    return part;
  }

  ScriptPart expression() {
    return part([&] { return selectOf({readExpression(in_)}); }, true);
  }

  ScriptPart statement() {
    if (in_.atEnd() && !in_.at(";")) in_.expected("END");
    if (in_.at("RESET")) in_.expected("a statement of a script; write EXECUTE IMMEDIATE 'RESET ...'");
    const bool hasKeyword =
        in_.atAny({"SET VAR", "SET VARIABLE", "SET CATALOG", "SET TIME"}) && !in_.atAny({"=", "."}, 2);
    if (hasKeyword || !in_.accept("SET")) return part([&] { return readStatement(in_).node; });
    ScriptPart set = part([&] { return readSetVariable(in_); });
    if (!set.text.empty()) set.text.insert(0, "SET VAR ");
    return set;
  }

  // One or more, up to the word that goes on with what holds them.
  std::vector<ScriptStep> steps() {
    std::vector<ScriptStep> steps;
    do {
      if (atHandler()) failMisplacedHandler();
      if (in_.at("DECLARE"))
        failMisplacedDeclaration("INVALID_VARIABLE_DECLARATION.NOT_ALLOWED_IN_SCOPE"_class);
      steps.push_back(step());
      endStep();
    } while (!in_.atAny({"END", "ELSE", "ELSEIF", "WHEN", "UNTIL"}));
    return steps;
  }

  ScriptStep step() {
    const Cursor::Level level(in_);
    const bool hasLabel = in_.peek().isIdentifier() && in_.at(":", 1) &&
                          in_.atAny({"BEGIN", "WHILE", "REPEAT", "LOOP", "FOR"}, 2);
    if (hasLabel || in_.atAny({"BEGIN", "WHILE", "REPEAT", "LOOP", "FOR"})) return labelled(hasLabel);
    if (in_.atAny({"IF", "CASE"})) return choice();
    if (in_.atAny({"LEAVE", "ITERATE"})) return jump();
    return {.position = in_.position(), .part = statement()};
  }

  std::string enterLabel(Labelled kind) {
    const Position position = in_.position();
    std::string label = toLower(in_.identifier("a label"));
    if (label == "builtin" || label == "session" || label.starts_with("sys")) {
      failAt(
          "LABEL_OR_FOR_VARIABLE_NAME_FORBIDDEN"_class, position,
          fmt::format("{} cannot be a label: builtin, session and all that begin with sys are taken", label));
    }
    if (!labels_.emplace(label, kind).second) {
      failAt("LABEL_OR_FOR_VARIABLE_ALREADY_EXISTS"_class, position,
             fmt::format("{} already names a statement or a row around this one", label));
    }
    return label;
  }

  ScriptStep labelled(bool hasLabel) {
    const std::string label =
        hasLabel ? enterLabel(in_.at("BEGIN", 2) ? Labelled::kBlock : Labelled::kLoop) : "";
    if (hasLabel) in_.expect(":");
    ScriptStep step = in_.at("BEGIN") ? block(label) : loop(label);
    labels_.erase(label);
    if (!in_.peek().isIdentifier() || !in_.atEnd(1) || in_.at("END")) return step;
    const Position position = in_.position();
    if (const std::string closing = toLower(in_.identifier()); closing != label) {
      failAt(hasLabel ? "LABELS_MISMATCH"_class : "END_LABEL_WITHOUT_BEGIN_LABEL"_class, position,
             fmt::format("This END has the label {}, but its statement began with {}", closing,
                         hasLabel ? label : "none"));
    }
    return step;
  }

  ScriptStep loop(const std::string& label) {
    ScriptStep loop{.kind = StepKind::kLoop, .position = in_.position(), .label = label};
    const std::string word = toUpper(in_.take().text);
    if (word == "WHILE") {
      loop.kind = StepKind::kWhile;
      loop.part = expression();
      in_.expect("DO");
    } else if (word == "FOR") {
      loop.kind = StepKind::kFor;
      if (in_.at("AS", 1)) {
        loop.rowName = enterLabel(Labelled::kRow);
        in_.take();
      }
      in_.endAt("DO");
      loop.part = part([&] { return readQuery(in_); });
      in_.expect("DO");
    }
    loop.body = steps();
    labels_.erase(loop.rowName);
    if (word == "REPEAT") {
      loop.kind = StepKind::kRepeat;
      in_.expect("UNTIL");
      loop.part = expression();
    }
    in_.expect("END " + word);
    return loop;
  }

  ScriptStep choice() {
    ScriptStep choice{.kind = StepKind::kChoice, .position = in_.position()};
    const bool isCase = in_.take().is("CASE");
    if (isCase && !in_.at("WHEN")) choice.part = expression();
    if (isCase) in_.expect("WHEN");
    do {
      ScriptStep branch{.kind = StepKind::kBranch, .position = in_.position(), .part = expression()};
      in_.expect("THEN");
      branch.body = steps();
      choice.clauses.push_back(std::move(branch));
    } while (in_.accept(isCase ? "WHEN" : "ELSEIF"));
    if (in_.accept("ELSE")) choice.body = steps();
    in_.expect(isCase ? "END CASE" : "END IF");
    return choice;
  }

  ScriptStep jump() {
    const Position position = in_.position();
    const bool leaves = in_.take().is("LEAVE");
    const std::string label = toLower(in_.identifier("a label"));
    const auto found = labels_.find(label);
    if (found == labels_.end() || found->second == Labelled::kRow) {
      failAt("INVALID_LABEL_USAGE.DOES_NOT_EXIST"_class, position,
             fmt::format("No statement around this one has the label {}", label));
    }
    if (!leaves && found->second == Labelled::kBlock) {
      failAt("INVALID_LABEL_USAGE.ITERATE_IN_COMPOUND"_class, position,
             fmt::format("ITERATE needs the label of a loop, and {} is that of a BEGIN", label));
    }
    return {.kind = leaves ? StepKind::kLeave : StepKind::kIterate, .position = position, .label = label};
  }

  // What follows SQLSTATE. The classes 00 and 01 are no errors, and XX is an internal one.
  std::string sqlState() {
    in_.accept("VALUE");
    const Position position = in_.position();
    const std::string state = toUpper(readString(in_));
    const auto fits = [](char c) { return isAsciiLetter(c) || isAsciiDigit(c); };
    if (state.size() != 5 || !std::ranges::all_of(state, fits) || state.starts_with("00") ||
        state.starts_with("01") || state.starts_with("XX")) {
      failAt("INVALID_SQLSTATE"_class, position,
             "A SQLSTATE has five letters or digits, and does not begin with 00, 01 or XX");
    }
    return "SQLSTATE " + state;
  }

  void condition() {
    in_.expect("DECLARE");
    const Position position = in_.position();
    const std::string name = toUpper(in_.identifier());
    if (!std::ranges::all_of(name, isWordCharacter)) {
      failAt("INVALID_ERROR_CONDITION_DECLARATION.SPECIAL_CHARACTER_FOUND"_class, position,
             "A condition's name has only letters, digits and _");
    }
    in_.expect("CONDITION");
    if (!conditions_.emplace(name, in_.accept("FOR SQLSTATE") ? sqlState() : "SQLSTATE 45000").second)
      failAt("DUPLICATE_CONDITION_IN_SCOPE"_class, position, "The condition " + name + " is declared twice");
  }

  std::string handledCondition() {
    if (in_.accept("SQLSTATE")) return sqlState();
    if (in_.accept("NOT FOUND")) return "NOT FOUND";
    const Position position = in_.position();
    std::string name = toUpper(join(in_.name("an error's class, SQLSTATE or SQLEXCEPTION"), "."));
    if (name != "SQLEXCEPTION" && !conditions_.contains(name) && factsOfErrorClass(name).name.empty()) {
      failAt("INVALID_HANDLER_DECLARATION.CONDITION_NOT_FOUND"_class, position,
             fmt::format("{} is neither a declared condition nor the class of an error of Sandur's", name));
    }
    return name;
  }

  // `handled` are the conditions of the block's earlier handlers.
  ScriptStep handler(std::set<std::string>& handled) {
    ScriptStep handler{.kind = StepKind::kHandler, .position = in_.position()};
    if (!in_.accept("DECLARE EXIT HANDLER")) {
      failAt(
          "UNSUPPORTED_FEATURE.CONTINUE_EXCEPTION_HANDLER"_class, handler.position,
          "As in Spark, there are no CONTINUE handlers; put the statement and an EXIT handler in a BEGIN of "
          "their own");
    }
    in_.expect("FOR");
    const std::vector<std::string> written = in_.list([&](Cursor&) { return handledCondition(); });
    const auto isGeneral = [](const std::string& name) {
      return name == "SQLEXCEPTION" || name == "NOT FOUND";
    };
    for (const std::string& name : written) {
      if (isGeneral(name) != isGeneral(written[0])) {
        failAt("INVALID_HANDLER_DECLARATION.INVALID_CONDITION_COMBINATION"_class, handler.position,
               "SQLEXCEPTION and NOT FOUND do not go with other conditions in one handler");
      }
      if (!handled.insert(name).second) {
        failAt(name.starts_with("SQLSTATE ") ? "DUPLICATE_EXCEPTION_HANDLER.SQLSTATE"_class
                                             : "DUPLICATE_EXCEPTION_HANDLER.CONDITION"_class,
               handler.position, fmt::format("The block handles {} twice", name));
      }
      handler.conditions.push_back(name);
      if (conditions_.contains(name)) handler.conditions.push_back(conditions_.at(name));
    }
    if (in_.at("DECLARE"))
      failMisplacedDeclaration("INVALID_VARIABLE_DECLARATION.NOT_ALLOWED_IN_SCOPE"_class);
    handler.body.push_back(step());
    return handler;
  }

  Cursor& in_;
  std::map<std::string, Labelled> labels_;
  std::map<std::string, std::string> conditions_;  // the SQLSTATE of each
};

}  // namespace

Statement readScript(Cursor& in) {
  const Position position = in.position();
  return {Script{ScriptReader(in).block("")}, position};
}

}  // namespace sandur::sql
