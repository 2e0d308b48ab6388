#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The JSON of table metadata: the one wrapper over simdjson, and a writer.
namespace sandur {

// A value of parsed JSON, or the lack of one, which counts as null. Asking for a form that it does not have
// throws kCorrupt, naming the key.
class JsonValue {
 public:
  using VisitMember = std::function<void(std::string_view key, const JsonValue& value)>;

  JsonValue() = default;

  // False for null.
  explicit operator bool() const { return !isNull(); }
  bool isNull() const;
  bool isString() const;
  bool isObject() const;
  bool isArray() const;
  // The key that it stands under.
  std::string_view key() const { return key_; }

  bool asBool() const;
  int asInt() const;
  int64_t asLong() const;
  double asDouble() const;
  std::string_view asString() const;
  // These are empty for any other form.
  std::optional<bool> tryBool() const;
  std::optional<int64_t> tryLong() const;
  std::optional<std::string_view> tryString() const;

  // Its JSON, without white space.
  std::string text() const;
  // A string's contents, the empty string for null, and the JSON of anything else.
  std::string content() const;

  std::vector<JsonValue> items() const;
  void forEachMember(const VisitMember& visit) const;
  // A member, or the lack of one. Null has no members.
  JsonValue operator[](std::string_view key) const;
  // The same for what is only a hint: it never throws, and what is no object has no members.
  JsonValue peek(std::string_view key) const;
  // In one pass, puts the member for each of `keys` in `found`. The others, unless null, go to `other`.
  void pick(std::span<const std::string_view> keys, std::span<JsonValue> found,
            const VisitMember& other) const;

  // In these, a member that is null counts as missing.
  std::optional<JsonValue> find(std::string_view key) const;
  JsonValue at(std::string_view key) const;
  std::optional<int> findInt(std::string_view key) const;
  std::optional<int64_t> findLong(std::string_view key) const;
  // Empty when the member is missing.
  std::vector<JsonValue> itemsOf(std::string_view key) const;

  [[noreturn]] void failExpecting(std::string_view what) const;

 private:
  friend class JsonDocument;
  friend class JsonLine;
  // The parser's handle, kept opaque because its header is slow to compile. Zeros are no value.
  using Handle = std::array<uint64_t, 2>;

  JsonValue(Handle handle, std::string_view key, std::string_view source)
      : handle_(handle), key_(key), source_(source) {}

  template <typename T>
  std::optional<T> get() const;
  template <typename T>
  T require(std::string_view what) const;

  Handle handle_{};
  std::string_view key_;
  std::string_view source_;  // of a line
};

// A whole file or request, whose values are valid for as long as it lives. Its errors are clauses, such as
// "it is empty", for the caller to put after the name.
class JsonDocument {
 public:
  static constexpr size_t kMaxBytes = size_t{128} << 20;
  static constexpr size_t kMaxDepth = 400;

  // Throws kCorrupt and kLimit.
  explicit JsonDocument(std::string_view text);
  ~JsonDocument();

  JsonValue root() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// One of very many small texts. They share a buffer, so a value is valid until its thread parses the next
// line. An integer may have any number of digits, as the bounds of a decimal do: text() gives them.
class JsonLine {
 public:
  static constexpr size_t kMaxBytes = size_t{64} << 20;
  static constexpr size_t kMaxDepth = 256;

  // An object. Throws kCorrupt and kLimit. Its errors, and those of its values, are sentences that name
  // `source`: a file, or words such as "the schema of /t".
  static JsonValue parse(std::string_view text, std::string_view source);
  // Null for text that cannot be parsed.
  static JsonValue tryParse(std::string_view text);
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

}  // namespace sandur
