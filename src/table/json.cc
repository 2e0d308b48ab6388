#include "table/json.h"

#include <simdjson.h>

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "base/json_string.h"
#include "base/utf8.h"

namespace sandur {
namespace {

using Element = simdjson::dom::element;

simdjson::simdjson_result<Element> parseInThreadBuffer(std::string_view text) {
  thread_local simdjson::dom::parser parser(JsonLine::kMaxBytes);
  if (parser.max_depth() != JsonLine::kMaxDepth || parser.capacity() == 0) {
    parser.number_as_string(true);
    if (const auto error = parser.allocate(size_t{64} << 10, JsonLine::kMaxDepth)) return error;
  }
  if (text.size() > JsonLine::kMaxBytes) return simdjson::CAPACITY;
  if (text.empty()) return simdjson::EMPTY;
  return parser.parse(text.data(), text.size());
}

}  // namespace

template <typename T>
std::optional<T> JsonValue::get() const {
  T value{};
  if (handle_[0] == 0 || std::bit_cast<Element>(handle_).get(value) != simdjson::SUCCESS) return std::nullopt;
  return value;
}

template <typename T>
T JsonValue::require(std::string_view what) const {
  const std::optional<T> value = get<T>();
  if (!value) failExpecting(what);
  return *value;
}

bool JsonValue::isNull() const { return handle_[0] == 0 || std::bit_cast<Element>(handle_).is_null(); }
bool JsonValue::isString() const { return tryString().has_value(); }
bool JsonValue::isObject() const { return get<simdjson::dom::object>().has_value(); }
bool JsonValue::isArray() const { return get<simdjson::dom::array>().has_value(); }

bool JsonValue::asBool() const { return require<bool>("true or false"); }
int64_t JsonValue::asLong() const {
  return require<int64_t>(source_.empty() ? "a 64-bit integer" : "an integer");
}
double JsonValue::asDouble() const { return require<double>("a number"); }
std::string_view JsonValue::asString() const { return require<std::string_view>("a string"); }

int JsonValue::asInt() const {
  const int64_t value = asLong();
  if (value != static_cast<int>(value)) failExpecting("a 32-bit integer");
  return static_cast<int>(value);
}

std::optional<bool> JsonValue::tryBool() const { return get<bool>(); }
std::optional<int64_t> JsonValue::tryLong() const { return get<int64_t>(); }
std::optional<std::string_view> JsonValue::tryString() const { return get<std::string_view>(); }

std::string JsonValue::text() const {
  return isNull() ? "null" : simdjson::minify(std::bit_cast<Element>(handle_));
}

std::string JsonValue::content() const {
  if (const auto string = tryString()) return std::string(*string);
  return isNull() ? "" : text();
}

std::vector<JsonValue> JsonValue::items() const {
  std::vector<JsonValue> result;
  for (const Element item : require<simdjson::dom::array>("a list")) {
    result.push_back({std::bit_cast<Handle>(item), key_, source_});
  }
  return result;
}

void JsonValue::forEachMember(const VisitMember& visit) const {
  for (const auto& [key, value] : require<simdjson::dom::object>("an object")) {
    visit(key, {std::bit_cast<Handle>(value), key, source_});
  }
}

JsonValue JsonValue::operator[](std::string_view key) const {
  if (!isNull() && !isObject()) failExpecting("an object");
  return peek(key);
}

JsonValue JsonValue::peek(std::string_view key) const {
  Element member;
  const auto object = get<simdjson::dom::object>();
  const bool found = object && object->at_key(key).get(member) == simdjson::SUCCESS;
  return {found ? std::bit_cast<Handle>(member) : Handle{}, key, source_};
}

void JsonValue::pick(std::span<const std::string_view> keys, std::span<JsonValue> found,
                     const VisitMember& other) const {
  for (size_t i = 0; i < keys.size(); ++i) found[i] = {Handle{}, keys[i], source_};
  if (isNull()) return;
  for (const auto& [key, value] : require<simdjson::dom::object>("an object")) {
    if (value.is_null()) continue;
    const size_t place = std::ranges::find(keys, key) - keys.begin();
    if (place == keys.size()) {
      other(key, {std::bit_cast<Handle>(value), key, source_});
    } else if (found[place].handle_[0] == 0) {
      found[place].handle_ = std::bit_cast<Handle>(value);
    }
  }
}

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
  for (const auto& [name, value] : require<simdjson::dom::object>("an object")) {
    if (name == key && !value.is_null()) return JsonValue(std::bit_cast<Handle>(value), name, source_);
  }
  return std::nullopt;
}

JsonValue JsonValue::at(std::string_view key) const {
  if (const auto value = find(key)) return *value;
  if (key_.empty()) fail(ErrorCode::kCorrupt, "'{}' is missing", key);
  fail(ErrorCode::kCorrupt, "'{}' is missing in '{}'", key, key_);
}

std::optional<int> JsonValue::findInt(std::string_view key) const {
  const auto value = find(key);
  return value ? std::optional(value->asInt()) : std::nullopt;
}

std::optional<int64_t> JsonValue::findLong(std::string_view key) const {
  const auto value = find(key);
  return value ? std::optional(value->asLong()) : std::nullopt;
}

std::vector<JsonValue> JsonValue::itemsOf(std::string_view key) const {
  const auto value = find(key);
  return value ? value->items() : std::vector<JsonValue>();
}

void JsonValue::failExpecting(std::string_view what) const {
  if (!source_.empty()) {
    fail(ErrorCode::kCorrupt, "Cannot read {}: it is damaged, since '{}' is not {}. Restore it from a copy.",
         source_, key_.substr(0, 100), what);
  }
  fail(ErrorCode::kCorrupt, "expected {}{}, but found {:.60}", what,
       key_.empty() ? "" : fmt::format(" in '{}'", key_), text());
}

struct JsonDocument::State {
  simdjson::dom::parser parser;
  Element root;
};

JsonDocument::JsonDocument(std::string_view text) : state_(std::make_unique<State>()) {
  if (text.size() > kMaxBytes) {
    fail(ErrorCode::kLimit, "its JSON is past the limit of {} MiB", kMaxBytes >> 20);
  }
  if (text.empty()) fail(ErrorCode::kCorrupt, "it is empty");
  auto error = state_->parser.allocate(text.size(), kMaxDepth);
  if (error == simdjson::SUCCESS) error = state_->parser.parse(text.data(), text.size()).get(state_->root);
  if (error == simdjson::MEMALLOC) fail(ErrorCode::kLimit, "its JSON is too large for the memory limit");
  if (error == simdjson::DEPTH_ERROR) {
    fail(ErrorCode::kLimit, "its JSON nests past the limit of {} levels", kMaxDepth);
  }
  if (error != simdjson::SUCCESS) fail(ErrorCode::kCorrupt, "it is cut short, or is not valid JSON");
}

JsonDocument::~JsonDocument() = default;

JsonValue JsonDocument::root() const { return {std::bit_cast<JsonValue::Handle>(state_->root), {}, {}}; }

JsonValue JsonLine::parse(std::string_view text, std::string_view source) {
  Element root;
  switch (const auto error = parseInThreadBuffer(text).get(root)) {
    case simdjson::SUCCESS: break;
    case simdjson::CAPACITY:
      fail(ErrorCode::kLimit, "Cannot read {}: a line is longer than the limit of {} MiB.", source,
           kMaxBytes >> 20);
    case simdjson::DEPTH_ERROR:
      fail(ErrorCode::kLimit, "Cannot read {}: its JSON is nested deeper than the limit of {} levels.",
           source, kMaxDepth);
    default:
      fail(ErrorCode::kCorrupt,
           "Cannot read {}: its JSON is damaged or cut short ({}). Restore it from a copy.", source,
           simdjson::error_message(error));
  }
  const JsonValue value(std::bit_cast<JsonValue::Handle>(root), "the top level", source);
  if (!root.is_object()) value.failExpecting("an object");
  return value;
}

JsonValue JsonLine::tryParse(std::string_view text) {
  Element root;
  if (parseInThreadBuffer(text).get(root) != simdjson::SUCCESS) return {};
  return {std::bit_cast<JsonValue::Handle>(root), {}, {}};
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  if (needsComma_) text_ += ',';
  text_ += json;
  needsComma_ = true;
  return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
  raw({&bracket, 1});
  needsComma_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  text_ += bracket;
  needsComma_ = true;
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  string(name);
  text_ += ':';
  needsComma_ = false;
  return *this;
}

JsonWriter& JsonWriter::string(std::string_view value) {
  if (!isAscii(value) && !isValidUtf8(value)) {
    fail(ErrorCode::kInvalidArgument, "Table metadata can only hold UTF-8 text, which {:?} is not", value);
  }
  appendJsonString(raw("").text_, value);
  return *this;
}

}  // namespace sandur
