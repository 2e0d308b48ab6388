#include "session/files/file_writer.h"

#include <algorithm>
#include <optional>
#include <set>

#include "base/error.h"
#include "dialect/functions/types.h"
#include "dialect/functions/values/value_cast.h"
#include "dialect/functions/values/value_format.h"
#include "dialect/row_order.h"
#include "formats/files/folder_walk.h"
#include "formats/files/write/partition_folders.h"
#include "formats/files/write/staged_files.h"
#include "formats/files/write/text_file.h"
#include "formats/files/write/text_lines.h"
#include "session/cache.h"
#include "session/dml/write_command.h"
#include "session/dml/writer_options.h"
#include "session/files/services.h"
#include "session/files/write_guard.h"
#include "storage/location.h"
#include "table/collation.h"
#include "table/parquet_codec.h"
#include "table/spark_schema.h"

namespace sandur::session {
namespace {

std::vector<Field> fieldsOfFileColumns(const std::vector<dialect::Column>& columns) {
  std::vector<Field> fields;
  for (const dialect::Column& column : columns) fields.push_back({.name = column.name, .type = column.type});
  makeOptional(fields);
  return fields;
}

class PlainFileWriter {
 public:
  PlainFileWriter(SessionState& session, const FileWrite& write)
      : session_(session),
        write_(write),
        settings_(fileServices(session).settings),
        zone_(propertyOr(write.options, "timezone", settings_.timeZone)),
        mostFileRows_(mostFileRowsOf(write.options, session.settings)) {
    dialect::checkTimeZone(zone_);
    std::set<const dialect::Column*> taken;
    for (const std::string& name : write.partitioning) {
      const dialect::Column& column = columnNamed(*write.rows, name, "Partition");
      taken.insert(&column);
      partitioning_.emplace_back(column).name = name;
    }
    for (const dialect::Column& column : write.rows->output) {
      if (!column.hidden && !taken.contains(&column)) stored_.push_back(column);
    }
    checkFileColumns(write.format, fieldsOfFileColumns(stored_), fieldsOfFileColumns(partitioning_));
  }

  int64_t run() {
    using enum FileWrite::Mode;
    const bool needsNew = write_.mode == kErrorIfExists || write_.mode == kIgnore;
    if (needsNew && files::pathExists(*session_.store, write_.folder)) return findTaken();
    const bool overwrites = write_.mode == kOverwrite || write_.mode == kOverwritePartitions;
    dynamic_ = write_.mode == kOverwritePartitions && write_.partition.size() < partitioning_.size();
    const auto guard = [&] { requireWritableFolder(session_, write_.folder, overwrites, write_.ofTable); };
    guard();

    files::StagedFiles staged(*session_.store, write_.folder,
                              overwrites && !dynamic_ && write_.partition.empty(), marksSuccess());
    const int64_t rows = write_.format == "parquet" ? writeParquet(staged) : writeText(staged);
    session_.engine.checkInterrupt();
    if (overwrites) guard();  // a table may have been made there meanwhile
    if (!needsNew) {
      staged.publish(overwrites ? replacedPartitions() : nullptr);
    } else if (!staged.publishIfNew()) {
      return findTaken();
    }
    session_.cache().refreshFiles(write_.folder);
    return rows;
  }

 private:
  int64_t findTaken() const {
    if (write_.mode == FileWrite::Mode::kIgnore) return 0;
    fail("PATH_ALREADY_EXISTS"_class,
         "Path {} already exists. Set mode as \"overwrite\" to overwrite the existing path", write_.folder);
  }

  // Spark's dynamic overwrite leaves none either.
  bool marksSuccess() const {
    const std::string key = "mapreduce.fileoutputcommitter.marksuccessfuljobs";
    const Properties& settings = session_.settings;
    const bool usual = booleanProperty(settings, key, booleanProperty(settings, "spark.hadoop." + key, true));
    return !dynamic_ && booleanProperty(write_.options, key, usual);
  }

  // The rows of each folder together and in their order, as `values`, and then that folder.
  dialect::PlanPtr inFolders(std::vector<dialect::NamedExpr> values) const {
    if (partitioning_.empty()) return dialect::project(write_.rows, std::move(values));
    const dialect::Column folder{dialect::newColumnId(), "folder", Type::of(TypeKind::kString)};
    dialect::PlanPtr rows = write_.rows;
    const dialect::ExprPtr position = dialect::numberRows(rows, {});
    rows = dialect::extend(rows, {folder}, {files::partitionPathOf(partitioning_, zone_)});
    values.push_back({folder.name, dialect::columnRef(folder)});
    return dialect::project(dialect::sort(rows, {{dialect::columnRef(folder)}, {position}}),
                            std::move(values));
  }

  std::string nextFile(files::StagedFiles& staged, const std::string& folder, std::string_view ending) {
    if (write_.ofTable && std::ranges::any_of(split(folder, '/'), files::isHiddenName))
      fail(ErrorCode::kBadValue, "The partition {} cannot be written: readers pass over such a folder",
           folder);
    return staged.add(
        storage::child(folder, fmt::format("part-{}-{}{}c{:03}{}", write_.tag, staged.id(),
                                           folder.empty() ? '-' : '.', filesIn_[folder]++, ending)));
  }

  int64_t writeParquet(files::StagedFiles& staged) {
    const Properties& options = write_.options;
    const ParquetCodec codec = parquetCodecNamed(
        propertyOr(options, "compression",
                   propertyOr(options, "parquet.compression",
                              propertyOr(session_.settings, kParquetCodecSetting, "snappy"))),
        "The compression of Parquet files");
    engine::WriteSpec spec{.columns = fieldsOfFileColumns(stored_),
                           .storedIds = StoredIds::kNone,
                           .ordered = true,
                           .codec = std::string(codec.name),
                           .mostFileRows = mostFileRows_,
                           .ordersInBatches = partitioning_.empty(),
                           .evenIfEmpty = partitioning_.empty()};
    if (!partitioning_.empty()) spec.partitionTypes = {Type::of(TypeKind::kString)};
    // Parquet has no type for these.
    const Type row = Type::structOf(spec.columns);
    if (dialect::holdsKind(row, TypeKind::kYearMonthInterval) ||
        dialect::holdsKind(row, TypeKind::kDayTimeInterval) || dialect::holdsKind(row, TypeKind::kTime) ||
        holdsCollation(row))
      spec.footerKeys.emplace(kSparkSchemaKey, formatSparkSchema(spec.columns));
    spec.nextPath = [&](const std::vector<Value>& partition) {
      return nextFile(staged, partition.empty() ? "" : partition.front().asString(), codec.ending);
    };
    std::vector<dialect::NamedExpr> values;
    for (const dialect::Column& column : stored_) values.push_back({column.name, dialect::columnRef(column)});
    int64_t rows = 0;
    for (const WrittenFile& file : session_.engine.write(inFolders(std::move(values)), spec))
      rows += file.rowCount;
    return rows;
  }

  int64_t writeText(files::StagedFiles& staged) {
    const files::TextLines lines = files::textLinesOf(write_.format, stored_, write_.options, settings_);
    const files::TextPacking packing = files::TextPacking::of(write_.format, write_.options);
    std::optional<files::TextFile> file;
    std::string folder;
    int64_t rows = 0;
    int64_t rowsBefore = 0;  // this file
    const auto startFile = [&] {
      if (file) file->finish();
      file.emplace(*session_.store, nextFile(staged, folder, packing.ending), packing).append(lines.header);
      rowsBefore = rows;
    };
    if (partitioning_.empty()) startFile();
    const auto stream = session_.engine.run(inFolders({{"line", lines.line}}));
    for (Value::Items row; stream->next(row); ++rows) {
      if (row.size() > 1 && row[1].asString() != folder) {
        folder = row[1].asString();
        startFile();
      } else if (mostFileRows_ > 0 && rows - rowsBefore == mostFileRows_) {
        startFile();
      }
      if (row[0].isNull()) continue;
      file->append(row[0].asString());
      file->append(lines.lineEnd);
    }
    if (file) file->finish();
    return rows;
  }

  std::string folderOfValue(const dialect::Column& column, const Value& value) const {
    return files::partitionFolderName(
        column.name, value.isNull()
                         ? value
                         : Value::ofString(dialect::valueToText(value, column.type, dialect::TimeZone(zone_),
                                                                dialect::TextStyle::kCast)));
  }

  // The first folders of an old file's path, as this write would name those of its partition.
  std::vector<std::string> partitionOf(const std::string& path) const {
    std::vector<std::string> folders = split(path, '/');
    folders.resize(std::min(folders.size() - 1, partitioning_.size()));
    for (size_t i = 0; write_.ofTable && i < folders.size(); ++i) {
      const files::FolderValues values = files::folderValues("/t", "/t/" + folders[i] + "/file");
      if (values.empty() || !equalsIgnoreCase(values[0].first, partitioning_[i].name)) continue;
      const Value& text = values[0].second;
      const Value value = text.isNull()
                              ? text
                              : dialect::castText(text.asString(), partitioning_[i].type,
                                                  dialect::TimeZone(zone_), dialect::CastMode::kChecked);
      if (text.isNull() || !value.isNull()) folders[i] = folderOfValue(partitioning_[i], value);
    }
    return folders;
  }

  files::StagedFiles::Replaces replacedPartitions() const {
    return [this](const std::string& path) {
      const std::vector<std::string> folders = partitionOf(path);
      if (folders.size() < partitioning_.size()) return false;
      if (dynamic_) return filesIn_.contains(join(folders, "/"));
      for (size_t i = 0; i < folders.size(); ++i) {
        const auto given = write_.partition.find(partitioning_[i].name);
        if (given != write_.partition.end() && folders[i] != folderOfValue(partitioning_[i], given->second))
          return false;
      }
      return true;
    };
  }

  SessionState& session_;
  const FileWrite& write_;
  files::ReadSettings settings_;
  std::string zone_;
  int64_t mostFileRows_;
  std::vector<dialect::Column> stored_;
  std::vector<dialect::Column> partitioning_;
  bool dynamic_ = false;
  std::map<std::string, int64_t> filesIn_;  // by their folder
};

}  // namespace

// A record stands for files that may not be in their places yet.
bool hasFilesOfTag(SessionState& session, const std::string& folder, const std::string& tag) {
  const std::string start = fmt::format("part-{}-", tag);
  return std::ranges::any_of(session.store->list(folder, {.recursive = true}),
                             [&](const storage::ObjectInfo& file) {
                               return files::isWriteRecord(file.location)
                                          ? session.store->get(file.location).find(start) != std::string::npos
                                          : storage::nameOf(file.location).starts_with(start);
                             });
}

int64_t writePlainFiles(SessionState& session, const FileWrite& write) {
  return PlainFileWriter(session, write).run();
}

bool overwritesFilesDynamically(const Properties& options, const Properties& settings) {
  const auto given = options.find("partitionoverwritemode");
  if (given == options.end()) return overwritesDynamically(settings);
  checkWriterOptions({*given}, {});
  return equalsIgnoreCase(given->second, "dynamic");
}

}  // namespace sandur::session
