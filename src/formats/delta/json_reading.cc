#include "formats/delta/json_reading.h"

#include "formats/delta/actions.h"

namespace sandur::delta {

simdjson::simdjson_result<simdjson::dom::element> parseJson(std::string_view text) {
  thread_local simdjson::dom::parser parser(kMaxActionBytes);
  if (parser.max_depth() != kMaxJsonDepth || parser.capacity() == 0) {
    parser.number_as_string(true);  // the bounds of a decimal can have 38 digits
    if (const auto error = parser.allocate(size_t{64} << 10, kMaxJsonDepth)) return error;
  }
  if (text.size() > kMaxActionBytes) return simdjson::CAPACITY;
  if (text.empty()) return simdjson::EMPTY;
  return parser.parse(text.data(), text.size());
}

JsonValue::JsonValue(std::optional<simdjson::dom::element> element, std::string_view key,
                     std::string_view source)
    : element_(element && element->is_null() ? std::nullopt : element), key_(key), source_(source) {}

JsonValue JsonValue::parse(std::string_view text, std::string_view source) {
  simdjson::dom::element root;
  switch (const auto error = parseJson(text).get(root)) {
    case simdjson::SUCCESS: break;
    case simdjson::CAPACITY:
      fail(ErrorCode::kLimit, "Cannot read {}: a line is longer than the limit of {} MiB.", source,
           kMaxActionBytes >> 20);
    case simdjson::DEPTH_ERROR:
      fail(ErrorCode::kLimit, "Cannot read {}: its JSON is nested deeper than the limit of {} levels.",
           source, kMaxJsonDepth);
    default:
      fail(ErrorCode::kCorrupt,
           "Cannot read {}: its JSON is damaged or cut short ({}). Restore it from a copy.", source,
           simdjson::error_message(error));
  }
  const JsonValue value(root, "the top level", source);
  if (!root.is_object()) value.reject("an object");
  return value;
}

JsonValue JsonValue::operator[](std::string_view key) const {
  simdjson::dom::element member;
  const bool found = element_ && as<simdjson::dom::object>("an object")[key].get(member) == simdjson::SUCCESS;
  return {found ? std::optional(member) : std::nullopt, key, source_};
}

std::optional<int64_t> JsonValue::optionalInteger() const {
  return element_ ? std::optional(integer()) : std::nullopt;
}

std::string JsonValue::json() const { return element_ ? simdjson::minify(*element_) : "null"; }

std::string JsonValue::text() const {
  if (!element_) return "";
  return isString() ? std::string(string()) : json();
}

std::vector<JsonValue> JsonValue::members() const {
  std::vector<JsonValue> members;
  if (!element_) return members;
  for (const auto [key, value] : as<simdjson::dom::object>("an object"))
    members.push_back({value, key, source_});
  return members;
}

std::vector<JsonValue> JsonValue::items() const {
  std::vector<JsonValue> items;
  if (!element_) return items;
  for (const simdjson::dom::element item : as<simdjson::dom::array>("a list"))
    items.push_back({item, key_, source_});
  return items;
}

std::vector<std::string> JsonValue::strings() const {
  std::vector<std::string> strings;
  for (const JsonValue& item : items()) strings.emplace_back(item.string());
  return strings;
}

Properties JsonValue::properties() const {
  Properties properties;
  for (const JsonValue& member : members()) properties.emplace(member.key(), member.text());
  return properties;
}

void JsonValue::reject(std::string_view expected) const {
  fail(ErrorCode::kCorrupt, "Cannot read {}: it is damaged, since '{}' is not {}. Restore it from a copy.",
       source_, key_.substr(0, 100), expected);
}

}  // namespace sandur::delta
