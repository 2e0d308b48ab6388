// Takes its input as a file of Iceberg table metadata.
#include "formats/iceberg/model/metadata_json.h"
#include "formats/iceberg/model/table.h"
#include "formats/iceberg/scan/metadata_tables.h"
#include "fuzzing.h"
#include "storage/local/local_store.h"

using namespace sandur;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  fuzz::mayRefuse([&] {
    const std::string location = "/t/metadata/v1.metadata.json";
    const auto metadata = std::make_shared<iceberg::TableMetadata>(
        iceberg::parseMetadataFile(fuzz::bytesOf(data, size), location));
    const auto table = iceberg::Table::of(storage::openLocalStore(), metadata, location);
    for (const iceberg::Snapshot& snapshot : metadata->snapshots) {
      metadata->ancestry(snapshot.id);
      metadata->schemaOf(snapshot);
      metadata->snapshotAsOf(snapshot.timestampMillis);
      table.resolvePath(snapshot.manifestList);
    }
    for (const iceberg::PartitionSpec& spec : metadata->specs) metadata->partitionFields(spec);
    for (const char* name : {"snapshots", "history", "refs"})
      iceberg::readMetadataTable(table, name, nullptr);
    metadata->nameMapping();
    iceberg::parseTableMetadata(iceberg::toJson(*metadata));
  });
  return 0;
}
