#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "formats/delta/deletion_vector.h"
#include "formats/iceberg/manifest/manifest_reader.h"
#include "formats/iceberg/scan/delete_loader.h"
#include "shortcut/file_paths.h"
#include "shortcut/shortcut.h"
#include "shortcut/to_delta/draft.h"

namespace sandur::shortcut {

// What the versions of one sync share.
struct Source {
  Source(const Services& services, const Shortcut& shortcut, iceberg::Table table);

  // A file's columns with their field ids. `mapped` tells that these come from the name mapping.
  ParquetFooter readFooter(const std::string& location, bool& mapped) const;

  const Services& services;
  const Shortcut& shortcut;
  const iceberg::Table table;
  const ColumnMatching matching;
  FilePaths paths;
  iceberg::DeleteLoader deletes;
};

// A data file that a version is to show.
struct Candidate {
  iceberg::ScanTask task;
  std::string location;
  std::string key;                         // see ShownFiles
  storage::ObjectInfo found;               // manifests can be wrong about sizes
  const delta::AddFile* before = nullptr;  // what the version before has for it
  bool repeated = false;
};

// Makes the add actions of one version, and writes the copies and vectors that they need into `draft`.
class FileTranslator {
 public:
  // Takes the version and the translation from the draft's cursor. `stable` is what hasStableColumns says.
  FileTranslator(Source& source, const Schema& schema, bool stable, Draft& draft);

  // What to read of the manifests.
  iceberg::MetricsChoice metrics() const;

  // Finds the files in the store. One that is missing is kCorrupt.
  std::vector<Candidate> locate(std::vector<iceberg::ScanTask>& tasks);

  // One action for each. Throws kUnsupported for a copy that the options rule out.
  std::vector<delta::AddFile> translate(const std::vector<Candidate>& files);

  // Writes the vectors, and returns whether there are any.
  bool finish();

 private:
  struct Inspection {
    std::optional<CopyReason> misfit;
    std::vector<Field> footer;  // empty when it was not read
    bool mapped = false;
  };

  delta::AddFile translate(const Candidate& candidate, bool probe);
  Inspection inspect(const ScanFile& file, bool readFooter) const;
  delta::AddFile original(const Candidate& candidate, const ScanFile& file, int64_t& rowCount) const;
  bool stillServes(const delta::AddFile& copy, const Inspection& inspection, const ScanFile& file) const;
  delta::AddFile writeCopy(const Candidate& candidate, ScanFile file, CopyReason reason);
  std::shared_ptr<const TableScan> scanOf(ScanFile file) const;
  std::string statisticsOf(const WrittenFile& file) const;

  Source& source_;
  const Schema& schema_;
  const iceberg::Table table_;  // see withFormerTypes
  const bool stable_;
  Draft& draft_;
  const std::vector<Field> columns_;
  std::vector<Field> statsColumns_;
  const FitCheck fit_;
  std::mutex mutex_;  // for the draft and the vectors
  delta::VectorFileWriter vectors_;
};

}  // namespace sandur::shortcut
