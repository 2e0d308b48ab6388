#include "formats/delta/log.h"

#include "fixtures.h"
#include "formats/delta/deletion_vector.h"

namespace sandur::delta {
namespace {

using Paths = std::vector<std::string>;

Paths pathsOf(const Snapshot& snapshot) {
  Paths paths;
  for (const AddFile& file : snapshot.files()) paths.push_back(file.path);
  return paths;
}

class DeltaLog : public DeltaTableTest {
 protected:
  // Version N adds the file "N", and its commit file is modified at the Nth time.
  void commitAt(const std::vector<int64_t>& times) {
    for (int64_t version = 0; version < std::ssize(times); ++version) {
      Commit commit{.info = CommitInfo{.timestamp = times[version]},
                    .adds = {{.path = std::to_string(version)}}};
      if (version == 0) {
        commit.protocol = Protocol{};
        commit.metadata = metadata;
      }
      ASSERT_EQ(log.commit(version, commit), storage::PutOutcome::kCreated);
    }
  }

  Metadata metadata{.id = "id", .schemaString = schemaOf({{"a", "long"}})};
};

TEST(DeltaSnapshot, KnowsAFileByItsPathAndVector) {
  const AddFile plain{.path = "a%20b"};
  const AddFile marked{.path = "a%20b", .deletionVector = DeletionVector{'u', "x", 1, 34, 1}};
  Snapshot snapshot;
  snapshot.apply({.adds = {plain, {.path = "/c"}}});
  snapshot.apply({.removes = {RemoveFile::of(plain, 0, true)}, .adds = {marked}});
  snapshot.apply({.removes = {RemoveFile::of(plain, 0, true), {.path = "file:///c"}}});
  EXPECT_EQ(pathsOf(snapshot), Paths{"a%20b"});
  EXPECT_TRUE(*snapshot.find("a b") == marked);
  EXPECT_EQ(snapshot.tombstones().size(), 2);

  snapshot.apply({.adds = {{.path = "/c", .size = 1}}});
  snapshot.apply({.adds = {{.path = "/c", .size = 2}}});
  EXPECT_EQ(snapshot.find("/c")->size, 2);
  EXPECT_EQ(snapshot.files().size(), 2);
  EXPECT_EQ(snapshot.tombstones().size(), 1);
  EXPECT_EQ(snapshot.version(), 4);

  snapshot.apply({.adds = {plain}});
  EXPECT_TRUE(*snapshot.find("a b") == plain);
  EXPECT_EQ(snapshot.files().size(), 2);
}

TEST_F(DeltaLog, PublishesEachVersionOnce) {
  EXPECT_EQ(log.latestVersion(), std::nullopt);
  EXPECT_TRUE(failsWith(ErrorCode::kNotFound, "not a Delta table", [&] { log.snapshot(); }));
  commitAt({1000, 2000});
  EXPECT_EQ(log.commit(1, {.adds = {{.path = "other"}}}), storage::PutOutcome::kExists);
  EXPECT_EQ(log.latestVersion(), 1);
  EXPECT_EQ(pathsOf(log.snapshot()), (Paths{"0", "1"}));
  EXPECT_EQ(pathsOf(log.snapshot(0)), Paths{"0"});
  EXPECT_TRUE(failsWith(ErrorCode::kNotFound, "no version 2", [&] { log.snapshot(2); }));
}

TEST_F(DeltaLog, NamesAGapUnlessACheckpointCoversIt) {
  commitAt({1, 2, 3, 4});
  const Snapshot second = log.snapshot(2);
  store->remove(log.commitLocation(1));
  EXPECT_TRUE(failsWith(ErrorCode::kCorrupt, log.commitLocation(1), [&] { log.snapshot(); }));
  log.writeCheckpoint(second);
  EXPECT_EQ(pathsOf(log.snapshot()), (Paths{"0", "1", "2", "3"}));
  EXPECT_TRUE(failsWith(ErrorCode::kCorrupt, log.commitLocation(1), [&] { log.versionAt(2); }));
  store->remove(log.commitLocation(0));
  EXPECT_TRUE(failsWith(ErrorCode::kNotFound, "oldest that can be read is 2", [&] { log.snapshot(1); }));
  store->put(log.commitLocation(INT64_C(1) << 60), "{}");
  EXPECT_TRUE(failsWith(ErrorCode::kCorrupt, log.commitLocation(4), [&] { log.snapshot(); }));
}

TEST_F(DeltaLog, TakesTheLastCheckpointAsAHint) {
  commitAt({1, 2, 3});
  log.writeCheckpoint(log.snapshot(1));
  store->put(inLog("00000000000000000002.checkpoint.0000000001.0000000002.parquet"), "one part of two");
  store->put(inLog("00000000000000000002.checkpoint.parquet"), "");
  for (const char* hint : {"", "nonsense", R"({"version":-1})", R"({"version":2})", R"({"version":99})"}) {
    store->put(inLog("_last_checkpoint"), hint);
    EXPECT_EQ(log.latestVersion(), 2) << hint;
    EXPECT_EQ(pathsOf(log.snapshot()), (Paths{"0", "1", "2"})) << hint;
  }
}

TEST_F(DeltaLog, ReadsSidecarsAndMissesNone) {
  store->put(inLog("00000000000000000005.checkpoint." + randomUuid() + ".json"),
             formatCommit({.protocol = Protocol{}, .metadata = metadata}) +
                 R"({"sidecar":{"path":"a%20b.parquet"}})");
  EXPECT_TRUE(failsWith(ErrorCode::kCorrupt, "_sidecars/a b.parquet", [&] { log.snapshot(); }));
  store->put(inLog("_sidecars/a b.parquet"), formatAction(AddFile{.path = "x"}));
  EXPECT_EQ(pathsOf(log.snapshot()), Paths{"x"});
}

TEST_F(DeltaLog, TravelsByFileTimesThatAlwaysIncrease) {
  commitAt({1000, 5000, 3000, 9000});
  for (const auto& [millis, version] : {std::pair{1000, 0}, {4999, 0}, {5000, 1}, {5001, 2}, {99999, 3}}) {
    EXPECT_EQ(log.versionAt(millis), version) << millis;
  }
  EXPECT_TRUE(failsWith(ErrorCode::kNotFound, "as old as", [&] { log.versionAt(999); }));
  const std::vector<HistoryEntry> history = log.history(2);
  ASSERT_EQ(history.size(), 2);
  EXPECT_EQ(history[1].version, 2);
  EXPECT_EQ(history[1].timestampMillis, 5001);
  EXPECT_TRUE(log.history(0).empty());
}

TEST_F(DeltaLog, TravelsByInCommitTimestampsFromWhereTheyBegin) {
  commitAt({1000, 2000});
  metadata.configuration = {{"delta.enableInCommitTimestamps", "true"},
                            {"delta.inCommitTimestampEnablementVersion", "2"}};
  store->put(log.commitLocation(2),
             formatCommit({.info = CommitInfo{.inCommitTimestamp = 3000}, .metadata = metadata}));
  store->put(log.commitLocation(3), formatCommit({.info = CommitInfo{.inCommitTimestamp = 4000}}));
  for (const auto& [millis, version] : {std::pair{1999, 0}, {2999, 1}, {3000, 2}, {3999, 2}, {4000, 3}}) {
    EXPECT_EQ(log.versionAt(millis), version) << millis;
  }
  EXPECT_EQ(log.history().front().timestampMillis, 4000);
}

TEST_F(DeltaLog, RefusesUnknownFeaturesOnlyWhereTheyApply) {
  commitAt({1});
  log.commit(1, {.protocol = Protocol{3, 7, {"timestampNtz", "catalogManaged"}, {}}});
  log.commit(2, {.protocol = Protocol{4, 7}});
  log.commit(3, {.protocol = Protocol{1, 7, {}, {"anyWriterFeature"}}});
  EXPECT_TRUE(failsWith(ErrorCode::kUnsupported, ": catalogManaged.", [&] { log.snapshot(1); }));
  EXPECT_TRUE(failsWith(ErrorCode::kUnsupported, "reader version 4", [&] { log.snapshot(2); }));
  EXPECT_EQ(pathsOf(log.snapshot()), Paths{"0"});
}

TEST_F(DeltaLog, KeepsSeveralVectorsInOneFile) {
  const Bitmap few{1, 5};
  const Bitmap far{0, uint64_t{1} << 40};
  VectorFileWriter writer("_dv", randomUuidBytes());
  const DeletionVector first = writer.add(few);
  DeletionVector second = writer.add(far);
  const std::string file = storage::child(log.table(), writer.relativePath());
  const auto refused = [&] {
    return failsWith(ErrorCode::kCorrupt, file, [&] { readVector(*store, log.table(), second); });
  };
  EXPECT_TRUE(refused());

  writer.write(*store, log.table());
  EXPECT_TRUE(readVector(*store, log.table(), first) == few);
  EXPECT_TRUE(readVector(*store, log.table(), second) == far);
  second.storageType = 'p';
  second.pathOrInlineDv = "file://" + file;
  EXPECT_TRUE(readVector(*store, "/elsewhere", second) == far);
  ++second.cardinality;
  EXPECT_TRUE(refused());
}

TEST_F(DeltaLog, ReadsTheVectorsOfTheProtocolsExamples) {
  EXPECT_EQ(vectorLocation("s3://mytable", {'u', "ab^-aqEH.-t@S}K{vb[*k^"}),
            "s3://mytable/ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin");
  const DeletionVector inlined{'i', "^Bg9^0rr910000000000iXQKl0rr91000f55c8Xg0@@D72lkbi5=-{L", std::nullopt,
                               44, 6};
  EXPECT_TRUE(readVector(*store, "/t", inlined) == (Bitmap{3, 4, 7, 11, 18, 29}));
  for (const DeletionVector& bad :
       {DeletionVector{'u', "short"}, {'i', "1234"}, {'i', "#####"}, {'i', "00000", 0, 9}}) {
    EXPECT_TRUE(failsWith(ErrorCode::kCorrupt, "/t", [&] { readVector(*store, "/t", bad); }));
  }
}

}  // namespace
}  // namespace sandur::delta
