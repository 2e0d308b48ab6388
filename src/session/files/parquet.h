#pragma once

#include "formats/files/parquet.h"
#include "session/files/services.h"
#include "session/settings/file_settings.h"

namespace sandur::session {

using files::GivenType;

inline std::vector<Field> parquetColumns(SessionState& session, const std::vector<files::ListedFile>& listed,
                                         bool merges) {
  return files::parquetColumns(fileServices(session), listed, merges);
}

// An import passes over no file, whatever the settings say.
inline dialect::RelationPtr parquetRelation(SessionState& session, std::string name,
                                            const std::vector<files::ListedFile>& listed,
                                            std::vector<Field> columns, const GivenType& given) {
  auto scan = files::parquetScan(fileServices(session), std::move(name), listed, std::move(columns), given);
  return engine::tableRelation(withFileSettings(session, std::move(scan), {}));
}

}  // namespace sandur::session
