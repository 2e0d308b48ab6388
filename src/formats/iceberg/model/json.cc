#include "formats/iceberg/model/json.h"

#include <simdjson.h>

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "formats/iceberg/model/metadata_json.h"

namespace sandur::iceberg {
namespace {

using Element = simdjson::dom::element;

template <typename T>
T elementAs(const std::array<uint64_t, 2>& handle, const JsonValue& value, std::string_view what) {
  T result{};
  if (std::bit_cast<Element>(handle).get(result) != simdjson::SUCCESS) value.failExpecting(what);
  return result;
}

}  // namespace

bool JsonValue::isNull() const { return std::bit_cast<Element>(handle_).is_null(); }
bool JsonValue::isString() const { return std::bit_cast<Element>(handle_).is_string(); }
bool JsonValue::asBool() const { return elementAs<bool>(handle_, *this, "true or false"); }
int64_t JsonValue::asLong() const { return elementAs<int64_t>(handle_, *this, "a 64-bit integer"); }
double JsonValue::asDouble() const { return elementAs<double>(handle_, *this, "a number"); }
std::string_view JsonValue::asString() const {
  return elementAs<std::string_view>(handle_, *this, "a string");
}
std::string JsonValue::text() const { return simdjson::minify(std::bit_cast<Element>(handle_)); }

int JsonValue::asInt() const {
  const int64_t value = asLong();
  if (value != static_cast<int>(value)) failExpecting("a 32-bit integer");
  return static_cast<int>(value);
}

std::vector<JsonValue> JsonValue::items() const {
  std::vector<JsonValue> result;
  for (const Element item : elementAs<simdjson::dom::array>(handle_, *this, "a list")) {
    result.push_back({std::bit_cast<Handle>(item), key_});
  }
  return result;
}

void JsonValue::forEachMember(const std::function<void(std::string_view, const JsonValue&)>& visit) const {
  for (const auto& [key, value] : elementAs<simdjson::dom::object>(handle_, *this, "an object")) {
    visit(key, {std::bit_cast<Handle>(value), key});
  }
}

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
  for (const auto& [name, value] : elementAs<simdjson::dom::object>(handle_, *this, "an object")) {
    if (name == key && !value.is_null()) return JsonValue(std::bit_cast<Handle>(value), name);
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
  fail(ErrorCode::kCorrupt, "expected {}{}, but found {:.60}", what,
       key_.empty() ? "" : fmt::format(" in '{}'", key_), text());
}

struct JsonDocument::State {
  simdjson::dom::parser parser;
  Element root;
};

JsonDocument::JsonDocument(std::string_view text) : state_(std::make_unique<State>()) {
  if (text.size() > kMaxMetadataBytes) {
    fail(ErrorCode::kLimit, "its JSON is past the limit of {} MiB", kMaxMetadataBytes >> 20);
  }
  if (text.empty()) fail(ErrorCode::kCorrupt, "it is empty");
  auto error = state_->parser.allocate(text.size(), kMaxJsonDepth);
  if (error == simdjson::SUCCESS) error = state_->parser.parse(text.data(), text.size()).get(state_->root);
  if (error == simdjson::MEMALLOC) fail(ErrorCode::kLimit, "its JSON is too large for the memory limit");
  if (error == simdjson::DEPTH_ERROR) {
    fail(ErrorCode::kLimit, "its JSON nests past the limit of {} levels", kMaxJsonDepth);
  }
  if (error != simdjson::SUCCESS) fail(ErrorCode::kCorrupt, "it is cut short, or is not valid JSON");
}

JsonDocument::~JsonDocument() = default;

JsonValue JsonDocument::root() const { return {std::bit_cast<JsonValue::Handle>(state_->root), {}}; }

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
  const auto isPlain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(value, isPlain)) {
    raw("\"").text_.append(value).push_back('"');
    return *this;
  }
  if (!simdjson::validate_utf8(value)) {
    fail(ErrorCode::kInvalidArgument, "Table metadata can only hold UTF-8 text, which {:?} is not", value);
  }
  raw("\"");
  for (const char c : value) {
    if (static_cast<uint8_t>(c) < 0x20) {
      text_ += fmt::format("\\u{:04x}", static_cast<int>(c));
      continue;
    }
    if (c == '"' || c == '\\') text_ += '\\';
    text_ += c;
  }
  text_ += '"';
  return *this;
}

}  // namespace sandur::iceberg
