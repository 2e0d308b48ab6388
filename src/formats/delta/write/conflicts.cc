#include "formats/delta/write/conflicts.h"

#include <algorithm>
#include <unordered_set>

#include "base/error.h"
#include "formats/delta/delta_scan.h"
#include "formats/delta/paths.h"
#include "formats/delta/table_details.h"
#include "formats/delta/write/row_tracking.h"

namespace sandur::delta {
namespace {

bool mayHoldMatch(const OpenTable& read, const Commit& own, std::vector<AddFile> files,
                  const Predicate& filter) {
  if (files.empty()) return false;
  if (filter.op == Predicate::Op::kTrue) return true;
  Snapshot some;
  some.apply({.protocol = own.protocol.value_or(read.outline().protocol()),
              .metadata = own.metadata.value_or(read.outline().metadata()),
              .adds = std::move(files)});
  return !DeltaScan(read.log(), std::move(some), read.services().localToInstant).select(filter).empty();
}

bool shareAFile(const Commit& own, const Commit& rival) {
  std::unordered_set<std::string> theirs;
  for (const RemoveFile& file : rival.removes) theirs.insert(decodePath(file.path));
  for (const AddFile& file : rival.adds) theirs.insert(decodePath(file.path));
  const auto isTheirs = [&](const auto& file) { return theirs.contains(decodePath(file.path)); };
  return std::ranges::any_of(own.removes, isTheirs) || std::ranges::any_of(own.adds, isTheirs);
}

Metadata withoutMarks(Metadata metadata) {
  TableSchema schema = parseSchema(metadata.schemaString, ColumnMapping::kNone, metadata.id);
  for (auto& [id, entries] : schema.fieldMetadata) entries.erase(kIdentityMarkKey);
  metadata.schemaString = formatSchema(schema);
  return metadata;
}

}  // namespace

bool differOnlyInMarks(const Metadata& before, const Metadata& after) {
  return before.id == after.id && after.schemaString.find(kIdentityMarkKey) != std::string::npos &&
         withoutMarks(before) == withoutMarks(after);
}

void requireNoConflict(const OpenTable& read, const Commit& own, const std::optional<Predicate>& lookedFor,
                       int64_t version, const Commit& rival) {
  const auto refuse = [&](ErrorClass kind, std::string_view deed) {
    const std::string operation = rival.info ? rival.info->operation : "";
    fail(kind,
         "Conflict: in version {} of {}, another writer{} {}. Nothing was changed; run the statement again",
         version, read.name(), operation.empty() ? "" : "'s " + operation, deed);
  };
  if (rival.protocol && *rival.protocol != read.outline().protocol())
    refuse("DELTA_PROTOCOL_CHANGED"_class, "changed the protocol");
  if (rival.metadata && (own.metadata || !differOnlyInMarks(read.outline().metadata(), *rival.metadata)))
    refuse("DELTA_METADATA_CHANGED"_class, "changed the columns or the properties");

  for (const DomainMetadata& domain : own.domains) {
    if (domain.domain != kRowTrackingDomain &&
        std::ranges::count(rival.domains, domain.domain, &DomainMetadata::domain) > 0)
      refuse("DELTA_CONCURRENT_TRANSACTION"_class, "changed " + domain.domain);
  }
  for (const SetTransaction& transaction : own.transactions) {
    if (std::ranges::count(rival.transactions, transaction.appId, &SetTransaction::appId) > 0)
      refuse("DELTA_CONCURRENT_TRANSACTION"_class, "wrote for the application " + transaction.appId);
  }

  if (lookedFor) {
    std::vector<AddFile> added;
    std::ranges::copy_if(rival.adds, std::back_inserter(added), &AddFile::dataChange);
    if (mayHoldMatch(read, own, std::move(added), *lookedFor))
      refuse("DELTA_CONCURRENT_APPEND"_class, "added rows that this statement should have seen");
    std::vector<AddFile> removed;
    for (const RemoveFile& file : rival.removes) {
      if (const AddFile* known = read.snapshot()->find(file.path)) removed.push_back(*known);
    }
    if (mayHoldMatch(read, own, std::move(removed), *lookedFor))
      refuse("DELTA_CONCURRENT_DELETE_READ"_class, "removed a file that this statement has read");
  }
  if (shareAFile(own, rival))
    refuse("DELTA_CONCURRENT_DELETE_DELETE"_class, "changed a file that this statement changes too");
}

}  // namespace sandur::delta
