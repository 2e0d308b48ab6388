// What every ObjectStore must do. tests/storage/test_store_contract.py also runs it on Azurite and MinIO.
#include <algorithm>
#include <cstring>

#include "base/clock.h"
#include "base/parallel.h"
#include "storage/remote/cloud_settings.h"
#include "storage/remote/upload.h"
#include "storage/store_fixture.h"

namespace sandur::storage {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::string contractLocation() {
  const std::string given = processEnvironment("SANDUR_CONTRACT_LOCATION");
  return given.empty() ? std::filesystem::temp_directory_path().string() : given;
}

class StoreContract : public StoreFixture {
 protected:
  StoreContract() : StoreFixture(contractLocation()) {}

  void putAll(std::initializer_list<const char*> files) {
    for (const char* name : files) store->put(at(name), name);
  }
};

// No two stretches of it are alike.
std::string countingBytes(size_t size) {
  std::string bytes(size, '\0');
  for (size_t offset = 0; offset + sizeof offset <= size; offset += sizeof offset) {
    std::memcpy(bytes.data() + offset, &offset, sizeof offset);
  }
  return bytes;
}

TEST_F(StoreContract, PutsReplacesAndRemoves) {
  store->put(at("a/b/c"), "old");
  store->put(at("a/b/c"), std::string("new\0bytes", 9));
  EXPECT_EQ(store->get(at("a/./b//c")), std::string("new\0bytes", 9));
  const ObjectInfo info = store->stat(at("a/b/c")).value();
  EXPECT_EQ(info.location, at("a/b/c"));
  EXPECT_EQ(info.size, 9);
  EXPECT_NEAR(info.modifiedMillis, nowMillis(), 3'600'000);
  store->remove(at("a/b/c"));
  store->remove(at("a/b/c"));
  EXPECT_FALSE(store->stat(at("a/b/c")));
}

TEST_F(StoreContract, NamesWhatIsMissing) {
  putAll({"folder/file"});
  store->makeFolder(at("empty"));
  for (const char* name : {"none", "folder", "empty", "folder/file/below"}) {
    EXPECT_THAT([&] { store->get(at(name)); }, failsWith(ErrorCode::kNotFound, at(name)));
    EXPECT_THAT([&] { store->open(at(name)); }, failsWith(ErrorCode::kNotFound, at(name)));
    EXPECT_FALSE(store->stat(at(name))) << name;
    EXPECT_FALSE(getIfExists(*store, at(name))) << name;
  }
  EXPECT_THAT(names("none"), IsEmpty());
  EXPECT_THAT(names("folder/file"), IsEmpty());
}

TEST_F(StoreContract, KeepsEmptyObjects) {
  store->put(at("put"), "");
  store->create(at("streamed"))->finish();
  EXPECT_EQ(store->get(at("put")), "");
  EXPECT_EQ(store->open(at("streamed"))->info().size, 0);
  EXPECT_THAT(names(""), ElementsAre("put", "streamed"));
}

TEST_F(StoreContract, TakesNamesLiterally) {
  std::vector<std::string> files = {"p=100%25/f", "p=a b/f+g", "p=@x&y=<z>/f",
                                    "p=a?b#c/f",  "p=氷/f",    "p=10:30/'f'"};
  for (const std::string& name : files) store->put(at("from/" + name), name);
  store->moveFolder(at("from"), at("to"));
  for (std::string& name : files) {
    EXPECT_EQ(store->get(at("to/" + name)), name);
    name.insert(0, "to/");
    EXPECT_THAT(names(parentOf(name)), ElementsAre(name));
  }
  std::ranges::sort(files);
  EXPECT_EQ(names("", {.recursive = true}), files);
}

TEST_F(StoreContract, ReadsRangesAndNoFurther) {
  store->put(at("digits"), "0123456789");
  const auto reader = store->open(at("digits"));
  std::string buffer(4, ' ');
  reader->read(6, buffer.data(), 4);
  reader->read(10, buffer.data(), 0);
  EXPECT_EQ(buffer, "6789");
  EXPECT_THAT([&] { reader->read(7, buffer.data(), 4); }, failsWith(ErrorCode::kCorrupt, at("digits")));
  EXPECT_THAT([&] { reader->read(-1, buffer.data(), 1); }, failsWith(ErrorCode::kCorrupt));
}

TEST_F(StoreContract, StreamsALargeObject) {
  const std::string bytes = countingBytes(2 * kUploadPartBytes + 12'345);
  const auto writer = store->create(at("large"));
  for (size_t offset = 0; offset < bytes.size(); offset += 1'000'003) {
    writer->append(std::string_view(bytes).substr(offset, 1'000'003));
  }
  EXPECT_THAT(names(""), IsEmpty());
  writer->finish();
  EXPECT_TRUE(store->get(at("large")) == bytes);

  const auto reader = store->open(at("large"));
  const auto readSome = [&](size_t i) {
    std::string part(i == 0 ? kUploadPartBytes + 1 : 1000, '\0');
    reader->read(static_cast<int64_t>(i * 3'000'001 + 5), part.data(), part.size());
    EXPECT_TRUE(part == bytes.substr(i * 3'000'001 + 5, part.size())) << i;
  };
  parallelFor(4, readSome, 4);
}

TEST_F(StoreContract, NeverMixesTwoVersionsInOneReader) {
  store->put(at("file"), std::string(1 << 20, 'a'));
  const auto reader = store->open(at("file"));
  store->put(at("file"), std::string(1 << 20, 'b'));
  try {
    char last = 0;
    reader->read((1 << 20) - 1, &last, 1);
    EXPECT_EQ(last, 'a');
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::kConflict);
  }
}

TEST_F(StoreContract, AnUnfinishedWriterLeavesNothing) {
  store->create(at("small"))->append("bytes");
  store->create(at("large"))->append(std::string(kUploadPartBytes + 1, 'x'));
  EXPECT_THAT(names("", {.unfinished = true}), IsEmpty());
}

TEST_F(StoreContract, PutIfAbsentKeepsTheFirst) {
  EXPECT_EQ(store->putIfAbsent(at("v1"), "first"), PutOutcome::kCreated);
  EXPECT_EQ(store->putIfAbsent(at("v1"), "second"), PutOutcome::kExists);
  EXPECT_EQ(store->get(at("v1")), "first");
  EXPECT_THAT(names(""), ElementsAre("v1"));
}

TEST_F(StoreContract, PutIfAbsentHasOneWinner) {
  for (int round = 0; round < 5; ++round) {
    const std::string location = at(std::to_string(round));
    std::vector<PutOutcome> outcomes(8);
    parallelFor(8, [&](size_t i) { outcomes[i] = store->putIfAbsent(location, std::to_string(i)); }, 8);
    EXPECT_EQ(std::ranges::count(outcomes, PutOutcome::kExists), 7);
    EXPECT_EQ(outcomes.at(std::stoul(store->get(location))), PutOutcome::kCreated);
  }
}

TEST_F(StoreContract, SeesWhatAnotherStoreReplaced) {
  const std::string manifest = at(randomUuid() + "-m0.avro");
  store->put(manifest, "entries");
  for (const char* name : {"v1.metadata.json", "plain.avro"}) {
    store->put(at(name), "old");
    EXPECT_EQ(store->get(at(name)), "old");
    openStore({})->put(at(name), "new");
    EXPECT_EQ(store->get(at(name)), "new");
  }
  store->removeFolder(root);
  EXPECT_FALSE(getIfExists(*store, manifest));
}

TEST_F(StoreContract, ListsInOrder) {
  putAll({"t/b", "t/a/x", "t/a/y/z", "t/a.txt", "t/c/x", "t2/x"});
  store->makeFolder(at("t/empty"));
  EXPECT_THAT(names("t"), ElementsAre("t/a/", "t/a.txt", "t/b", "t/c/", "t/empty/"));
  EXPECT_THAT(names("t", {.recursive = true}), ElementsAre("t/a.txt", "t/a/x", "t/a/y/z", "t/b", "t/c/x"));
  EXPECT_THAT(names("t", {.startAfter = "b"}), ElementsAre("t/c/", "t/empty/"));
  EXPECT_THAT(names("t", {.startAfter = "a"}), ElementsAre("t/a.txt", "t/b", "t/c/", "t/empty/"));
  EXPECT_THAT(names("t", {.recursive = true, .startAfter = "a/x"}), ElementsAre("t/a/y/z", "t/b", "t/c/x"));
  EXPECT_THAT(names("t", {.prefix = "a"}), ElementsAre("t/a/", "t/a.txt"));
  EXPECT_EQ(store->list(at("t/c")).at(0).size, 5);
}

TEST_F(StoreContract, ListsManyPages) {
  constexpr size_t kFiles = 1010;  // S3 gives 1000 at a time
  parallelFor(kFiles, [&](size_t i) { store->put(at(std::to_string(10'000 + i)), "x"); }, 8);
  const std::vector<std::string> listed = names("");
  ASSERT_EQ(listed.size(), kFiles);
  EXPECT_EQ(listed.back(), "11009");
}

TEST_F(StoreContract, MakesAndRemovesFolders) {
  store->makeFolder(at("a/b"));
  store->makeFolder(at("a/b"));
  putAll({"c/d/file", "c/d/e/file", "c/d2/file", "file"});
  for (const char* name : {"a", "a/b", "c", "c/d"}) EXPECT_TRUE(store->folderExists(at(name))) << name;
  for (const char* name : {"none", "file", "c/d/f"}) EXPECT_FALSE(store->folderExists(at(name))) << name;
  EXPECT_THAT(names("a/b"), IsEmpty());

  store->removeFolder(at("c/d"));
  EXPECT_THAT(names("c"), ElementsAre("c/d2/"));
  store->removeFolder(at("c/d2"));
  store->removeFolder(at("a"));
  store->removeFolder(at("none/none"));
  EXPECT_THAT(names(""), ElementsAre("c/", "file"));
}

TEST_F(StoreContract, PrunesOnlyFoldersWithoutFiles) {
  for (const char* name : {"a/empty/inner", "a/full", "b/inner"}) store->makeFolder(at(name));
  putAll({"a/full/file"});
  for (const char* name : {"a", "b", "none", "a/full/file"}) store->pruneFolder(at(name));
  EXPECT_THAT(names(""), ElementsAre("a/"));
  EXPECT_THAT(names("a"), ElementsAre("a/full/"));
  EXPECT_EQ(store->get(at("a/full/file")), "a/full/file");
}

TEST_F(StoreContract, MovesAFolder) {
  putAll({"from/a", "from/b/c", "taken/x"});
  EXPECT_THAT([&] { store->moveFolder(at("from"), at("taken")); }, failsWith(ErrorCode::kAlreadyExists));
  EXPECT_THAT([&] { store->moveFolder(at("none"), at("to")); }, failsWith(ErrorCode::kNotFound));
  store->moveFolder(at("from"), at("deep/to"));
  EXPECT_THAT(names("", {.recursive = true}), ElementsAre("deep/to/a", "deep/to/b/c", "taken/x"));
  EXPECT_FALSE(store->folderExists(at("from")));
  EXPECT_EQ(store->get(at("deep/to/b/c")), "from/b/c");
}

}  // namespace
}  // namespace sandur::storage
