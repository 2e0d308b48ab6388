#pragma once

#include <vector>

#include "formats/iceberg/manifest/data_file.h"
#include "session/context.h"

namespace sandur::session {

// Writes one position delete file for each of `dataFiles`. `positions` has a file's present location and a
// position in it; rows of other files are left out.
std::vector<iceberg::DataFile> writePositionDeletes(Context& context, const iceberg::Table& table,
                                                    const std::vector<iceberg::DataFile>& dataFiles,
                                                    const dialect::PlanPtr& positions);

}  // namespace sandur::session
