#pragma once

#include <simdjson.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/strings.h"

// Checked access to the log's JSON. Private to this layer.
namespace sandur::delta {

// Parses into a buffer of the calling thread, which the next call reuses.
simdjson::simdjson_result<simdjson::dom::element> parseJson(std::string_view text);

// A value, or the lack of one, which is the same as null. What does not have the form that is asked
// for throws kCorrupt, naming the key and the source.
class JsonValue {
 public:
  // Valid until the thread parses again. `source` is a file, or words such as "the schema of /t".
  static JsonValue parse(std::string_view text, std::string_view source);

  explicit operator bool() const { return element_.has_value(); }
  bool isString() const { return element_ && element_->is_string(); }
  std::string_view key() const { return key_; }

  JsonValue operator[](std::string_view key) const;
  std::string_view string() const { return as<std::string_view>("a string"); }
  int64_t integer() const { return as<int64_t>("an integer"); }
  bool boolean() const { return as<bool>("true or false"); }
  std::optional<int64_t> optionalInteger() const;
  std::string json() const;
  // A string's contents, the empty string for null, and the JSON of anything else.
  std::string text() const;

  // In these, null counts as empty.
  std::vector<JsonValue> members() const;
  std::vector<JsonValue> items() const;
  std::vector<std::string> strings() const;
  Properties properties() const;

  [[noreturn]] void reject(std::string_view expected) const;

 private:
  JsonValue(std::optional<simdjson::dom::element> element, std::string_view key, std::string_view source);

  template <typename T>
  T as(std::string_view expected) const {
    T value{};
    if (!element_ || element_->get(value) != simdjson::SUCCESS) reject(expected);
    return value;
  }

  std::optional<simdjson::dom::element> element_;
  std::string_view key_;
  std::string_view source_;
};

}  // namespace sandur::delta
