#include "formats/files/column_study.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "formats/files/number_spellings.h"
#include "sql/parser.h"

namespace sandur::files {

ColumnStudy::ColumnStudy(std::string name, std::optional<Type> declared, const SpellingRules& rules)
    : name_(std::move(name)),
      declared_(std::move(declared)),
      spellings_(std::make_shared<const std::vector<Spelling>>(spellingsOf(declared_, rules))),
      candidates_(spellings_->size()),
      integersFitAlike_(!declared_ && !rules.options.contains("dateformat") &&
                        !rules.options.contains("timestampformat")) {
  std::iota(candidates_.begin(), candidates_.end(), 0);
}

void ColumnStudy::see(const std::string& text) {
  constexpr size_t kShortInteger = 15;
  if (isSettled()) return;
  if (integersFitAlike_ && text.size() <= kShortInteger && !guessedInteger(text).isNull() &&
      std::exchange(sawInteger_, true))
    return;
  if (!example_) lastMisfit_ = text;
  if (!example_ || text.size() > example_->size()) example_ = text;
  std::erase_if(candidates_, [&](size_t index) {
    if (!spelling(index).read(text).isNull()) return false;
    ruledOutBy_[index] = lastMisfit_ = text;
    return true;
  });
}

void ColumnStudy::learn(const ColumnStudy& other) {
  if (!other.example_) return;
  if (!example_) lastMisfit_ = other.lastMisfit_;
  if (!example_ || other.example_->size() > example_->size()) example_ = other.example_;
  if (std::erase_if(candidates_, [&](size_t index) { return other.ruledOutBy_.contains(index); }) > 0)
    lastMisfit_ = other.lastMisfit_;
  ruledOutBy_.insert(other.ruledOutBy_.begin(), other.ruledOutBy_.end());
}

std::optional<size_t> ColumnStudy::rival() const {
  const Convention wanted = rivalOf(spelling(candidates_[0]).convention);
  const auto found = std::ranges::find(candidates_, wanted, [&](size_t i) { return spelling(i).convention; });
  return wanted == Convention::kNone || found == candidates_.end() ? std::nullopt : std::optional(*found);
}

Convention ColumnStudy::sureConvention() const {
  return isEmpty() || isSettled() || rival() ? Convention::kNone : spelling(candidates_[0]).convention;
}

void ColumnStudy::refuse(const std::string& misfit, const TextTyping& typing) const {
  std::string values = fmt::format("'{:.80}', which does not", misfit);
  for (const auto& [index, other] : ruledOutBy_) {
    if (!candidates_.empty() || spelling(index).read(misfit).isNull()) continue;
    values = fmt::format("'{:.80}' and '{:.80}', which do not both", other, misfit);
  }
  fail(ErrorCode::kBadValue, "The column {} holds {} fit the type {}. {}", sql::quoteIdentifier(name_),
       values, sqlTypeName(declared_.value_or(Type{})),
       typing.worded(
           "Mend the value, or say how to read it with --null, --decimal-separator, --date-format or "
           "--timestamp-format"));
}

std::optional<Spelling> ColumnStudy::choose(const std::set<Convention>& shown,
                                            const TextTyping& typing) const {
  if (isEmpty() && declared_) return Spelling{[](std::string_view) { return Value{}; }, declared_};
  if (isSettled() && declared_) refuse(lastMisfit_, typing);
  if (isEmpty() || isSettled()) return std::nullopt;

  const Spelling& best = spelling(candidates_[0]);
  std::optional<size_t> chosen = candidates_[0];
  if (const auto other = rival(); other && (best.type || spelling(*other).type)) {
    const bool forBest = shown.contains(best.convention) || (best.plain && !typing.semicolons);
    const bool forOther = shown.contains(spelling(*other).convention);
    if (forOther) chosen = other;
    if (forBest == forOther) chosen.reset();
  }
  if (chosen && spelling(*chosen).type) return spelling(*chosen);
  if (chosen && declared_) refuse(ruledOutBy_.at(*chosen - 1), typing);
  const std::string name = sql::quoteIdentifier(name_);
  fail(ErrorCode::kBadValue, "The column {} holds values such as '{}': {}{}", name, *example_,
       typing.worded(std::string(best.advice)),
       declared_ ? ""
                 : fmt::format("{} '{} string'", typing.worded(", or keep it as text with --types"), name));
}

}  // namespace sandur::files
