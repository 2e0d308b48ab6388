#include <gtest/gtest.h>

#include <random>
#include <set>

#include "base/ids.h"
#include "formats/iceberg/avro/container.h"
#include "formats/iceberg/manifest/avro_schemas.h"
#include "formats/iceberg/manifest/manifest_reader.h"
#include "formats/iceberg/manifest/manifest_writer.h"
#include "formats/iceberg/scan/delete_index.h"
#include "formats/iceberg/scan/deletion_vector.h"
#include "formats/iceberg/scan/file_filter.h"
#include "storage/location.h"
#include "support/failures.h"

namespace sandur::iceberg {
namespace {

class IcebergManifest : public testing::Test {
 protected:
  void TearDown() override { store->removeFolder(folder); }

  // Of one column, with id 1. Spec 0 applies the transform to it, and spec 1 is unpartitioned.
  Table tableOf(const Type& type, std::string_view transform, int version = 2) const {
    const PartitionField field{
        .sourceId = 1, .fieldId = 1000, .name = "p", .transform = Transform::parse(transform)};
    TableMetadata metadata{.formatVersion = version,
                           .location = folder,
                           .schemas = {{.fields = {{.id = 1, .name = "a", .type = type}}}},
                           .specs = {{.fields = {field}}, {.id = 1}},
                           .sortOrders = {{}},
                           .properties = {{"write.metadata.metrics.default", "truncate(2)"}}};
    return Table::of(store, std::make_shared<TableMetadata>(std::move(metadata)), "");
  }

  // The entry of a file that holds these values, which must be of one partition.
  static ManifestEntry entryOf(const Table& table, std::string path, const std::vector<Value>& values) {
    ColumnStats stats{.valueCount = values.size(), .nullCount = 0, .nanCount = 0};
    for (const Value& value : values) {
      if (value.isNull() || value.isNan()) {
        ++*(value.isNull() ? stats.nullCount : stats.nanCount);
        continue;
      }
      stats.lower = stats.lower.isNull() ? value : std::min(stats.lower, value);
      stats.upper = std::max(stats.upper, value);
    }
    const TableMetadata& metadata = *table.metadata;
    const Value partition =
        metadata.spec(0).fields[0].transform.apply(metadata.schema().fields[0].type, values[0]);
    return {.file = dataFileOf(metadata, 0,
                               {.path = std::move(path),
                                .rowCount = std::ssize(values),
                                .partition = {partition},
                                .stats = {{1, stats}}})};
  }

  // As the list of a snapshot with id 7 and sequence number 3 gives it.
  ManifestFile commit(const Table& table, const std::vector<ManifestEntry>& entries) const {
    Snapshot snapshot{.id = 7, .sequenceNumber = 3, .manifestList = storage::child(folder, "list.avro")};
    writeManifestList(*store, *table.metadata, snapshot,
                      {writeManifest(*store, storage::child(folder, "m.avro"), *table.metadata, 7, entries)});
    return readManifestList(table, snapshot).at(0);
  }

  std::shared_ptr<storage::ObjectStore> store = storage::openStore({});
  std::string folder = storage::normalize(storage::child(testing::TempDir(), randomUuid()));
  Type integer = Type::of(TypeKind::kInt);
};

TEST_F(IcebergManifest, EntriesInheritFromTheList) {
  for (const int version : {1, 2, 3}) {
    const Table table = tableOf(integer, "truncate[10]", version);
    std::vector<ManifestEntry> written = {entryOf(table, "new", {Value::ofInt(-1), Value::ofInt(-2)}),
                                          entryOf(table, "old", {Value{}})};
    written[1] = {
        .status = EntryStatus::kExisting, .snapshotId = 6, .sequenceNumber = 2, .file = written[1].file};
    const ManifestFile manifest = commit(table, written);
    const std::vector<ManifestEntry> read = readManifest(table, manifest);
    ASSERT_EQ(read.size(), 2);
    EXPECT_EQ(manifest.minSequenceNumber, version == 1 ? 0 : 2);
    for (size_t i = 0; i < 2; ++i) {
      if (version == 3) written[i].file.firstRowId = 2 * i;
      EXPECT_TRUE(read[i].file == written[i].file) << version;
      EXPECT_EQ(read[i].snapshotId, 7 - i);
      EXPECT_EQ(read[i].sequenceNumber, version == 1 ? 0 : 3 - i);
    }
  }
}

TEST_F(IcebergManifest, ADayIsReadAsAnIntOrAsADate) {
  const Table table = tableOf(Type::of(TypeKind::kDate), "day");
  const ManifestFile manifest = commit(table, {entryOf(table, "f", {Value::ofInt(19000)})});
  const std::string dated = store->get(manifest.path);
  avro::FileReader source(dated);
  avro::Decoder* entry = source.next();
  avro::FileWriter plain(manifestSchema(2, {{.id = 1000, .name = "p", .type = integer}}), avro::Codec::kNull,
                         {});
  plain.next().writeFixed(entry->readFixed(entry->remaining()));
  for (const std::string& bytes : {dated, std::move(plain).finish()}) {
    store->put(manifest.path, bytes);
    EXPECT_EQ(readManifest(table, manifest).at(0).file.partition.at(0).asInt(), 19000);
  }
}

TEST_F(IcebergManifest, OneThatIsCutAtTheEndOfABlockIsRefused) {
  const Table table = tableOf(integer, "identity");
  const ManifestFile manifest =
      commit(table, std::vector(200, entryOf(table, std::string(1000, 'f'), {Value{}})));
  const std::string bytes = store->get(manifest.path);
  const std::string marker = bytes.substr(bytes.size() - 16);
  store->put(manifest.path, bytes.substr(0, bytes.rfind(marker, bytes.size() - 17) + 16));
  EXPECT_TRUE(failsWith(ErrorCode::kCorrupt, "m.avro: it is cut short, with 1",
                        [&] { readManifest(table, manifest); }));
}

TEST_F(IcebergManifest, DeletesApplyBySequenceNumberPartitionAndPath) {
  const Table table = tableOf(integer, "identity");
  ManifestEntry data = entryOf(table, "/data", {Value::ofInt(1)});
  data.sequenceNumber = 5;
  DeleteIndex index(table);
  const auto add = [&](int64_t sequence, DataFile file, std::optional<int> partition) {
    file.specId = partition ? 0 : 1;
    if (partition) file.partition = {Value::ofInt(*partition)};
    if (file.content == FileContent::kEqualityDeletes) file.equalityIds = {1};
    index.add(
        std::make_shared<ManifestEntry>(ManifestEntry{.sequenceNumber = sequence, .file = std::move(file)}));
  };
  const auto applying = [&] {
    std::set<std::string> paths;
    for (const DeleteFile& deletes : index.deletesFor(data)) paths.insert(deletes->file.path);
    return paths;
  };
  using enum FileContent;
  add(4, {.content = kPositionDeletes, .path = "older"}, 1);
  add(5, {.content = kPositionDeletes, .path = "positions"}, 1);
  add(5, {.content = kPositionDeletes, .path = "other file", .referencedDataFile = "/other"}, 1);
  add(5, {.content = kEqualityDeletes, .path = "same commit"}, 1);
  add(6, {.content = kEqualityDeletes, .path = "keys"}, 1);
  add(6, {.content = kEqualityDeletes, .path = "other partition"}, 2);
  add(6, {.content = kEqualityDeletes, .path = "global"}, std::nullopt);
  EXPECT_EQ(applying(), (std::set<std::string>{"positions", "keys", "global"}));

  const DataFile vector{.content = kPositionDeletes,
                        .format = FileFormat::kPuffin,
                        .path = "vector",
                        .referencedDataFile = "/data"};
  add(7, vector, 1);
  EXPECT_EQ(applying(), (std::set<std::string>{"vector", "keys", "global"}));
  add(8, vector, 1);
  EXPECT_TRUE(failsWith(ErrorCode::kCorrupt, "2 deletion vectors", applying));
}

TEST_F(IcebergManifest, AVectorWithAnyByteChangedIsRefused) {
  Bitmap rows;
  rows.addRange(10, 5000);
  rows.add(uint64_t{1} << 40);
  const DataFile data{.path = "data"};
  const auto written =
      writeDeletionVectors(*store, storage::child(folder, "v"), {{&data, {}}, {&data, rows}});
  EXPECT_TRUE(readDeletionVector(tableOf(integer, "void"), written.at(1)) == rows);
  const std::string blob = encodeVectorBlob(rows);
  for (size_t i = 0; i < blob.size(); ++i) {
    std::string damaged = blob;
    damaged[i] ^= 1;
    EXPECT_TRUE(failsWith(ErrorCode::kCorrupt, "here", [&] { decodeVectorBlob(damaged, "here"); })) << i;
  }
}

// Values near the places where transforms and bounds go wrong.
Value edgeValue(const Type& type, std::mt19937_64& random) {
  const auto oneOf = [&]<typename T>(std::initializer_list<T> choices) {
    return choices.begin()[random() % choices.size()];
  };
  const auto step = static_cast<int64_t>(random() % 25) - 12;
  if (type.is(TypeKind::kDouble))
    return Value::ofDouble(oneOf({-0.0, 0.0, 1.5, -1.5, HUGE_VAL, std::nan("")}));
  if (type.is(TypeKind::kDecimal)) return Value::ofDecimal(oneOf({0, 128, -32768}) + step);
  if (type.is(TypeKind::kString) || type.is(TypeKind::kBinary)) {
    const char* highest = type.is(TypeKind::kString) ? "\xf4\x8f\xbf\xbf" : "\xff";
    std::string text;
    for (size_t i = random() % 5; i > 0; --i) text += oneOf({"a", "b", "\x7f", "\xed\x9f\xbf", highest});
    return Value::ofString(text);
  }
  const int64_t end = (type.is(TypeKind::kInt) || type.is(TypeKind::kDate) ? INT32_MAX : INT64_MAX) - 12;
  const int64_t period = type.is(TypeKind::kTimestampTz) ? oneOf({1, 24, 24 * 365}) * 3'600'000'000 : 365;
  return Value::ofInt(oneOf({int64_t{0}, period, -period, end, -end - 1}) + step);
}

Predicate randomFilter(const Type& type, std::mt19937_64& random) {
  using Op = Predicate::Op;
  Predicate filter{.op = static_cast<Op>(2 + random() % 10), .fieldId = 1};
  if (filter.op <= Op::kOr) filter.children = {randomFilter(type, random), randomFilter(type, random)};
  if (filter.op >= Op::kIn) filter.values.push_back(edgeValue(type, random));
  if (filter.op == Op::kIn) filter.values.push_back(edgeValue(type, random));
  return filter;
}

bool holds(const Predicate& filter, const Value& value) {
  using Op = Predicate::Op;
  if (filter.op == Op::kAnd) return holds(filter.children[0], value) && holds(filter.children[1], value);
  if (filter.op == Op::kOr) return holds(filter.children[0], value) || holds(filter.children[1], value);
  if (value.isNull()) return filter.op == Op::kIsNull;
  switch (filter.op) {
    case Op::kIn: return value == filter.values[0] || value == filter.values[1];
    case Op::kNotEq: return value != filter.values[0];
    case Op::kLt: return value < filter.values[0];
    case Op::kLtEq: return value <= filter.values[0];
    case Op::kGt: return value > filter.values[0];
    case Op::kGtEq: return value >= filter.values[0];
    default: return filter.op == Op::kNotNull;
  }
}

TEST_F(IcebergManifest, PruningNeverDropsAFileThatHoldsAMatch) {
  using enum TypeKind;
  std::mt19937_64 random(1);  // NOLINT(*-random-generator-seed, cert-*): a failure must repeat
  for (const Type& type : {integer, Type::of(kLong), Type::of(kDouble), Type::decimal(9, 2), Type::of(kDate),
                           Type::of(kTimestampTz), Type::of(kString), Type::of(kBinary)}) {
    for (const char* name :
         {"identity", "bucket[3]", "truncate[1]", "truncate[7]", "year", "month", "day", "hour", "void"}) {
      const Transform transform = Transform::parse(name);
      if (!transform.accepts(type)) continue;
      SCOPED_TRACE(fmt::format("{} of {}", name, sqlTypeName(type)));
      const Table table = tableOf(type, name);
      int skipped = 0;
      for (int round = 0; round < 4; ++round) {
        std::map<std::string, std::vector<Value>> files;
        for (int row = 0; row < 1 + 3 * round; ++row) {
          const Value value = random() % 8 == 0 ? Value{} : edgeValue(type, random);
          files[partitionKey(0, {transform.apply(type, value)})].push_back(value);
        }
        std::vector<ManifestEntry> entries;
        for (const auto& [key, values] : files) entries.push_back(entryOf(table, key, values));
        const ManifestFile manifest = commit(table, entries);
        entries = readManifest(table, manifest);
        for (int attempt = 0; attempt < 100; ++attempt) {
          const Predicate predicate = randomFilter(type, random);
          const FileFilter filter(*table.metadata, table.metadata->schema(), predicate);
          for (const ManifestEntry& entry : entries) {
            if (filter.mayMatch(manifest) && filter.mayMatch(entry.file)) continue;
            ++skipped;
            for (const Value& value : files.at(entry.file.path)) ASSERT_FALSE(holds(predicate, value));
          }
        }
      }
      EXPECT_GT(skipped, 0);
    }
  }
}

}  // namespace
}  // namespace sandur::iceberg
