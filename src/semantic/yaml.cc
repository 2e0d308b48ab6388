#include "semantic/yaml.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "semantic/names.h"

namespace sandur::semantic {

class NodeBuilder {
 public:
  explicit NodeBuilder(const std::string& file) : file_(file) {}

  std::string placeOf(const YAML::Mark& mark) const {
    return fmt::format("{}, line {}", file_, std::max(mark.line, 0) + 1);
  }

  Node build(const YAML::Node& from, int depth) {
    // Aliases can make a small file endless.
    constexpr int kMaxDepth = 20;
    constexpr size_t kMaxBytes = size_t{64} << 20;
    Node node;
    node.place_ = placeOf(from.Mark());
    bytes_ += sizeof(Node) + from.Scalar().size();
    if (depth > kMaxDepth || bytes_ > kMaxBytes)
      node.fail("the model is too large or too deep", ErrorCode::kLimit);
    if (from.IsScalar()) {
      node.kind_ = Node::Kind::kText;
      node.text_ = from.Scalar();
    } else if (from.IsSequence()) {
      node.kind_ = Node::Kind::kList;
      for (const YAML::Node& item : from) node.children_.push_back(build(item, depth + 1));
    } else if (from.IsMap()) {
      node.kind_ = Node::Kind::kMap;
      std::set<std::string> keys;
      for (const auto& entry : from) {
        const Node key = build(entry.first, depth + 1);
        if (!keys.insert(key.text()).second) key.fail(fmt::format("the key '{}' is given twice", key.text()));
        Node& value = node.children_.emplace_back(build(entry.second, depth + 1));
        value.key_ = key.text();
        value.keyPlace_ = key.place_;
      }
    }
    return node;
  }

 private:
  const std::string& file_;
  size_t bytes_ = 0;
};

Node Node::parse(const std::string& text, const std::string& file) {
  NodeBuilder builder(file);
  try {
    std::vector<YAML::Node> documents = YAML::LoadAll(text);
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.empty())
      sandur::fail(ErrorCode::kSyntax, "{} is empty; `sandur model init` writes a model", file);
    if (documents.size() > 1) builder.build(documents[1], 0).fail("a second document begins; remove the ---");
    return builder.build(documents[0], 0);
  } catch (const YAML::Exception& error) {
    sandur::fail(ErrorCode::kSyntax,
                 "{}: this is not YAML ({}); check the quotes and the indentation, and look for tabs and "
                 "no-break spaces",
                 builder.placeOf(error.mark), error.msg);
  }
}

const std::string& Node::text(bool mayBeEmpty) const {
  if (!isText() || (text_.empty() && !mayBeEmpty)) {
    fail(fmt::format("{} must be a text; put it in quotes if it has a colon, a comma or brackets",
                     key_.empty() ? "this" : key_));
  }
  return text_;
}

int64_t Node::integer(int64_t lowest, int64_t highest) const {
  const auto number = parseNumber<int64_t>(text_);
  if (!number || *number < lowest || *number > highest) {
    fail(fmt::format("{} must be a whole number from {} to {}", key_, lowest, highest));
  }
  return *number;
}

size_t Node::choice(std::string_view what, const std::vector<std::string>& choices) const {
  const std::string& name = text();
  return blame([&] { return indexOfName(what, name, choices); });
}

std::vector<const Node*> Node::items() const {
  if (isText()) return {this};
  if (kind_ == Kind::kMap) fail(fmt::format("{} must be a list; begin each item with '- '", key_));
  std::vector<const Node*> all;
  for (const Node& child : children_) all.push_back(&child);
  return all;
}

void Node::requireMap() const {
  if (kind_ != Kind::kMap) fail("keys with values were expected here, as in 'name: orders'");
}

void Node::allowKeys(const std::vector<std::string>& keys) const {
  requireMap();
  for (const Node& child : children_) {
    if (std::ranges::find(keys, child.key_) != keys.end()) continue;
    Node key;
    key.place_ = child.keyPlace_;
    key.blame([&] { failUnknown("key", child.key_, keys); });
  }
}

const Node* Node::find(std::string_view key) const {
  requireMap();
  const auto found = std::ranges::find(children_, key, &Node::key_);
  return found == children_.end() || found->isNull() ? nullptr : &*found;
}

const Node& Node::at(std::string_view key) const {
  const Node* found = find(key);
  if (!found) fail(fmt::format("'{}' is missing", key));
  return *found;
}

std::string Node::textOr(std::string_view key, const std::string& fallback) const {
  const Node* found = find(key);
  return found && !found->text(true).empty() ? found->text() : fallback;
}

std::vector<const Node*> Node::itemsAt(std::string_view key) const {
  const Node* found = find(key);
  return found ? found->items() : std::vector<const Node*>{};
}

void Node::fail(std::string_view message, ErrorCode code) const { fail(Error(code, std::string(message))); }

void Node::fail(const Error& cause) const { failReworded(cause, "{}: {}", place_, cause.what()); }

std::string yamlText(const std::string& text) {
  // Other YAML readers would take these for numbers, dates or booleans.
  static const std::set<std::string> kWords = {"null", "true", "false", "yes", "no", "on", "off"};
  const bool misread = text.empty() || text[0] <= '@' || text.back() == ' ' || kWords.contains(toLower(text));
  YAML::Emitter out;
  out << YAML::Flow << YAML::BeginSeq;
  if (misread) out << YAML::DoubleQuoted;
  out << text << YAML::EndSeq;
  return {out.c_str() + 1, out.size() - 2};
}

}  // namespace sandur::semantic
