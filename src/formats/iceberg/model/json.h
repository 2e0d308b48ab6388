#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sandur::iceberg {

// A value in a JsonDocument that outlives it. Asking for what is not there throws kCorrupt, naming the key.
class JsonValue {
 public:
  bool isNull() const;
  bool isString() const;

  bool asBool() const;
  int asInt() const;
  int64_t asLong() const;
  double asDouble() const;
  std::string_view asString() const;
  std::string text() const;

  std::vector<JsonValue> items() const;
  void forEachMember(const std::function<void(std::string_view key, const JsonValue& value)>& visit) const;
  // A member that is null counts as missing.
  std::optional<JsonValue> find(std::string_view key) const;
  JsonValue at(std::string_view key) const;
  std::optional<int> findInt(std::string_view key) const;
  std::optional<int64_t> findLong(std::string_view key) const;
  // Empty when the member is missing.
  std::vector<JsonValue> itemsOf(std::string_view key) const;

  [[noreturn]] void failExpecting(std::string_view what) const;

 private:
  friend class JsonDocument;
  // The parser's handle, kept opaque because its header is slow to compile.
  using Handle = std::array<uint64_t, 2>;

  JsonValue(Handle handle, std::string_view key) : handle_(handle), key_(key) {}

  Handle handle_;
  std::string_view key_;
};

class JsonDocument {
 public:
  // Throws kCorrupt and kLimit.
  explicit JsonDocument(std::string_view text);
  ~JsonDocument();

  JsonValue root() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Writes JSON without white space, and puts in the commas.
class JsonWriter {
 public:
  JsonWriter& beginObject() { return open('{'); }
  JsonWriter& endObject() { return close('}'); }
  JsonWriter& beginArray() { return open('['); }
  JsonWriter& endArray() { return close(']'); }
  JsonWriter& key(std::string_view name);
  // Throws kInvalidArgument unless it is UTF-8.
  JsonWriter& string(std::string_view value);
  JsonWriter& number(int64_t value) { return raw(std::to_string(value)); }
  JsonWriter& boolean(bool value) { return raw(value ? "true" : "false"); }
  JsonWriter& raw(std::string_view json);
  // A member, or nothing.
  JsonWriter& optional(std::string_view name, std::optional<int64_t> value) {
    return value ? key(name).number(*value) : *this;
  }

  template <typename Items, typename Write>
  JsonWriter& array(const Items& items, Write write) {
    beginArray();
    for (const auto& item : items) write(item);
    return endArray();
  }

  std::string take() { return std::move(text_); }

 private:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);

  std::string text_;
  bool needsComma_ = false;
};

}  // namespace sandur::iceberg
