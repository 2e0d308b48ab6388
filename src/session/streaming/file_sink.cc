#include "base/error.h"
#include "session/files/file_writer.h"
#include "session/streaming/sink.h"
#include "storage/location.h"

// A batch's files appear all at once, and their names tell which batch they are of. So unlike Spark's, the
// folder needs no log, and any reader sees each row once.
namespace sandur::session::streaming {
namespace {

class FileSink final : public Sink {
 public:
  explicit FileSink(TableSinkRequest request) : request_(std::move(request)) {}

  std::string description() const override { return fmt::format("FileSink[{}]", folder_); }

  void prepare(StatementContext& context, const std::vector<Field>& columns, OutputMode mode) override {
    if (mode != OutputMode::kAppend)
      fail(ErrorCode::kAnalysis, "Plain files do not support {} output mode", nameOfMode(mode));
    const std::string path = propertyOr(request_.options, "path", "");
    if (path.empty()) fail(ErrorCode::kInvalidArgument, "A stream into plain files needs start(path)");
    if (!request_.definition.clustering.empty()) fail(ErrorCode::kAnalysis, "Plain files take no clusterBy");
    folder_ = context.session.locate(path);
    if (context.session.store->folderExists(storage::child(folder_, "_spark_metadata"))) {
      fail(ErrorCode::kUnsupported,
           "Streaming into {} is not supported: a stream of Spark's has a log there, and Spark would read no "
           "file "
           "that this lacks",
           folder_);
    }
    const dialect::PlanPtr outline = dialect::values(Rows{columns});
    for (const ColumnTransform& term : request_.definition.partitioning)
      partitioning_.push_back(columnNamed(*outline, term.column.front(), "Partition").name);
  }

  // Only a run's first batch may have been written before.
  void add(StatementContext& context, const Batch& batch) override {
    const FileWrite write{.format = writtenFileFormat(request_.format),
                          .folder = folder_,
                          .rows = batch.rows,
                          .options = request_.options,
                          .partitioning = partitioning_,
                          .mode = FileWrite::Mode::kAppend,
                          .tag = fmt::format("{:05}-{}", batch.number, batch.streamId)};
    const bool isThere = std::exchange(isFirst_, false) && hasFilesOfTag(context.session, folder_, write.tag);
    rows_ = isThere ? -1 : writePlainFiles(context.session, write);
  }

  int64_t rowsAdded() const override { return rows_; }

 private:
  TableSinkRequest request_;
  std::string folder_;
  std::vector<std::string> partitioning_;
  bool isFirst_ = true;
  int64_t rows_ = -1;
};

}  // namespace

std::shared_ptr<Sink> makeFileSink(TableSinkRequest request) {
  return std::make_shared<FileSink>(std::move(request));
}

}  // namespace sandur::session::streaming
