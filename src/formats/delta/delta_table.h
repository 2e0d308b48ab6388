#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "formats/delta/log.h"
#include "table/format.h"

namespace sandur::delta {

// Stands before each read, of `version` or else the latest, and lets a shortcut check its source. It gives
// the snapshot to read, or nothing for the log's own.
using ReadHook = std::function<std::optional<Snapshot>(const Log& log, std::optional<int64_t> version,
                                                       ReadOptions::OnLag onLag)>;

// Delta tables, which can only be read.
std::unique_ptr<TableFormat> makeFormat(std::shared_ptr<const TableServices> services, ReadHook hook);

}  // namespace sandur::delta
