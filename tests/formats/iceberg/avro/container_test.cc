#include "formats/iceberg/avro/container.h"

#include <gtest/gtest.h>

#include <limits>

#include "support/failures.h"

namespace sandur::avro {
namespace {

using namespace std::string_literals;

constexpr std::string_view kLongs = R"("long")";

std::string fileOf(Codec codec, const std::vector<int64_t>& numbers) {
  FileWriter file(kLongs, codec, {{"note", "kept"}});
  for (const int64_t number : numbers) file.next().writeLong(number);
  return std::move(file).finish();
}

std::vector<int64_t> numbersIn(std::string_view bytes) {
  FileReader file(bytes);
  std::vector<int64_t> numbers;
  while (Decoder* in = file.next()) numbers.push_back(in->integer(file.schema()));
  return numbers;
}

TEST(Avro, EncodesNumbersAsItsSpecificationDoes) {
  Encoder out;
  for (const int64_t number : {0, -1, 1, -2, -64, 64}) out.writeLong(number);
  out.writeBytes("foo");
  EXPECT_EQ(out.bytes(), "\x00\x01\x02\x03\x7f\x80\x01\x06"s + "foo");
}

TEST(Avro, ReadsManyBlocksInEveryCodec) {
  std::vector<int64_t> numbers = {std::numeric_limits<int64_t>::min(), std::numeric_limits<int64_t>::max()};
  for (int64_t i = 0; i < 30'000; ++i) numbers.push_back(i * i * (i % 2 == 0 ? 1 : -1));
  for (const Codec codec : {Codec::kNull, Codec::kDeflate, Codec::kSnappy, Codec::kZstandard}) {
    const std::string bytes = fileOf(codec, numbers);
    EXPECT_EQ(numbersIn(bytes), numbers) << codecName(codec);
    EXPECT_EQ(FileReader(bytes).header("note"), "kept");
  }
  EXPECT_TRUE(failsWith(ErrorCode::kUnsupported, "bzip2", [] { codecNamed("bzip2"); }));
}

TEST(Avro, RefusesAFileThatIsCutInsideItsHeaderOrABlock) {
  const std::string bytes = fileOf(Codec::kDeflate, {1, 2, 3});
  const size_t headerSize = fileOf(Codec::kDeflate, {}).size();
  for (size_t size = 0; size < bytes.size(); ++size) {
    if (size == headerSize) continue;
    EXPECT_TRUE(failsWith(ErrorCode::kCorrupt, "", [&] { numbersIn(bytes.substr(0, size)); })) << size;
  }
}

TEST(Avro, SkipsEveryKindOfValue) {
  const auto schema = parseSchema(R"({"type": "record", "name": "r", "fields": [
      {"name": "a", "type": {"type": "fixed", "name": "n.two", "size": 2}},
      {"name": "b", "type": "two"},
      {"name": "c", "type": {"type": "array", "items": "long"}},
      {"name": "d", "type": {"type": "map", "values": ["double", "null"]}},
      {"name": "e", "type": {"type": "enum", "name": "e", "symbols": ["x"]}},
      {"name": "f", "type": "null"},
      {"name": "g", "type": ["string", "null"], "field-id": 7}]})");
  Encoder out;
  out.writeFixed("aabb");
  out.writeLong(-10);  // a block that states its size in bytes
  out.writeLong(20);
  for (int i = 0; i < 10; ++i) out.writeLong(1000);
  out.writeLong(0);
  out.writeLong(1);
  out.writeBytes("key");
  out.writeLong(0);
  out.writeFixed("12345678");
  for (int i = 0; i < 3; ++i) out.writeLong(0);  // the map's end, the symbol and the union's branch
  out.writeBytes("wanted");

  Decoder in(out.bytes());
  std::string_view found;
  in.forEachField(*schema, [&](int id, const Schema& type) {
    if (id == 7) {
      found = in.bytes(type);
    } else {
      in.skip(type);
    }
  });
  EXPECT_EQ(found, "wanted");
  EXPECT_EQ(in.remaining(), 0);
}

TEST(Avro, RefusesBadSchemas) {
  for (const char* text :
       {"", "{", "7", R"("unknown")", R"({"type": "array"})", R"({"type": "fixed", "size": -1})",
        R"({"type": "record", "name": "r", "fields": [{"name": "a", "type": "r"}]})"}) {
    EXPECT_TRUE(failsWith(ErrorCode::kCorrupt, "Avro schema", [&] { parseSchema(text); })) << text;
  }
  const std::string deep = std::string(kMaxSchemaDepth, '[') + R"("int")" + std::string(kMaxSchemaDepth, ']');
  EXPECT_TRUE(failsWith(ErrorCode::kLimit, "levels", [&] { parseSchema(deep); }));
}

TEST(Avro, StopsInflatingAtTheLimit) {
  const std::string zeros(1 << 20, '\0');
  for (const Codec codec : {Codec::kDeflate, Codec::kSnappy, Codec::kZstandard}) {
    const std::string packed = compress(codec, zeros);
    std::string buffer;
    EXPECT_EQ(decompress(codec, packed, zeros.size(), buffer), zeros);
    EXPECT_TRUE(
        failsWith(ErrorCode::kLimit, "limit", [&] { decompress(codec, packed, zeros.size() - 1, buffer); }));
  }
}

}  // namespace
}  // namespace sandur::avro
