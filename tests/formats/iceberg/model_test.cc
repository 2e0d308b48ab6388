#include <gtest/gtest.h>

#include "formats/iceberg/avro/codec.h"
#include "formats/iceberg/model/metadata_json.h"
#include "formats/iceberg/model/single_value.h"
#include "formats/iceberg/model/table.h"
#include "support/failures.h"

namespace sandur::iceberg {
namespace {

Type typeNamed(std::string_view name) {
  const auto json = R"({{"type":"struct","fields":[{{"id":1,"name":"a","required":false,"type":"{}"}}]}})";
  return parseSchema(fmt::format(fmt::runtime(json), name)).fields[0].type;
}

// The result's JSON, for a value given as JSON.
std::string applied(std::string_view transformName, std::string_view typeName, std::string_view json) {
  const Transform transform = Transform::parse(transformName);
  const Type type = typeNamed(typeName);
  return valueToJson(transform.resultType(type), transform.apply(type, valueFromJson(type, json)));
}

TEST(IcebergTransform, BucketsMatchTheSpecification) {
  const std::vector<std::tuple<const char*, const char*, int32_t>> hashes = {
      {"int", "34", 2017239379},
      {"long", "34", 2017239379},
      {"decimal(4,2)", R"("14.20")", -500754589},
      {"date", R"("2017-11-16")", -653330422},
      {"time", R"("22:31:08")", -662762989},
      {"timestamp", R"("2017-11-16T22:31:08")", -2047944441},
      {"timestamp", R"("2017-11-16T22:31:08.000001")", -1207196810},
      {"timestamptz", R"("2017-11-16T14:31:08-08:00")", -2047944441},
      {"timestamptz", R"("2017-11-16T14:31:08.000001-08:00")", -1207196810},
      {"timestamp_ns", R"("2017-11-16T22:31:08")", -2047944441},
      {"timestamp_ns", R"("2017-11-16T22:31:08.000001001")", -1207196810},
      {"timestamptz_ns", R"("2017-11-16T14:31:08-08:00")", -2047944441},
      {"timestamptz_ns", R"("2017-11-16T14:31:08.000001001-08:00")", -1207196810},
      {"string", R"("iceberg")", 1210000089},
      {"uuid", R"("f79c3e09-677c-4bbd-a479-3f349cb785e7")", 1488055340},
      {"fixed[4]", R"("00010203")", -188683207},
      {"binary", R"("00010203")", -188683207},
  };
  for (const auto& [type, json, hash] : hashes) {
    EXPECT_EQ(applied("bucket[2147483647]", type, json), std::to_string(hash & INT32_MAX)) << type << json;
    EXPECT_EQ(applied("bucket[16]", type, json), std::to_string(hash & 15)) << type << json;
  }
}

TEST(IcebergTransform, TruncationMatchesTheSpecification) {
  for (const char* type : {"int", "long"}) {
    EXPECT_EQ(applied("truncate[10]", type, "1"), "0");
    EXPECT_EQ(applied("truncate[10]", type, "-1"), "-10");
  }
  EXPECT_EQ(applied("truncate[50]", "decimal(4,2)", R"("10.65")"), R"("10.50")");
  EXPECT_EQ(applied("truncate[3]", "string", R"("iceberg")"), R"("ice")");
  EXPECT_EQ(applied("truncate[2]", "string", R"("🧊氷河")"), R"("🧊氷")");
  EXPECT_EQ(applied("truncate[3]", "binary", R"("0102030405")"), R"("010203")");
}

TEST(IcebergTransform, TimesRoundDownBefore1970) {
  const char* moment = R"("1969-12-31T23:59:59.999999")";
  for (const char* type : {"timestamp", "timestamp_ns"}) {
    for (const char* transform : {"year", "month", "hour"}) EXPECT_EQ(applied(transform, type, moment), "-1");
    EXPECT_EQ(applied("day", type, moment), R"("1969-12-31")");
  }
  EXPECT_EQ(applied("month", "date", R"("2017-11-16")"), "574");
  EXPECT_EQ(applied("void", "int", "1"), "null");
  EXPECT_EQ(applied("bucket[4]", "int", "null"), "null");
  EXPECT_TRUE(failsWith(ErrorCode::kUnsupported, "zorder", [] { applied("zorder", "int", "1"); }));
}

TEST(IcebergValue, BoundsFromBeforeAPromotionAreRead) {
  const auto promoted = [](const char* from, const char* to, const char* json) {
    const std::string bytes = valueToBytes(typeNamed(from), valueFromJson(typeNamed(from), json));
    return valueToJson(typeNamed(to), valueFromBytes(typeNamed(to), bytes));
  };
  EXPECT_EQ(promoted("int", "long", "-7"), "-7");
  EXPECT_EQ(promoted("float", "double", "0.5"), "0.5");
  EXPECT_EQ(promoted("decimal(5,2)", "decimal(38,2)", R"("-5.00")"), R"("-5.00")");
  EXPECT_EQ(promoted("date", "timestamp", R"("1969-12-31")"), R"("1969-12-31T00:00:00.000000")");
  EXPECT_EQ(decimalToBytes(128), std::string("\x00\x80", 2));
  EXPECT_EQ(decimalToBytes(-128), "\x80");
}

constexpr std::string_view kOldest = R"({
  "format-version": 1, "location": "hdfs://host/db/t", "last-updated-ms": 5, "last-column-id": 1,
  "schema": {"type": "struct", "fields": [{"id": 1, "name": "a", "required": true, "type": "int"}]},
  "partition-spec": [{"name": "z", "transform": "zorder", "source-id": 1}],
  "current-snapshot-id": 9007199254740993, "unknown": {"kept": [1]},
  "snapshots": [{"snapshot-id": 9007199254740993, "timestamp-ms": 5, "manifests": ["m.avro"], "extra": 1}]})";

TEST(IcebergMetadata, FillsInVersion1AndKeepsWhatItDoesNotKnow) {
  const TableMetadata metadata = parseMetadataFile(avro::gzip(kOldest), "file");
  EXPECT_EQ(metadata.defaultSpec().fields.at(0).fieldId, 1000);
  EXPECT_EQ(metadata.defaultSpec().fields.at(0).transform.name(), "zorder");
  EXPECT_EQ(metadata.lastPartitionId, 1000);
  EXPECT_TRUE(metadata.sortOrder().fields.empty());
  EXPECT_EQ(metadata.currentSnapshot()->id, 9007199254740993);
  EXPECT_EQ(metadata.otherKeys.at("unknown"), R"({"kept":[1]})");
  EXPECT_TRUE(parseTableMetadata(toJson(metadata)) == metadata);
}

TEST(IcebergMetadata, NamesWhatIsWrong) {
  const auto refuses = [](ErrorCode code, std::string_view words, std::string_view from,
                          std::string_view to) {
    std::string text(kOldest);
    text.replace(text.find(from), from.size(), to);
    return failsWith(code, words, [&] { parseMetadataFile(text, "file"); });
  };
  EXPECT_TRUE(refuses(ErrorCode::kUnsupported, "version 4", "1,", "4,"));
  EXPECT_TRUE(refuses(ErrorCode::kUnsupported, "geometry", R"("int")", R"("geometry")"));
  EXPECT_TRUE(refuses(ErrorCode::kCorrupt, "integer", R"("int")", R"("integer")"));
  EXPECT_TRUE(refuses(ErrorCode::kCorrupt, "snapshot 1,", "9007199254740993", "1"));
  EXPECT_TRUE(refuses(ErrorCode::kCorrupt, "not valid JSON", "1}]}", ""));
  EXPECT_TRUE(
      refuses(ErrorCode::kLimit, "levels", "[1]", std::string(500, '[') + "1" + std::string(500, ']')));
}

TEST(IcebergTable, RebasesThePathsOfAMovedTable) {
  const auto metadata = std::make_shared<TableMetadata>(parseTableMetadata(kOldest));
  const Table table = Table::of(nullptr, metadata, "/new/t/metadata/v1.metadata.json");
  EXPECT_TRUE(table.moved);
  for (const char* written :
       {"hdfs://host/db/t/data/f", "/db/t/data/f", "file:/db/t/data/f", "./x/t/data/f"}) {
    EXPECT_EQ(table.resolvePath(written), "/new/t/data/f") << written;
  }
  EXPECT_EQ(table.resolvePath("/db/t2/data/f"), "/db/t2/data/f");

  metadata->location = "old/warehouse/db/t";
  const Table relative = Table::of(nullptr, metadata, "/new/db/t/metadata/v1.metadata.json");
  EXPECT_EQ(relative.resolvePath("old/warehouse/imported/data/f"), "/new/imported/data/f");
}

}  // namespace
}  // namespace sandur::iceberg
