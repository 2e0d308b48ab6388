#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/iceberg/manifest/manifest.h"
#include "storage/object_store.h"

// Both write in the format version of `metadata`, with the codec of write.avro.compression-codec.
namespace sandur::iceberg {

// Writes at least one entry, all of one spec and either all data or all deletes. Added and deleted
// entries get `snapshotId`. The result's sequence numbers are unassigned as far as they depend on the
// commit, so the manifest can be used again when the commit is retried.
ManifestFile writeManifest(storage::ObjectStore& store, const std::string& location,
                           const TableMetadata& metadata, int64_t snapshotId,
                           std::span<const ManifestEntry> entries);

// Writes the list at `snapshot.manifestList`, giving the snapshot's sequence number to what is
// unassigned. In version 3 it also hands out row ids from metadata.nextRowId, and sets the snapshot's
// firstRowId and addedRows; the table's next row id is then their sum.
void writeManifestList(storage::ObjectStore& store, const TableMetadata& metadata, Snapshot& snapshot,
                       std::vector<ManifestFile> manifests);

}  // namespace sandur::iceberg
