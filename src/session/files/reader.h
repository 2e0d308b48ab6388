#pragma once

#include <optional>
#include <string>
#include <vector>

#include "session/files/text_table.h"

// Spark's readers of plain files.
namespace sandur::session {

struct FileRequest {
  std::string format;              // "csv", "json" or "parquet"
  std::vector<std::string> paths;  // absolute; see listAsSpark
  Properties options;              // with keys in lower case
  std::optional<std::vector<Field>> schema;
};

struct OpenedFiles {
  dialect::RelationPtr relation;
  size_t count = 0;
};

// Finds the files and their columns now. Each scan of the result reads those files and no others.
OpenedFiles openFiles(Context& context, FileRequest request);
// The same for CSV and JSON, before it is a relation.
TextTable openText(Context& context, FileRequest request);

// The rows of what openFiles() gave.
dialect::PlanPtr scanFiles(const dialect::RelationPtr& files);

// csv.`location`, json.`location` and parquet.`location`. The first reads as `sandur import` does.
dialect::PlanPtr readFilesAt(Context& context, const std::string& format, const std::string& location);

}  // namespace sandur::session
