#include <algorithm>

#include "fixtures.h"
#include "formats/delta/log_listing.h"

namespace sandur::delta {
namespace {

// Written by hand, in the manner of Delta on Spark with row tracking, clustering and the change feed.
constexpr std::string_view kSparkCreate = R"j(
{"commitInfo":{"inCommitTimestamp":1700000000000,"timestamp":1700000000000,"operation":"CREATE TABLE","operationParameters":{"partitionBy":"[\"p\"]","description":null},"isolationLevel":"Serializable","isBlindAppend":true,"operationMetrics":{},"job":{"jobId":"7"},"tags":{"noRowsCopied":"true"},"engineInfo":"Apache-Spark/4.1.0 Delta-Lake/4.2.0","txnId":"5f1c"}}
{"metaData":{"id":"t1","name":"sales","description":"氷\n","format":{"provider":"parquet","options":{"k":"v"}},"schemaString":"{\"type\":\"struct\",\"fields\":[{\"name\":\"p\",\"type\":\"string\",\"nullable\":true,\"metadata\":{}}]}","partitionColumns":["p"],"configuration":{"delta.enableRowTracking":"true"},"createdTime":1700000000000}}
{"protocol":{"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":["deletionVectors"],"writerFeatures":["deletionVectors","rowTracking","domainMetadata","clustering"]}}
{"domainMetadata":{"domain":"delta.rowTracking","configuration":"{\"rowIdHighWaterMark\":9}","removed":false}}
{"domainMetadata":{"domain":"app.old","configuration":"{}","removed":false}}
{"txn":{"appId":"stream","version":1,"lastUpdated":1700000000000}}
{"add":{"path":"p=a/0.parquet","partitionValues":{"p":"a"},"size":10,"modificationTime":1,"dataChange":true,"stats":"{\"numRecords\":5}","baseRowId":0,"defaultRowCommitVersion":0}}
{"add":{"path":"p=__HIVE_DEFAULT_PARTITION__/1.parquet","partitionValues":{"p":null},"size":11,"modificationTime":1,"dataChange":true,"tags":{"ZCUBE_ID":"z","gone":null},"baseRowId":5,"defaultRowCommitVersion":0,"clusteringProvider":"liquid"}}
)j";

constexpr std::string_view kSparkDelete = R"j(
{"commitInfo":{"timestamp":1700000001000,"operation":"DELETE","operationParameters":{"predicate":"[]"},"readVersion":0,"isBlindAppend":false}}
{"txn":{"appId":"stream","version":2}}
{"domainMetadata":{"domain":"app.old","configuration":"{}","removed":true}}
{"remove":{"path":"p=a/0.parquet","deletionTimestamp":2,"dataChange":true,"extendedFileMetadata":true,"partitionValues":{"p":"a"},"size":10,"tags":{"t":"1"},"baseRowId":0,"defaultRowCommitVersion":0,"stats":"{\"numRecords\":5}"}}
{"add":{"path":"p=a/0.parquet","partitionValues":{"p":"a"},"size":10,"modificationTime":1,"dataChange":true,"stats":"{\"numRecords\":5}","deletionVector":{"storageType":"u","pathOrInlineDv":"ab^-aqEH.-t@S}K{vb[*k^","offset":1,"sizeInBytes":34,"cardinality":1},"baseRowId":0,"defaultRowCommitVersion":0}}
{"cdc":{"path":"_change_data/c.parquet","partitionValues":{"p":"a"},"size":3,"dataChange":false,"tags":{"t":"2"}}}
)j";

// In the manner of deltalake, whose metrics are numbers.
constexpr std::string_view kRustWrite = R"j(
{"add":{"path":"2.parquet","partitionValues":{"p":""},"size":12,"modificationTime":3,"dataChange":true}}
{"remove":{"path":"old.parquet","dataChange":false,"extendedFileMetadata":false,"partitionValues":{}}}
{"commitInfo":{"timestamp":1700000002000,"operation":"WRITE","operationParameters":{"mode":"Append","partitionBy":["p"]},"operationMetrics":{"num_added_files":1,"execution_time_ms":2.5},"clientVersion":"delta-rs.py-1.2.0"}}
)j";

constexpr std::string_view kFutureWrite = R"j(
{"protocol":{"minReaderVersion":1,"minWriterVersion":2,"since":4}}
{"metaData":{"id":"t1","format":{"provider":"parquet","options":{},"level":2},"schemaString":"{}","partitionColumns":[],"configuration":{"unset":null},"owner":{"name":"n","teams":["a"]}}}
{"add":{"path":"3.parquet","partitionValues":{},"size":1,"modificationTime":4,"dataChange":true,"deletionVector":{"storageType":"i","pathOrInlineDv":"x","sizeInBytes":1,"cardinality":1,"maxRowIndex":8},"origin":{"rank":1.5,"hot":true}}}
{"remove":{"path":"4.parquet","dataChange":true,"reason":"r"}}
{"txn":{"appId":"other","version":0,"epoch":3}}
{"domainMetadata":{"domain":"d","configuration":"","removed":false,"by":"me"}}
)j";

constexpr std::string_view kOtherActions = R"j(
{"checkpointMetadata":{"version":3,"tags":{"numOfAddFiles":"2"}}}
{"sidecar":{"path":"s.parquet","sizeInBytes":5,"modificationTime":6,"tags":{"a":"b"}}}
{"add":{"path":"5.parquet","partitionValues":{},"size":1,"modificationTime":4,"dataChange":true,"baseRowId":"soon"}}
{"txn":{"appId":"without a version"}}
{"novel":[1,{"a":null}]}
{"commitInfo":{"anything":[true]}}
)j";

// Each line with its keys in order, as another parser reads it.
std::vector<std::string> sortedActions(std::string_view text) {
  std::vector<std::string> actions;
  for (const std::string& line : split(trim(text), '\n')) {
    nlohmann::json action = nlohmann::json::parse(line);
    if (action.contains("commitInfo")) action["commitInfo"].erase("sandur.actions");
    actions.push_back(action.dump());
  }
  std::ranges::sort(actions);
  return actions;
}

// The line of `commit` that holds `words`, as a checkpoint has it.
std::string restated(std::string_view commit, std::string_view words) {
  const std::vector<std::string> lines = split(commit, '\n');
  const auto line = std::ranges::find_if(
      lines, [&](const std::string& one) { return one.find(words) != std::string::npos; });
  nlohmann::json action = nlohmann::json::parse(lines.at(line - lines.begin()));
  if (action.begin()->contains("dataChange")) (*action.begin())["dataChange"] = false;
  if (action.contains("remove")) {
    action["remove"].erase("stats");
    action["remove"].erase("tags");
  }
  return action.dump();
}

class DeltaCheckpoint : public DeltaTableTest {
 protected:
  // Of a log of these commits: the checkpoint that is written from a checkpoint.
  std::vector<std::string> secondCheckpoint(const std::vector<std::string_view>& commits) {
    for (int64_t i = 0; i < std::ssize(commits); ++i) store->put(log.commitLocation(i), commits[i]);
    log.writeCheckpoint(log.snapshot());
    for (int64_t i = 0; i < std::ssize(commits); ++i) store->remove(log.commitLocation(i));
    store->put(log.commitLocation(std::ssize(commits)), R"({"commitInfo":{}})");
    log.writeCheckpoint(log.snapshot());
    return sortedActions(store->get(inLog(logFileName(std::ssize(commits), ".checkpoint.parquet"))));
  }
};

TEST(DeltaActions, OfOtherWritersAreWrittenAsTheyCame) {
  for (const std::string_view text : {kSparkCreate, kSparkDelete, kRustWrite, kFutureWrite, kOtherActions})
    EXPECT_EQ(sortedActions(formatCommit(parseCommit(text, "f"))), sortedActions(text));
}

TEST(DeltaActions, WriteAChangedEntryAsAString) {
  CommitInfo info = *parseCommit(kRustWrite, "f").info;
  info.operationMetrics["num_added_files"] = "many";
  EXPECT_EQ(nlohmann::json::parse(formatAction(info))["commitInfo"]["operationMetrics"].dump(),
            R"({"execution_time_ms":2.5,"num_added_files":"many"})");
}

TEST(DeltaActions, KeepOnlyTheCountOfTypedStatistics) {
  const Commit commit =
      parseCommit(R"({"add":{"path":"p","size":1,"partitionValues_parsed":{"d":"2020-01-01"},)"
                  R"("stats_parsed":{"numRecords":4,"minValues":{"t":"2020-01-01 00:00:00"}}}})",
                  "f");
  EXPECT_EQ(formatAction(commit.adds.at(0)),
            R"({"add":{"dataChange":true,"modificationTime":0,"partitionValues":{},"path":"p","size":1,)"
            R"("stats":"{\"numRecords\":4}"}})");
}

TEST_F(DeltaCheckpoint, KeepsWhatTheProtocolNames) {
  const std::vector<std::string> expected = {
      restated(kSparkCreate, "\"protocol\""),  restated(kSparkCreate, "\"metaData\""),
      restated(kSparkCreate, "HighWaterMark"), restated(kSparkCreate, "liquid"),
      restated(kSparkDelete, "\"txn\""),       restated(kSparkDelete, "\"remove\""),
      restated(kSparkDelete, "\"add\""),       restated(kRustWrite, "\"add\""),
      restated(kRustWrite, "\"remove\"")};
  EXPECT_EQ(secondCheckpoint({kSparkCreate, kSparkDelete, kRustWrite}), sortedActions(join(expected, "\n")));
}

TEST_F(DeltaCheckpoint, KeepsUnknownKeys) {
  std::vector<std::string> expected;
  for (const std::string& line : split(trim(kFutureWrite), '\n')) expected.push_back(restated(line, ""));
  EXPECT_EQ(secondCheckpoint({kFutureWrite}), sortedActions(join(expected, "\n")));
}

TEST_F(DeltaCheckpoint, IsRefusedForAKeyOfSeveralTypes) {
  EXPECT_TRUE(failsWith(ErrorCode::kUnsupported, "'epoch'", [&] {
    secondCheckpoint({kFutureWrite, R"({"txn":{"appId":"third","version":0,"epoch":"late"}})"});
  }));
}

TEST(DeltaSchema, KeepsFieldMetadataAndDeclaredTypes) {
  const std::string text =
      R"j({"type":"struct","fields":[{"name":"a","type":"long","nullable":false,"metadata":{"comment":"",)j"
      R"j("delta.identity.start":9007199254740993,"delta.columnMapping.id":4,"delta.columnMapping.physicalName":"c"}},)j"
      R"j({"name":"v","type":{"type":"array","containsNull":true,"elementType":{"type":"udt","class":"Point",)j"
      R"j("sqlType":"double"}},"nullable":true,"metadata":{"ml_attr":{"n":[1,null]}}}]})j";
  EXPECT_EQ(formatSchema(parseSchema(text, ColumnMapping::kNone, "t")), nlohmann::json::parse(text).dump());
}

}  // namespace
}  // namespace sandur::delta
