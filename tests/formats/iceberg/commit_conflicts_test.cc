#include "formats/iceberg/commit/refs.h"
#include "formats/iceberg/commit_fixture.h"

namespace sandur::iceberg {
namespace {

// The table holds the file "a" in partition 1 and "b" in partition 2.
class CommitConflictTest : public CommitTest {
 protected:
  void SetUp() override {
    createTable();
    write({.added = {a, b}});
  }

  // Commits `ours`, which was worked out before the rival's commit. Returns why it conflicts, if it does.
  std::string race(SnapshotChange ours, const std::function<void()>& rival) {
    Transaction transaction = begin();
    transaction.write(std::move(ours));
    rival();
    try {
      transaction.commit();
      return "";
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::kConflict);
      return error.what();
    }
  }

  std::string race(SnapshotChange ours, const SnapshotChange& rival) {
    return race(std::move(ours), [&] { write(rival); });
  }

  SnapshotChange deleteRows(const std::string& name, const DataFile& from,
                            FileFormat format = FileFormat::kParquet) {
    DataFile deletes = from;
    deletes.path = data(name).path;
    deletes.content = FileContent::kPositionDeletes;
    deletes.format = format;
    deletes.referencedDataFile = from.path;
    deletes.recordCount = 1;
    if (deletes.isDeletionVector()) deletes.contentOffset = deletes.contentSize = 4;
    return {.added = {deletes}, .deletedFrom = {from}};
  }

  SnapshotChange deleteByKey(const std::string& name) { return deleteByKey(data(name)); }

  static SnapshotChange deleteByKey(DataFile deletes) {
    deletes.content = FileContent::kEqualityDeletes;
    deletes.equalityIds = {1};
    return {.added = {deletes}};
  }

  // Copy-on-write, of the rows with k = 1.
  SnapshotChange updateA(Isolation isolation = Isolation::kSerializable) {
    return {.added = {data("a2")},
            .removed = {a},
            .conflictFilter = Predicate{Predicate::Op::kIn, 1, {Value::ofInt(1)}},
            .isolation = isolation};
  }

  SnapshotChange compactA() { return {.added = {data("packed")}, .removed = {a}, .operation = "replace"}; }

  // Adds spec 1, with one bucket of k, and spec 2, which is unpartitioned.
  void addSpecs() {
    PartitionSpec buckets = load().metadata->defaultSpec();
    buckets.id = 1;
    buckets.fields[0].fieldId += 1;
    buckets.fields[0].name = "k_bucket";
    buckets.fields[0].transform = Transform::parse("bucket[1]");
    alter({update::AddSpec{buckets}, update::AddSpec{{.id = 2}}});
  }

  DataFile inSpec(int specId, const std::string& name) const {
    DataFile file = data(name, 0);
    file.specId = specId;
    if (specId == 2) file.partition.clear();
    return file;
  }

  SnapshotChange compactAInto(int specId) {
    return {.added = {inSpec(specId, "packed")}, .removed = {a}, .operation = "replace"};
  }

  static auto says(const std::string& words) { return testing::HasSubstr(words); }

  const DataFile a = data("a", 1);
  const DataFile b = data("b", 2);
};

TEST_F(CommitConflictTest, AnAppendConflictsWithNothing) {
  EXPECT_EQ(race({.added = {data("c")}}, {.replaces = SnapshotChange::Replaces::kEverything}), "");
  EXPECT_EQ(liveFiles(), Names{"c"});
}

TEST_F(CommitConflictTest, SerializableRefusesNewRowsThatMayMatch) {
  EXPECT_THAT(race(updateA(), {.added = {data("c", 1)}}), says("added rows"));
  EXPECT_EQ(race(updateA(), {.added = {data("d", 2)}}), "");
  EXPECT_EQ(liveFiles(), (Names{"a2", "b", "c", "d"}));
}

TEST_F(CommitConflictTest, SnapshotIsolationAllowsThem) {
  EXPECT_EQ(race(updateA(Isolation::kSnapshot), {.added = {data("c", 1)}}), "");
  EXPECT_EQ(liveFiles(), (Names{"a2", "b", "c"}));
}

TEST_F(CommitConflictTest, NewRowsAreFoundInAMergedManifest) {
  alter({update::SetProperties{{{"commit.manifest.min-count-to-merge", "2"}}}});
  const auto rival = [&] {
    write({.added = {data("c", 1)}});
    write({.added = {data("d", 2)}});
  };
  EXPECT_THAT(race(updateA(), rival), says("added rows"));
}

TEST_F(CommitConflictTest, CompactionOfOtherFilesAddsNoRows) {
  write({.added = {data("c")}});
  EXPECT_EQ(race(updateA(), {.added = {data("packed")}, .removed = {data("c")}, .operation = "replace"}), "");
}

TEST_F(CommitConflictTest, AFileIsRewrittenOnlyOnce) {
  EXPECT_THAT(race(updateA(Isolation::kSnapshot), compactA()), says("removed or rewrote"));
  EXPECT_EQ(liveFiles(), (Names{"packed", "b"}));
}

TEST_F(CommitConflictTest, DeletesNeedTheirDataFile) {
  EXPECT_THAT(race(deleteRows("x", a), compactA()), says("removed or rewrote"));
}

TEST_F(CommitConflictTest, ARewriteDoesNotBringDeletedRowsBack) {
  EXPECT_THAT(race(compactA(), deleteRows("x", a)), says("deleted rows"));
  EXPECT_THAT(race(updateA(Isolation::kSnapshot), deleteRows("y", a)), says("deleted rows"));
  EXPECT_THAT(race(updateA(Isolation::kSnapshot), deleteByKey("z")), says("deleted rows"));
  EXPECT_EQ(race(updateA(), deleteRows("w", b)), "");
}

TEST_F(CommitConflictTest, EqualityDeletesStillApplyAfterACompactionThatRacedThem) {
  EXPECT_EQ(race(compactA(), deleteByKey("z")), "");
  EXPECT_EQ(liveFiles(), (Names{"packed", "b", "z"}));
  const Table table = load();
  const ManifestFile newest = readManifestList(table, *table.metadata->currentSnapshot()).front();
  EXPECT_EQ(readManifest(table, newest).at(0).sequenceNumber, 1);
}

TEST_F(CommitConflictTest, ACompactionDoesNotMoveRowsOutOfReachOfNewEqualityDeletes) {
  addSpecs();
  ASSERT_THAT(race(compactAInto(1), deleteByKey("y")), says("deleted rows"));
  EXPECT_THAT(race(compactAInto(2), deleteByKey("z")), says("deleted rows"));
  EXPECT_EQ(liveFiles(), (Names{"a", "b", "y", "z"}));
}

TEST_F(CommitConflictTest, ACompactionDoesNotMoveRowsIntoReachOfNewEqualityDeletes) {
  addSpecs();
  EXPECT_THAT(race(compactAInto(1), deleteByKey(inSpec(1, "z"))), says("deleted rows"));
}

TEST_F(CommitConflictTest, ACompactionMovesRowsPastEqualityDeletesThatAreGlobalEarlierOrElsewhere) {
  addSpecs();
  write(deleteByKey(inSpec(1, "earlier")));
  const auto rival = [&] {
    write(deleteByKey(inSpec(2, "global")));
    write(deleteByKey(data("elsewhere", 2)));
  };
  EXPECT_EQ(race(compactAInto(1), rival), "");
  const Table table = load();
  const ManifestFile newest = readManifestList(table, *table.metadata->currentSnapshot()).front();
  EXPECT_EQ(readManifest(table, newest).at(0).sequenceNumber, 2);  // that of "earlier", which so misses it
}

TEST_F(CommitConflictTest, PositionDeletesAddUpButAnUpdateOfTheirFileConflicts) {
  EXPECT_EQ(race(deleteRows("x", a), deleteRows("y", a)), "");
  SnapshotChange update = deleteRows("u", a);
  update.added.push_back(data("updated"));
  EXPECT_THAT(race(update, deleteRows("z", a)), says("deleted rows"));
}

TEST_F(CommitConflictTest, ADataFileHasOneVector) {
  alter({update::UpgradeFormat{3}});
  const auto vector = [&](const std::string& name) { return deleteRows(name, a, FileFormat::kPuffin); };
  EXPECT_THAT(race(vector("x"), vector("y")), says("deleted rows"));
  write(vector("z"));
  EXPECT_EQ(liveFiles(), (Names{"a", "b", "z"}));
}

TEST_F(CommitConflictTest, DeletesGoWithTheirDataFileAndNoSooner) {
  write(deleteRows("x", a));
  write(deleteRows("y", b));
  write(deleteByKey("z"));
  write(updateA());
  EXPECT_EQ(liveFiles(), (Names{"a2", "b", "y", "z"}));
  EXPECT_THAT(load().metadata->currentSnapshot()->summary,
              testing::IsSupersetOf(Properties{{"total-records", "20"}, {"total-delete-files", "2"}}));
}

TEST_F(CommitConflictTest, ARollbackOrAnUpgradeRulesOutARowChange) {
  const int64_t first = load().metadata->currentSnapshot()->id;
  write({.added = {data("c", 2)}});
  EXPECT_THAT(race(updateA(), [&] { alter(rollBackTo(*load().metadata, first)); }), says("rolled back"));
  EXPECT_THAT(race(deleteRows("x", a), [&] { alter({update::UpgradeFormat{3}}); }), says("format version"));
}

TEST_F(CommitConflictTest, BranchesDoNotConflictWithEachOther) {
  EXPECT_EQ(race(updateA(), {.branch = "side", .removed = {a}}), "");
  EXPECT_THAT(race({.branch = "side", .added = {data("c")}}, [&] { alter({update::RemoveRef{"side"}}); }),
              says("dropped branch"));
}

TEST_F(CommitConflictTest, TheLoserLeavesNoFile) {
  const SnapshotChange ours = updateA();
  store->put(ours.added[0].path, "rows");
  const auto fileCount = [&] { return store->list(warehouse, {.recursive = true}).size(); };
  const size_t before = fileCount();
  EXPECT_NE(race(ours, [&] { alter({update::RemoveRef{"main"}}); }), "");
  EXPECT_FALSE(store->stat(ours.added[0].path));
  EXPECT_EQ(fileCount(), before);  // with the rival's metadata file
}

}  // namespace
}  // namespace sandur::iceberg
