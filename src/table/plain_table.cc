#include "table/plain_table.h"

#include "base/error.h"
#include "table/changes.h"
#include "table/scan_by_name.h"
#include "table/stream.h"
#include "table/upkeep.h"

namespace sandur {
namespace {

class PlainNaming final : public Write {
 public:
  PlainNaming(std::shared_ptr<const PlainTable> table, std::function<void()> name)
      : table_(std::move(table)), name_(std::move(name)) {}

  TablePtr table() const override { return table_; }
  void describe(Operation /*operation*/) override {}
  Committed commit() override {
    name_();
    return {table_};
  }

  void alter(const std::vector<TableChange>&) override { refuse(); }
  void evolveSchema(std::function<std::vector<TableChange>(const Schema&)>) override { refuse(); }
  TableRead read() override { refuse(); }
  std::vector<LiveFile> files(const Predicate&) override { refuse(); }
  ScanFile open(FileId) override { refuse(); }
  Bitmap deletedRows(FileId) override { refuse(); }
  std::vector<LiveFile> worthCompacting(const std::vector<LiveFile>&) override { refuse(); }
  WriteLayout layout() override { refuse(); }
  void add(const std::vector<WrittenFile>&) override { refuse(); }
  void adopt(const std::vector<WrittenFile>&) override { refuse(); }
  void share(const Table&, const Version&, const Properties&) override { refuse(); }
  std::optional<WriteLayout> changeLayout() override { refuse(); }
  void addChanges(const std::vector<WrittenFile>&) override { refuse(); }
  void removeFile(FileId) override { refuse(); }
  void removeFiles(const Predicate&) override { refuse(); }
  void deleteRows(FileId, Bitmap) override { refuse(); }
  bool marksDeletedRows() const override { refuse(); }
  void removeAll() override { refuse(); }
  void removeAddedPartitions() override { refuse(); }
  void dependOn(const Predicate&) override { refuse(); }
  bool claim(const std::string&, int64_t) override { refuse(); }
  void setHighWaterMark(const std::string&, int64_t) override { refuse(); }

 private:
  [[noreturn]] void refuse() const { table_->refuse("This way of creating"); }

  std::shared_ptr<const PlainTable> table_;
  std::function<void()> name_;
};

}  // namespace

PlainTable::PlainTable(std::string name, std::string folder, PlainFiles files, Redefine redefine)
    : name_(std::move(name)),
      folder_(std::move(folder)),
      files_(std::move(files)),
      schema_(scanByName(name_, files_.columns, {})->schema()),
      redefine_(std::move(redefine)) {}

void PlainTable::refuse(std::string_view what) const {
  fail(ErrorCode::kUnsupported, "UNSUPPORTED_FEATURE.TABLE_OPERATION"_class,
       "{} is not supported for {}, a table of plain {} files. Copy it into a Delta table with CREATE TABLE "
       "... USING delta AS SELECT",
       what, name_, files_.format);
}

std::vector<PartitionTerm> PlainTable::partitioning() const {
  std::vector<PartitionTerm> terms;
  for (size_t i = schema_.fields.size() - files_.partitionColumns; i < schema_.fields.size(); ++i)
    terms.push_back({schema_.fields[i].name, schema_.fields[i].id});
  return terms;
}

TableDetails PlainTable::details() const {
  Properties shown = files_.properties;
  shown.erase("comment");
  return {.location = folder_, .shown = shown, .portable = shown};
}

ChangeFeed PlainTable::changes(const ChangeRange& /*range*/) const { refuse("Reading changes"); }

std::unique_ptr<TableStream> PlainTable::stream(const StreamOptions& /*options*/) const {
  refuse("Streaming");
}

std::unique_ptr<Upkeep> PlainTable::upkeep() const {
  fail(ErrorCode::kUnsupported, "DELTA_ONLY_OPERATION"_class,
       "{} is a table of plain {} files, which has no history and takes no upkeep. Copy it into a Delta "
       "table with CREATE TABLE ... USING delta AS SELECT",
       name_, files_.format);
}

std::unique_ptr<Write> namingOf(std::shared_ptr<const PlainTable> table, std::function<void()> name) {
  return std::make_unique<PlainNaming>(std::move(table), std::move(name));
}

}  // namespace sandur
