#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sandur/error.h"

namespace sandur::semantic {

// A part of a YAML file. Its accessors throw, with the file and line, when it has another shape.
class Node {
 public:
  static Node parse(const std::string& text, const std::string& file);

  bool isNull() const { return kind_ == Kind::kNull; }
  bool isText() const { return kind_ == Kind::kText; }
  // Never empty, unless that is allowed.
  const std::string& text(bool mayBeEmpty = false) const;
  int64_t integer(int64_t lowest, int64_t highest) const;
  // The place of the text among the choices.
  size_t choice(std::string_view what, const std::vector<std::string>& choices) const;
  // The items of a list. A lone text counts as a list of one.
  std::vector<const Node*> items() const;

  // Requires a mapping with no other keys than these.
  void allowKeys(const std::vector<std::string>& keys) const;
  // Null for a key that is missing or has no value.
  const Node* find(std::string_view key) const;
  const Node& at(std::string_view key) const;
  std::string textOr(std::string_view key, const std::string& fallback) const;
  std::vector<const Node*> itemsAt(std::string_view key) const;

  [[noreturn]] void fail(std::string_view message, ErrorCode code = ErrorCode::kAnalysis) const;
  [[noreturn]] void fail(const Error& cause) const;

  // Gives this node's line to the errors of `work`, which must not use the accessors above.
  template <typename Work>
  decltype(auto) blame(const Work& work) const {
    try {
      return work();
    } catch (const Error& error) {
      fail(error);
    }
  }

 private:
  friend class NodeBuilder;
  enum class Kind : uint8_t { kNull, kText, kList, kMap };

  void requireMap() const;

  Kind kind_ = Kind::kNull;
  std::string place_;  // "FILE, line N"
  std::string key_;    // in the mapping that holds it
  std::string keyPlace_;
  std::string text_;
  std::vector<Node> children_;
};

// The text as a YAML scalar that may stand anywhere, in quotes if it needs them.
std::string yamlText(const std::string& text);

}  // namespace sandur::semantic
