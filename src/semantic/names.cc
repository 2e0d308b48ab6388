#include "semantic/names.h"

#include <algorithm>

#include "base/edit_distance.h"
#include "base/error.h"

namespace sandur::semantic {
namespace {

bool isLower(char c) { return c >= 'a' && c <= 'z'; }
bool isUpper(char c) { return c >= 'A' && c <= 'Z'; }

}  // namespace

void failUnknown(std::string_view what, std::string_view name, const std::vector<std::string>& valid) {
  const auto nearest = std::ranges::min_element(
      valid, {}, [&](const std::string& candidate) { return editDistance(name, candidate); });
  if (nearest == valid.end()) fail(ErrorCode::kAnalysis, "there is no {} '{}'", what, name);
  fail(ErrorCode::kAnalysis, "there is no {} '{}'; the nearest is '{}'", what, name, *nearest);
}

size_t indexOfName(std::string_view what, std::string_view name, const std::vector<std::string>& valid) {
  for (size_t i = 0; i < valid.size(); ++i) {
    if (equalsIgnoreCase(valid[i], name)) return i;
  }
  failUnknown(what, name, valid);
}

std::string wordsOf(std::string_view name) {
  std::string words;
  for (const char c : name) {
    if (isUpper(c) && !words.empty() && isLower(words.back())) words += ' ';
    words += c == '_' ? ' ' : c;
  }
  return trim(words).empty() ? std::string(name) : toLower(trim(words));
}

std::string labelOf(std::string_view name) {
  // A name with spaces was written for people already.
  if (name.find(' ') != std::string_view::npos) return std::string(name);
  const std::string words = wordsOf(name);
  return words.empty() ? words : toUpper(words.substr(0, 1)) + words.substr(1);
}

std::string singularOf(std::string word) {
  if (word.ends_with("ies")) return word.substr(0, word.size() - 3) + "y";
  if (word.ends_with("sses") || word.ends_with("xes") || word.ends_with("ches")) {
    return word.substr(0, word.size() - 2);
  }
  if (word.size() > 1 && word.ends_with('s') && !word.ends_with("ss") && !word.ends_with("us"))
    word.pop_back();
  return word;
}

}  // namespace sandur::semantic
