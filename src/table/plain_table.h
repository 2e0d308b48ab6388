#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "table/write.h"

namespace sandur {

// What a catalog keeps of a table whose rows are whatever files its folder holds.
struct PlainFiles {
  std::string format;           // "csv", "json", "parquet" or "text"
  std::vector<Field> columns;   // without ids; an initialDefault is for Parquet files that lack the column
  size_t partitionColumns = 0;  // the last of them, which key=value folders hold
  Properties options;           // for reading and writing, with keys in lower case
  Properties properties;
  bool external = false;
  TableRules rules;  // defaults, and the lengths of char and varchar

  std::vector<Field> partitioning() const { return {columns.end() - partitionColumns, columns.end()}; }
};

// Such a table has a definition, and neither versions nor commits. The session reads and writes its folder
// (session/files/plain_tables.h), and the methods that would do so here throw kUnsupported.
class PlainTable final : public Table, public std::enable_shared_from_this<PlainTable> {
 public:
  using Redefine = std::function<void(const PlainFiles&)>;

  PlainTable(std::string name, std::string folder, PlainFiles files, Redefine redefine = {});

  const PlainFiles& files() const { return files_; }
  // Gives the catalog another definition, for those who load the table from now on.
  void redefine(const PlainFiles& files) const { redefine_(files); }
  // Throws kUnsupported. `what` begins the message.
  [[noreturn]] void refuse(std::string_view what) const;

  std::string_view format() const override { return files_.format; }
  const std::string& name() const override { return name_; }
  const std::string& folder() const override { return folder_; }
  const Schema& schema() const override { return schema_; }
  std::vector<PartitionTerm> partitioning() const override;
  Properties properties() const override { return files_.properties; }
  TableDetails details() const override;
  TableRules rules() const override { return files_.rules; }
  WriteManners manners() const override { return {}; }
  TablePtr prepareWrite() const override { return shared_from_this(); }

  TableRead read(const ReadOptions& /*options*/) const override { refuse("This way of reading"); }
  RowSource readMetadata(std::string_view /*name*/, const Version& /*version*/,
                         std::optional<int64_t> /*limit*/) const override {
    refuse("Reading history or metadata");
  }
  ChangeFeed changes(const ChangeRange& range) const override;
  std::unique_ptr<TableStream> stream(const StreamOptions& options) const override;
  std::optional<int64_t> idOf(const Version& /*version*/) const override { refuse("Reading by version"); }
  std::string fingerprint(int64_t /*versionId*/) const override { refuse("Reading by version"); }
  std::vector<CommitRecord> history(std::optional<int64_t> /*limit*/) const override {
    refuse("Reading history");
  }
  std::unique_ptr<Write> begin(const WriteOptions& /*options*/) const override { refuse("This change"); }
  std::unique_ptr<Upkeep> upkeep() const override;

 private:
  std::string name_;
  std::string folder_;
  PlainFiles files_;
  Schema schema_;
  Redefine redefine_;
};

// Null for a table of any other kind.
inline const PlainTable* asPlain(const Table& table) { return dynamic_cast<const PlainTable*>(&table); }

// What Catalog::stageCreate gives for such a table. It has only table() and commit(), which calls `name`.
std::unique_ptr<Write> namingOf(std::shared_ptr<const PlainTable> table, std::function<void()> name);

}  // namespace sandur
