#pragma once

#include <memory>
#include <string>

#include "session/session_state.h"
#include "table/file_settings.h"
#include "table/scan.h"

// Spark's settings for reading plain files and Delta tables.
namespace sandur::session {

// A reader's `options`, whose keys are in lower case, win over the session's settings.
FileSettings fileSettingsOf(const SessionState& session, const Properties& options = {});

// Whether `settings` say to pass over this Parquet file as it is now.
bool skipsParquetFile(const SessionState& session, const FileSettings& settings, const std::string& path);

std::shared_ptr<const TableScan> withFileSettings(const SessionState& session,
                                                  std::shared_ptr<const TableScan> scan,
                                                  const FileSettings& settings);

}  // namespace sandur::session
