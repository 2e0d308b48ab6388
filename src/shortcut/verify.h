#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shortcut/shortcut.h"

namespace sandur::shortcut {

struct Verdict {
  // kExpired: Iceberg no longer has the snapshot or the schema of an earlier version.
  enum class Result : uint8_t { kEqual, kExpired, kDifferent, kFailed };

  int64_t version = 0;
  std::optional<int64_t> snapshotId;
  Result result = Result::kEqual;
  std::optional<int64_t> rows;
  std::string detail;
};

// Reads the latest version, or each one, as a Delta reader does, and compares its rows with those of its
// Iceberg snapshot. A file that is missing or damaged on either side gives kFailed. It writes nothing.
std::vector<Verdict> verify(const Services& services, const Shortcut& shortcut, bool allVersions);

}  // namespace sandur::shortcut
