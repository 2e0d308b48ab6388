#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "session/session_state.h"

// Writing a folder of plain files as Spark does, all or nothing.
namespace sandur::session {

struct FileWrite {
  enum class Mode : uint8_t {
    kErrorIfExists,
    kIgnore,
    kAppend,
    kOverwrite,            // all that is there, or the partitions that have the values of `partition`
    kOverwritePartitions,  // those that it has rows for; as kOverwrite if that could only be one
  };

  std::string format;  // as writtenFileFormat gives it
  std::string folder;  // absolute
  dialect::PlanPtr rows;
  Properties options;  // with keys in lower case; as in Spark, unknown ones are passed over
  std::vector<std::string> partitioning;  // the columns of the key=value folders
  Mode mode = Mode::kErrorIfExists;

  // These two are for the folder of a table, where k=01 and k=1 are one partition of an int.
  bool ofTable = false;
  std::map<std::string, Value> partition;  // by the names of `partitioning`

  std::string tag = "00000";  // follows "part-" in the name of each file
};

// "csv", "json", "parquet" or "text", for any of Spark's names of it. Throws kUnsupported for another format.
std::string writtenFileFormat(std::string_view name);
// "json" for org.apache.spark.sql.json, and so on.
std::string shortFormatName(std::string_view name);
bool isWrittenFileFormat(std::string_view format);

// Returns the number of rows. Each folder gets them in their order, in one file unless maxRecordsPerFile says
// otherwise. No old file goes before all new ones are written, so `rows` may read the folder.
int64_t writePlainFiles(SessionState& session, const FileWrite& write);

// Whether readers of the folder see the files of a write that had this tag.
bool hasFilesOfTag(SessionState& session, const std::string& folder, const std::string& tag);

// Throws kAnalysis, with Spark's class, unless files of the format can hold these columns.
void checkFileColumns(const std::string& format, const std::vector<Field>& stored,
                      const std::vector<Field>& partitioning);

// Whether the option partitionOverwriteMode, or else the setting, says dynamic.
bool overwritesFilesDynamically(const Properties& options, const Properties& settings);

// In any letter case. Throws kAnalysis, which begins with `role`.
const dialect::Column& columnNamed(const dialect::Plan& rows, const std::string& name, std::string_view role);

}  // namespace sandur::session
