// Takes its input as any Avro file, as a manifest and as a manifest list.
#include <sys/mman.h>
#include <unistd.h>

#include <string>

#include "formats/iceberg/avro/container.h"
#include "formats/iceberg/manifest/manifest_reader.h"
#include "formats/iceberg/model/metadata_json.h"
#include "fuzzing.h"
#include "storage/local/local_store.h"

using namespace sandur;

namespace {

// The table that make_seeds.py writes.
constexpr std::string_view kMetadata = R"json({
  "format-version": 3, "table-uuid": "9c12d441-03fe-4693-9a96-a0705ddf69c1", "location": "/t", "next-row-id": 0,
  "last-sequence-number": 9, "last-updated-ms": 1, "last-column-id": 5, "current-schema-id": 0,
  "schemas": [{"type": "struct", "schema-id": 0, "fields": [
    {"id": 1, "name": "id", "required": true, "type": "long"},
    {"id": 2, "name": "name", "required": false, "type": "string"},
    {"id": 3, "name": "price", "required": false, "type": "decimal(9, 2)"},
    {"id": 4, "name": "seen", "required": false, "type": "timestamptz"},
    {"id": 5, "name": "ratio", "required": false, "type": "double"}]}],
  "default-spec-id": 0, "last-partition-id": 1002, "partition-specs": [
    {"spec-id": 0, "fields": []},
    {"spec-id": 1, "fields": [
      {"source-id": 2, "field-id": 1000, "name": "name", "transform": "identity"},
      {"source-id": 3, "field-id": 1001, "name": "price_trunc", "transform": "truncate[100]"},
      {"source-id": 4, "field-id": 1002, "name": "seen_day", "transform": "day"}]}],
  "default-sort-order-id": 0, "sort-orders": [{"order-id": 0, "fields": []}]})json";

std::string fileHolding(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  fuzz::require(ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return "/proc/self/fd/" + std::to_string(file);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto table = iceberg::Table::of(
      storage::openLocalStore(),
      std::make_shared<iceberg::TableMetadata>(iceberg::parseTableMetadata(kMetadata)), "");
  const std::string_view bytes = fuzz::bytesOf(data, size);

  fuzz::mayRefuse([&] {
    avro::FileReader reader(bytes);
    while (avro::Decoder* record = reader.next()) record->skip(reader.schema());
  });
  fuzz::mayRefuse([&] { iceberg::readManifestList(table, {.id = 1, .manifestList = fileHolding(bytes)}); });

  const auto inspect = [](const iceberg::ManifestEntry& entry) {
    for (const Field& field : table.metadata->schema().fields) entry.file.statsOf(field);
    entry.file.onlyDataFile();
    table.resolvePath(entry.file.path);
  };
  for (const int spec : {0, 1}) {
    for (const auto content : {iceberg::ManifestContent::kData, iceberg::ManifestContent::kDeletes}) {
      const iceberg::ManifestFile manifest{.length = std::ssize(bytes), .specId = spec, .content = content};
      const auto metrics = spec == 0 ? iceberg::MetricsChoice::of({2}) : iceberg::MetricsChoice::all();
      fuzz::mayRefuse([&] { iceberg::decodeManifest(table, manifest, bytes, metrics, inspect); });
    }
  }
  return 0;
}
