#include "formats/delta/delta_scan.h"

#include <cmath>

#include "fixtures.h"
#include "table/value_text.h"

namespace sandur::delta {
namespace {

using Op = Predicate::Op;

class DeltaSkipping : public DeltaTableTest {
 protected:
  DeltaScan scanOf(Metadata metadata, AddFile file, const DeltaScan::LocalToInstant& toInstant = {}) {
    Snapshot snapshot;
    snapshot.apply({.protocol = Protocol{}, .metadata = std::move(metadata), .adds = {std::move(file)}});
    return {log, std::move(snapshot), toInstant};
  }

  bool keeps(const std::string& schema, const std::string& stats, Op op, const Value& value = {}) {
    const DeltaScan scan = scanOf({.schemaString = schema}, {.path = "f", .stats = stats});
    return !scan.files({.op = op, .fieldId = 1, .values = {value}}).empty();
  }

  // Whether a file whose minimum and maximum are both spelled `bound` may hold `value`.
  bool mayHold(const std::string& type, std::string_view bound, const Value& value) {
    return keeps(schemaOf({{"a", type}}), statsOf(bound), Op::kIn, value);
  }

  static std::string statsOf(std::string_view bound) {
    return fmt::format(R"({{"numRecords":2,"minValues":{{"a":{0}}},"maxValues":{{"a":{0}}}}})", bound);
  }

  Value partitionValue(const std::string& type, const std::string& text) {
    const DeltaScan scan =
        scanOf({.schemaString = schemaOf({{"a", type}}), .partitionColumns = {"A"}},
               {.path = "f", .partitionValues = {{"A", text}}}, [](int64_t local) { return local - 7; });
    return scan.files({}).at(0).constants.at(1);
  }
};

TEST_F(DeltaSkipping, SkipsByBounds) {
  EXPECT_TRUE(mayHold("long", "9223372036854775807", Value::ofInt(INT64_MAX)));
  EXPECT_FALSE(mayHold("long", "9223372036854775807", Value::ofInt(INT64_MAX - 1)));
  EXPECT_FALSE(mayHold("string", R"("b")", Value::ofString("c")));
  EXPECT_FALSE(mayHold("date", R"("1970-01-02")", Value::ofInt(2)));
  EXPECT_FALSE(mayHold("decimal(5,2)", "-5.0", Value::ofDecimal(-501)));
  EXPECT_FALSE(mayHold("timestamp", R"("1970-01-01T00:00:00.001Z")", Value::ofInt(2000)));
  EXPECT_FALSE(mayHold("double", "0.1", Value::ofDouble(0.1F)));
}

TEST_F(DeltaSkipping, WidensWhatWritersCutOrRound) {
  EXPECT_TRUE(mayHold("string", R"("abc")", Value::ofString("abcdef")));
  EXPECT_TRUE(
      keeps(schemaOf({{"a", "string"}}), statsOf(R"("abc\ufffd")"), Op::kGtEq, Value::ofString("abc🧊")));
  EXPECT_TRUE(mayHold("timestamp", R"("1970-01-01T00:00:00.001Z")", Value::ofInt(1999)));
  EXPECT_TRUE(mayHold("timestamp", R"("1970-01-01T09:18:00.000+09:18")", Value::ofInt(-59'000'000)));
  EXPECT_TRUE(mayHold("timestamp_ntz", R"("1970-01-02")", Value::ofInt(86'400'000'000)));
  EXPECT_TRUE(mayHold("float", "0.1", Value::ofDouble(0.1F)));
  EXPECT_TRUE(mayHold("decimal(38,0)", "1.2345678901234568e22",
                      Value::ofDecimal(*parseDecimal("12345678901234567890123", 0))));
  EXPECT_TRUE(keeps(schemaOf({{"a", "double"}}), statsOf("1.0"), Op::kGt, Value::ofDouble(2)));  // NaN
  EXPECT_TRUE(keeps(R"({"fields":[{"name":"a","type":"double","metadata":)"
                    R"({"delta.typeChanges":[{"fromType":"float","toType":"double"}]}}]})",
                    statsOf("0.1"), Op::kIn, Value::ofDouble(0.1F)));
}

TEST_F(DeltaSkipping, KeepsAFileWhoseStatisticsSayNothing) {
  for (const char* bound : {"null", "Infinity", "{}", R"("x")", "1.5"}) {
    EXPECT_TRUE(mayHold("long", bound, Value::ofInt(7))) << bound;
  }
  const std::string schema = schemaOf({{"a", "long"}});
  EXPECT_TRUE(keeps(schema, "", Op::kIsNull));
  EXPECT_TRUE(keeps(schema, R"({"numRecords":2,"nullCount":{"a":1}})", Op::kNotNull));
  EXPECT_FALSE(keeps(schema, R"({"numRecords":2,"nullCount":{"a":2}})", Op::kNotNull));
  EXPECT_FALSE(keeps(schema, R"({"nullCount":{"a":0}})", Op::kIsNull));
}

TEST_F(DeltaSkipping, ReadsPartitionValues) {
  EXPECT_TRUE(partitionValue("string", "").isNull());
  EXPECT_TRUE(partitionValue("boolean", "True").asBool());
  EXPECT_EQ(partitionValue("float", "1.0E-1").asDouble(), 0.1F);
  EXPECT_TRUE(std::isinf(partitionValue("double", "-Infinity").asDouble()));
  EXPECT_TRUE(partitionValue("decimal(9,3)", "-1.5").asDecimal() == -1500);
  EXPECT_EQ(partitionValue("timestamp", "1970-01-01 00:00:00.00001").asInt(), 3);
  EXPECT_EQ(partitionValue("timestamp", "1970-01-01T00:00:00.00001Z").asInt(), 10);
  EXPECT_EQ(partitionValue("timestamp_ntz", "1970-01-01 00:00:00.00001").asInt(), 10);
  EXPECT_TRUE(failsWith(ErrorCode::kCorrupt, "a='300'", [&] { partitionValue("byte", "300"); }));
}

}  // namespace
}  // namespace sandur::delta
