#include "formats/iceberg/commit/summary.h"

#include <fmt/format.h>

#include "formats/iceberg/manifest/manifest_reader.h"

namespace sandur::iceberg {
namespace {

struct SummaryTotal {
  std::string_view of;
  std::string_view removedVerb;
};

constexpr SummaryTotal kSummaryTotals[] = {{"records", "deleted"},          {"data-files", "deleted"},
                                           {"files-size", "removed"},       {"delete-files", "removed"},
                                           {"position-deletes", "removed"}, {"equality-deletes", "removed"}};

}  // namespace

void SummaryBuilder::count(const DataFile& file, const std::string& dataVerb, const std::string& verb) {
  partitions_.insert(partitionKey(file.specId, file.partition));
  counts_[verb + "-files-size"] += file.isDeletionVector() ? file.contentSize.value_or(0) : file.sizeInBytes;
  if (file.content == FileContent::kData) {
    counts_[dataVerb + "-data-files"] += 1;
    counts_[dataVerb + "-records"] += file.recordCount;
    return;
  }
  const std::string kind = verb + (file.content == FileContent::kPositionDeletes ? "-position" : "-equality");
  counts_[verb + "-delete-files"] += 1;
  counts_[file.isDeletionVector() ? verb + "-dvs" : kind + "-delete-files"] += 1;
  counts_[kind + "-deletes"] += file.recordCount;
}

int64_t SummaryBuilder::counted(std::string_view key) const {
  const auto found = counts_.find(key);
  return found == counts_.end() ? 0 : found->second;
}

Properties SummaryBuilder::build(const Table& table, const Snapshot* parent, std::string operation) const {
  Properties summary = {{"operation", std::move(operation)},
                        {"changed-partition-count", std::to_string(partitions_.size())}};
  for (const auto& [key, count] : counts_) {
    if (count > 0) summary[key] = std::to_string(count);
  }

  std::optional<SummaryBuilder> recount;
  const auto totalBefore = [&](std::string_view of) -> int64_t {
    if (parent == nullptr) return 0;
    const auto recorded = parseNumber<int64_t>(propertyOr(parent->summary, fmt::format("total-{}", of), ""));
    if (recorded && *recorded >= 0) return *recorded;
    if (!recount) {
      recount.emplace();
      for (const auto& entries :
           readManifests(table, readManifestList(table, *parent), MetricsChoice::none())) {
        for (const ManifestEntry& entry : entries) {
          if (entry.isLive()) recount->added(entry.file);
        }
      }
    }
    return recount->counted(fmt::format("added-{}", of));
  };
  for (const auto& [of, removedVerb] : kSummaryTotals) {
    const int64_t total = totalBefore(of) + counted(fmt::format("added-{}", of)) -
                          counted(fmt::format("{}-{}", removedVerb, of));
    // One that an earlier writer got wrong is left out, and so counted afresh by the next commit.
    if (total >= 0) summary[fmt::format("total-{}", of)] = std::to_string(total);
  }
  return summary;
}

}  // namespace sandur::iceberg
