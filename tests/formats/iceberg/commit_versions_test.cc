#include "formats/iceberg/commit/expiry.h"
#include "formats/iceberg/commit_fixture.h"

namespace sandur::iceberg {
namespace {

class CommitVersionTest : public CommitTest {
 protected:
  // Each rival deletes the metadata file before last.
  void appendThrice() {
    for (const char* name : {"x", "y", "z"}) write({.added = {data(name)}});
  }

  const Properties forgetful = {{"write.metadata.delete-after-commit.enabled", "true"},
                                {"write.metadata.previous-versions-max", "1"}};
};

TEST_F(CommitVersionTest, APausedWriterThatRecreatesADeletedVersionTriesAgain) {
  for (const char* version : {"1", "2"}) {
    createTable({{"format-version", version}});
    alter(setProperties(forgetful));
    write({.added = {data("first")}});
    store->beforeCommit = [&] { appendThrice(); };
    write({.added = {data("ours")}});
    EXPECT_EQ(liveFiles(), (Names{"first", "ours", "x", "y", "z"})) << version;
    catalog->dropTable(id, true);
  }
}

TEST_F(CommitVersionTest, AlsoWhenDeletingWasSwitchedOnDuringThePause) {
  createTable({{"write.metadata.previous-versions-max", "1"}});
  store->beforeCommit = [&] {
    write({.added = {data("x")}});
    write({.added = {data("y")}});
    alter(setProperties(forgetful));
  };
  write({.added = {data("ours")}});
  EXPECT_EQ(liveFiles(), (Names{"ours", "x", "y"}));
}

TEST_F(CommitVersionTest, RightfulSuccessorsDoNotMakeItCommitTwice) {
  createTable(forgetful);
  store->afterCommit = [&] { appendThrice(); };
  write({.added = {data("ours")}});
  EXPECT_EQ(liveFiles(), (Names{"ours", "x", "y", "z"}));
  EXPECT_EQ(store->get(warehouse + "/db/t/metadata/version-hint.text"), "5");
}

TEST_F(CommitVersionTest, WhenSuccessorsNoLongerTellTheOutcomeIsUnknown) {
  createTable(forgetful);
  store->put(data("ours").path, "rows");
  store->afterCommit = [&] {
    appendThrice();
    alter(expireSnapshots(*load().metadata, {.olderThanMillis = INT64_MAX}, 0));
  };
  EXPECT_THAT([&] { write({.added = {data("ours")}}); }, fails(ErrorCode::kCommitUnknown, "may or may not"));
  EXPECT_EQ(liveFiles(), (Names{"ours", "x", "y", "z"}));
  EXPECT_TRUE(store->stat(data("ours").path));
}

TEST_F(CommitVersionTest, ALostResponseDeletesNothing) {
  createTable();
  store->put(data("ours").path, "rows");
  store->losesResponse = true;
  EXPECT_THAT([&] { write({.added = {data("ours")}}); }, fails(ErrorCode::kCommitUnknown, "may or may not"));
  EXPECT_EQ(liveFiles(), Names{"ours"});
  EXPECT_TRUE(store->stat(data("ours").path));
}

TEST_F(CommitVersionTest, NorDoesRunningOutOfMemoryAfterTheCommit) {
  createTable();
  store->put(data("ours").path, "rows");
  store->afterCommit = [&] { store->beforeGet = [] { throw std::bad_alloc(); }; };
  EXPECT_THAT([&] { write({.added = {data("ours")}}); }, fails(ErrorCode::kCommitUnknown, "may or may not"));
  store->beforeGet = {};
  EXPECT_EQ(liveFiles(), Names{"ours"});
  EXPECT_TRUE(store->stat(data("ours").path));
}

TEST_F(CommitVersionTest, ALostVersionAfterAStaleHintHidesNoCommit) {
  createTable();
  appendThrice();
  store->put(warehouse + "/db/t/metadata/version-hint.text", "2");
  store->remove(warehouse + "/db/t/metadata/v3.metadata.json");
  EXPECT_EQ(liveFiles(), (Names{"x", "y", "z"}));
  write({.added = {data("ours")}});
  EXPECT_EQ(liveFiles(), (Names{"ours", "x", "y", "z"}));
}

TEST_F(CommitVersionTest, APausedWriterNeitherRevivesADroppedTableNorJoinsItsNamesake) {
  for (const bool madeAgain : {false, true}) {
    createTable();
    store->beforeCommit = [&] {
      catalog->dropTable(id, false);
      if (madeAgain) createTable();
    };
    EXPECT_THAT([&] { write({.added = {data("ours")}}); }, fails(ErrorCode::kConflict, "was dropped"));
    EXPECT_EQ(store->folderExists(warehouse + "/db/t"), madeAgain);
  }
  EXPECT_EQ(liveFiles(), Names{});
}

TEST_F(CommitVersionTest, RetriesEndWhereTheTableSays) {
  createTable({{"commit.retry.num-retries", "0"}});
  store->beforeCommit = [&] { appendThrice(); };
  EXPECT_THAT([&] { write({.added = {data("ours")}}); }, fails(ErrorCode::kConflict, "gave up"));
  EXPECT_EQ(liveFiles(), (Names{"x", "y", "z"}));
}

TEST_F(CommitVersionTest, EachRequirementIsChecked) {
  using Kind = Requirement::Kind;
  createTable();
  write({.added = {data("a")}});
  const Table table = load();
  const std::vector<Requirement> met = {{Kind::kUuid, table.metadata->uuid},
                                        {Kind::kRef, "main", table.metadata->currentSnapshotId()},
                                        {Kind::kRef, "absent"},
                                        {Kind::kLastColumnId, "", 1},
                                        {Kind::kCurrentSchemaId, "", 0},
                                        {Kind::kLastPartitionId, "", 1000},
                                        {Kind::kDefaultSpecId, "", 0},
                                        {Kind::kDefaultSortOrderId, "", 0},
                                        {Kind::kMetadataLocation, table.metadataLocation}};
  const Updates updates = setProperties({{"a", "b"}});
  for (const Requirement& each : met) {
    EXPECT_EQ(catalog->commit(id, {{each.kind, "other", 7}}, updates).outcome,
              CommitResult::Outcome::kConflict);
  }
  EXPECT_EQ(catalog->commit(id, {{Kind::kCreate}}, updates).outcome, CommitResult::Outcome::kConflict);
  EXPECT_EQ(catalog->commit(id, met, updates).table.metadata->properties.at("a"), "b");
}

TEST_F(CommitVersionTest, UpdatesThatLeaveNoValidTableChangeNothing) {
  createTable();
  write({.added = {data("a")}});
  const Table before = load();
  Snapshot overtaken = *before.metadata->currentSnapshot();
  ++overtaken.id;
  EXPECT_EQ(catalog->commit(id, {}, {update::AddSnapshot{overtaken}}).outcome,
            CommitResult::Outcome::kConflict);
  const Schema withoutK{.fields = {{.id = 2, .name = "other", .type = Type::of(TypeKind::kInt)}}};
  const std::vector<Updates> invalid = {{update::AssignUuid{randomUuid()}},
                                        {update::UpgradeFormat{1}},
                                        {update::SetLocation{warehouse + "/elsewhere"}},
                                        {update::SetCurrentSchema{7}},
                                        {update::SetDefaultSpec{}},
                                        {update::AddSchema{withoutK}, update::SetCurrentSchema{}},
                                        {update::SetRef{"b", {.snapshotId = overtaken.id}}}};
  for (const Updates& updates : invalid) EXPECT_THROW(catalog->commit(id, {}, updates), Error);
  EXPECT_EQ(load().metadataLocation, before.metadataLocation);
}

TEST_F(CommitVersionTest, ExpiryGoesByTheAgeOfRefsAndTheirOwnLimits) {
  createTable({{"history.expire.max-snapshot-age-ms", "10"}});
  TableMetadata metadata = *load().metadata;
  for (int64_t n = 1; n <= 6; ++n) {
    metadata.snapshots.push_back({.id = n, .parentId = n - 1, .timestampMillis = n * 100});
    metadata.snapshotLog.push_back({n * 100, n});
  }
  metadata.refs = {{"main", {.snapshotId = 6}},
                   {"branch", {.snapshotId = 4, .maxSnapshotAgeMillis = 750}},
                   {"fresh", {.snapshotId = 2, .isBranch = false, .maxRefAgeMillis = 850}},
                   {"stale", {.snapshotId = 1, .isBranch = false, .maxRefAgeMillis = 850}}};
  const TableMetadata left = applyUpdates(&metadata, expireSnapshots(metadata, {}, 1000));
  std::vector<int64_t> ids;
  for (const Snapshot& snapshot : left.snapshots) ids.push_back(snapshot.id);
  EXPECT_THAT(ids, testing::ElementsAre(2, 3, 4, 6));
  EXPECT_FALSE(left.refs.contains("stale"));
  EXPECT_EQ(left.snapshotAsOf(550), nullptr);
}

}  // namespace
}  // namespace sandur::iceberg
