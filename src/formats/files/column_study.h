#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "formats/files/spellings.h"
#include "formats/files/text_typing.h"

namespace sandur::files {

// What is known of one column of text: the spellings that all of its values so far have fit.
class ColumnStudy {
 public:
  ColumnStudy(std::string name, std::optional<Type> declared, const SpellingRules& rules);

  void see(const std::string& text);
  // From a copy that has seen other values.
  void learn(const ColumnStudy& other);

  bool isEmpty() const { return !example_; }
  // No further value can change the outcome.
  bool isSettled() const { return example_ && candidates_.empty(); }
  // The value that ruled out a spelling last.
  const std::string& lastMisfit() const { return lastMisfit_; }
  // The one that the column follows beyond doubt, if any.
  Convention sureConvention() const;

  // Empty for a column that stays text. `shown` are the sure conventions of all columns.
  std::optional<Spelling> choose(const std::set<Convention>& shown, const TextTyping& typing) const;

 private:
  const Spelling& spelling(size_t index) const { return (*spellings_)[index]; }
  std::optional<size_t> rival() const;
  [[noreturn]] void refuse(const std::string& misfit, const TextTyping& typing) const;

  std::string name_;
  std::optional<Type> declared_;
  std::shared_ptr<const std::vector<Spelling>> spellings_;
  std::vector<size_t> candidates_;
  std::map<size_t, std::string> ruledOutBy_;  // for each spelling that is no candidate
  std::optional<std::string> example_;        // the longest value that was tried
  std::string lastMisfit_;
  bool integersFitAlike_;
  bool sawInteger_ = false;
};

}  // namespace sandur::files
