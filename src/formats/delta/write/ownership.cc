#include "formats/delta/write/ownership.h"

#include "base/error.h"
#include "base/ids.h"
#include "formats/delta/write/features.h"
#include "storage/location.h"
#include "table/json.h"

namespace sandur::delta {
namespace {

// Iceberg's writers put a UUID in the name of each file, and unlike Spark's and Delta's no "part-" before it.
bool isNamedAsByIceberg(std::string_view name) {
  constexpr size_t kUuidSize = 36;
  if (name.starts_with("part-") || !name.ends_with(".parquet")) return false;
  for (; name.size() > kUuidSize; name.remove_prefix(1)) {
    if (parseUuid(name.substr(0, kUuidSize))) return true;
  }
  return false;
}

}  // namespace

void requireWritable(const OpenTable& table) {
  // The record of shortcut/record.h.
  const Log& log = table.log();
  if (const auto record = storage::getIfExists(*log.store(), storage::child(log.folder(), "_sandur.json"))) {
    const std::string source = JsonLine::tryParse(*record).peek("source").content();
    fail(ErrorCode::kUnsupported,
         "{} is a shortcut, and can only be read. Write to the Iceberg table that it shows{}", table.name(),
         source.empty() ? "" : ", which is at " + storage::resolve(log.table(), source));
  }
  const Snapshot& outline = table.outline();
  if (outline.version() < 0) return;
  requireKnownFeatures(outline.protocol(), table.name());
}

void requireNoOtherTable(const OpenTable& table) {
  const Log& log = table.log();
  // An Iceberg table may keep its files in a folder "data" that is far from its metadata.
  const std::string data =
      storage::nameOf(log.table()) == "data" ? log.table() : storage::child(log.table(), "data");
  for (const storage::ObjectInfo& file : log.store()->list(log.table(), {.recursive = true})) {
    const std::string name = storage::nameOf(file.location);
    const std::string folder = storage::parentOf(file.location);
    const bool ofIceberg = name.ends_with(".metadata.json") || name.ends_with(".metadata.json.gz") ||
                           (storage::isWithin(data, file.location) && isNamedAsByIceberg(name));
    if (!ofIceberg && (storage::nameOf(folder) != "_delta_log" || folder == log.folder())) continue;
    fail(ErrorCode::kAnalysis,
         "{} cannot be created in {}, where {} belongs to {} table. Give it a folder of its own",
         table.name(), log.table(), file.location, ofIceberg ? "an Iceberg" : "another Delta");
  }
}

}  // namespace sandur::delta
