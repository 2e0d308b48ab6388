#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sandur::dialect {

// A regular expression in Java's syntax, with the state of one search. Not for two threads at once.
class JavaRegex {
 public:
  // Throws kBadValue for bad syntax, and kUnsupported for what ICU would match in another way.
  explicit JavaRegex(std::string_view pattern);
  ~JavaRegex();

  // `text` must last for as long as the search does.
  void search(std::string_view text);
  // Goes to the next match. Throws kLimit when matching backtracks without end, and kUnsupported where Java
  // would match between the two halves of a character.
  bool next();
  // Part of the text searched; empty when the group took no part in the match. Throws for no such group.
  std::optional<std::string_view> group(int64_t index) const;

  // `replacement` refers to groups as $1 and ${name}.
  std::string replaceAll(std::string_view text, std::string_view replacement);
  // As Java's String.split, but keeping empty parts at the end.
  std::vector<std::string_view> split(std::string_view text, int64_t limit);

 private:
  bool find();
  void appendReplacement(std::string& out, std::string_view replacement) const;

  struct Matcher;
  std::unique_ptr<Matcher> matcher_;
  std::string_view text_;
  bool matchesNothing_ = false;  // the empty string, at any place
  bool insidePair_ = false;      // whether Java's next match would be
};

}  // namespace sandur::dialect
