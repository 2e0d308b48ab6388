#pragma once

#include <string>
#include <vector>

#include "session/files/folder_columns.h"
#include "table/file_settings.h"

namespace sandur::session {

// Those of the first file by name. With `merges`, also the columns and nested fields that only others have.
std::vector<Field> parquetColumns(Context& context, const std::vector<ListedFile>& files, bool merges);

// `columns`, which are found by name and are NULL where a file lacks them, then those of key=value folders.
dialect::RelationPtr parquetRelation(Context& context, std::string name, const std::vector<ListedFile>& files,
                                     std::vector<Field> columns, const GivenType& given,
                                     const FileSettings& settings = {});

}  // namespace sandur::session
