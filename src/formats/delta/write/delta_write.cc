#include "formats/delta/write/delta_write.h"

#include <algorithm>
#include <set>

#include "base/clock.h"
#include "base/did_you_mean.h"
#include "base/error.h"
#include "formats/delta/delta_table.h"
#include "formats/delta/table_details.h"
#include "formats/delta/upkeep/compaction.h"
#include "formats/delta/upkeep/copied_version.h"
#include "formats/delta/write/creation.h"
#include "formats/delta/write/data_files.h"
#include "formats/delta/write/features.h"
#include "formats/delta/write/file_changes.h"
#include "formats/delta/write/metrics.h"
#include "formats/delta/write/ownership.h"
#include "formats/delta/write/properties.h"
#include "formats/delta/write/row_tracking.h"

namespace sandur::delta {
namespace {

std::string_view operationOfKind(WriteKind kind) {
  switch (kind) {
    case WriteKind::kDefine: return "CHANGE COLUMN";  // as SYNC IDENTITY is called
    case WriteKind::kDelete: return "DELETE";
    case WriteKind::kUpdate: return "UPDATE";
    case WriteKind::kMerge: return "MERGE";
    case WriteKind::kCompact: return "OPTIMIZE";
    default: return "WRITE";
  }
}

class DeltaWrite final : public Write {
 public:
  DeltaWrite(const OpenTable& table, WriteOptions options)
      : transaction_(table), options_(std::move(options)), staged_(table), existing_(table) {
    if (!changesRows()) compaction_.emplace(table, options_);
    replacesRows_ = options_.kind == WriteKind::kReplaceWhere;
    if (replacesRows_ || options_.kind == WriteKind::kDelete || options_.kind == WriteKind::kUpdate)
      requireRemovable(table);
  }

  void create(const TableDefinition& definition, CreateMode mode) {
    Redefinition created = createTable(staged_, definition, mode, options_.kind);
    const Snapshot& before = transaction_.table().outline();
    replacesRows_ = mode != CreateMode::kCreate;
    if (before.version() >= 0) {
      existing_.removeAll();
      transaction_.dependOn({});
    }
    Snapshot empty;
    empty.apply({.protocol = before.protocol()}, before.version());
    named_ = std::move(created.operation);
    actions_.info = created.actions.info;
    stage(std::move(created.actions), std::move(empty));
  }

  TablePtr table() const override { return asTable(staged_); }

  void alter(const std::vector<TableChange>& changes) override {
    std::optional<Redefinition> altered = alterTable(staged_, changes);
    if (!altered) return;
    if (named_.name.empty() && options_.kind == WriteKind::kDefine) named_ = std::move(altered->operation);
    // The session has checked the rows that the table has now.
    if (std::ranges::any_of(
            changes, [](const TableChange& change) { return std::holds_alternative<AddCheck>(change); }))
      transaction_.dependOn({});
    stage(std::move(altered->actions), staged_.outline().copy());
  }

  void evolveSchema(std::function<std::vector<TableChange>(const Schema&)> changes) override {
    if (auto altered = alterTable(staged_, changes(dataFiles().schema().schema), true))
      stage(std::move(altered->actions), staged_.outline().copy());
  }

  TableRead read() override {
    const auto& scan = existing_.scan();
    return {.scan = scan,
            .rowLineage = !scan->matching().lineageNames.empty(),
            .followsFileSettings = true,
            .charLengths = scan->charLengths()};
  }

  std::vector<LiveFile> files(const Predicate& filter) override {
    std::vector<LiveFile> found;
    for (const FileId file : existing_.scan()->select(filter)) found.push_back(existing_.describe(file));
    return found;
  }

  ScanFile open(FileId file) override { return existing_.scan()->fileOf(file); }
  Bitmap deletedRows(FileId file) override { return existing_.deletedRows(file); }

  std::vector<LiveFile> worthCompacting(const std::vector<LiveFile>& files) override {
    return compaction_.value().choose(
        files, [&](FileId file) -> const AddFile& { return existing_.scan()->addOf(file); });
  }

  WriteLayout layout() override {
    WriteLayout layout = dataFiles().layout();
    if (compaction_) layout.targetFileBytes = compaction_->targetFileBytes();
    const auto idOf = [&](const ColumnPath& path) {
      if (const Field* field = layout.schema.find(path)) return field->id;
      fail(ErrorCode::kAnalysis, "{} has no column {}{}", staged_.name(), join(path, "."),
           didYouMean(join(path, "."), layout.schema.fields));
    };
    for (const ColumnPath& column : options_.zOrder) layout.zOrder.push_back(idOf(column));
    if (options_.order) {
      for (const auto& [by, descending, nullsFirst] : *options_.order)
        layout.order.push_back({idOf(by.column), by.transform, descending, nullsFirst});
    } else if (!changesRows() && layout.zOrder.empty()) {
      layout.zOrder = clusteringOf(staged_.outline(), dataFiles().schema());
    }
    return layout;
  }

  void add(const std::vector<WrittenFile>& files) override {
    for (const WrittenFile& file : files) transaction_.own(file.path);
    adopt(files);
  }

  void adopt(const std::vector<WrittenFile>& files) override {
    for (const WrittenFile& file : files) {
      actions_.adds.push_back(dataFiles().addOf(file, changesRows()));
      if (compaction_) compaction_->markAsClustered(actions_.adds.back());
      addedPartitions_.insert(file.partition);
    }
  }

  void share(const Table& source, const Version& version, const Properties& properties) override {
    clone_ = actionsOfClone(transaction_.table(), source, version, properties);
    if (described_.name.empty()) described_.name = "CLONE";
  }

  std::optional<WriteLayout> changeLayout() override {
    if (!changesRows() || !keepsChangeFeed(staged_.outline().metadata())) return std::nullopt;
    return dataFiles().changeLayout();
  }

  void addChanges(const std::vector<WrittenFile>& files) override {
    for (const WrittenFile& file : files) transaction_.own(file.path);
    for (const WrittenFile& file : files) actions_.changeFiles.push_back(dataFiles().changeFileOf(file));
  }

  void removeFile(FileId file) override { existing_.remove(file); }
  void deleteRows(FileId file, Bitmap rows) override { existing_.deleteRows(file, rows); }

  void removeFiles(const Predicate& filter) override {
    for (const FileId file : existing_.scan()->select(filter)) existing_.remove(file);
    dependOn(filter);
  }

  bool marksDeletedRows() const override {
    const Snapshot& table = staged_.outline();
    const WriteKind kind = options_.kind == WriteKind::kReplaceWhere ? WriteKind::kDelete : options_.kind;
    const std::string setting =
        fmt::format("spark.databricks.delta.{}.deletionVectors.persistent", toLower(operationOfKind(kind)));
    return changesRows() && supports(table.protocol(), "deletionVectors") &&
           isOn(table.metadata(), "delta.enableDeletionVectors") &&
           booleanProperty(staged_.services().settings, setting, true);
  }

  void removeAll() override {
    overwrite();
    existing_.removeAll();
    dependOn({});
  }

  void removeAddedPartitions() override {
    if (staged_.outline().metadata().partitionColumns.empty()) return removeAll();
    overwrite();
    replacesPartitions_ = true;
  }

  // Rows that only move cannot miss those that a rival adds.
  void dependOn(const Predicate& filter) override {
    if (changesRows()) transaction_.dependOn(filter);
  }

  bool claim(const std::string& application, int64_t version) override {
    const Snapshot& table = transaction_.table().outline();
    const std::optional<int64_t> expiry = transactionExpiry(table.metadata().configuration);
    const auto last = table.transactions().find(application);
    if (last != table.transactions().end() && last->second.version >= version &&
        (!expiry || last->second.lastUpdated > expiry))
      return false;
    std::erase_if(actions_.transactions,
                  [&](const SetTransaction& other) { return other.appId == application; });
    actions_.transactions.push_back({application, version, nowMillis()});
    return true;
  }

  void setHighWaterMark(const std::string& column, int64_t value) override {
    const Metadata& metadata = actions_.metadata ? *actions_.metadata : staged_.outline().metadata();
    TableSchema schema = parseSchema(metadata.schemaString, dataFiles().schema().mapping, staged_.name());
    const Field* field = findField(schema.schema.fields, column);
    if (field == nullptr || schema.metadataText(*field, kIdentityStartKey).empty())
      fail(ErrorCode::kAnalysis, "{} is no identity column of {}", column, staged_.name());
    schema.fieldMetadata[field->id][kIdentityMarkKey] = std::to_string(value);
    if (!actions_.metadata) actions_.metadata = metadata;
    actions_.metadata->schemaString = formatSchema(schema);
    if (options_.kind == WriteKind::kDefine) transaction_.dependOn({});
  }

  void describe(Operation operation) override { described_ = std::move(operation); }

  Committed commit() override {
    if (clone_) return {transaction_.commit(std::move(*clone_), described_)};
    if (replacesPartitions_) removePartitions();
    const Snapshot& before = transaction_.table().outline();
    const Snapshot& after = staged_.outline();
    if (tracksRows(after.protocol(), after.metadata()) && !tracksRows(before.protocol(), before.metadata())) {
      existing_.addUnnumbered(actions_);
      transaction_.dependOn({});
    }
    existing_.finish(actions_, changesRows(), transaction_);
    // As in Delta, a statement that changes nothing makes no version.
    if (actions_ == Commit{}) return {table()};

    Operation operation = std::move(described_);
    if (operation.name.empty()) {
      operation.name = named_.name.empty() ? std::string(operationOfKind(options_.kind)) : named_.name;
      operation.parameters.merge(named_.parameters);
      if (operation.name == "WRITE")
        operation.parameters.emplace("mode", replacesRows_ ? "Overwrite" : "Append");
    }
    addFileMetrics(operation, actions_, replacesRows_);
    return {transaction_.commit(std::move(actions_), operation)};
  }

 private:
  bool changesRows() const { return options_.kind != WriteKind::kCompact; }

  const DataFiles& dataFiles() {
    if (!dataFiles_) dataFiles_.emplace(staged_);
    return *dataFiles_;
  }

  // Makes a definition part of the commit. `state` is the table before it.
  void stage(Commit definition, Snapshot state) {
    if (definition.protocol) actions_.protocol = definition.protocol;
    actions_.metadata = definition.metadata;
    if (!definition.domains.empty()) actions_.domains = definition.domains;
    state.apply(std::move(definition), state.version());
    staged_ = staged_.showing(std::move(state));
    existing_.redefine(staged_);
    dataFiles_.reset();
  }

  void overwrite() {
    if (changesRows()) requireRemovable(transaction_.table());
    replacesRows_ = true;
  }

  void removePartitions() {
    const std::vector<Field>& columns = dataFiles().partitionColumns();
    std::set<std::vector<Value>> replaced;
    std::vector<Predicate> partitions;
    for (std::vector<Value> values : addedPartitions_) {
      std::vector<Predicate> parts;
      for (size_t i = 0; i < columns.size(); ++i) {
        if (values[i] == Value::ofString("")) values[i] = Value{};
        parts.push_back(values[i].isNull() ? Predicate{Predicate::Op::kIsNull, columns[i].id}
                                           : Predicate{Predicate::Op::kIn, columns[i].id, {values[i]}});
      }
      partitions.push_back(Predicate::allOf(std::move(parts)));
      replaced.insert(std::move(values));
    }
    dependOn(Predicate::anyOf(std::move(partitions)));
    for (const FileId file : existing_.scan()->select({})) {
      std::vector<Value> values;
      for (const Field& column : columns) values.push_back(existing_.scan()->partitionOf(file).at(column.id));
      if (replaced.contains(values)) existing_.remove(file);
    }
  }

  Transaction transaction_;
  WriteOptions options_;
  OpenTable staged_;
  FileChanges existing_;
  std::optional<DataFiles> dataFiles_;
  std::optional<CompactionRules> compaction_;
  std::optional<Commit> clone_;  // in place of all other actions
  Commit actions_;               // without those of existing_
  std::set<std::vector<Value>> addedPartitions_;
  bool replacesRows_ = false;
  bool replacesPartitions_ = false;
  Operation named_;  // by what the write does to the definition
  Operation described_;
};

}  // namespace

std::unique_ptr<Write> beginWrite(const OpenTable& table, const WriteOptions& options) {
  if (!options.branch.empty()) {
    const bool changesRows = options.kind != WriteKind::kDefine && options.kind != WriteKind::kCompact;
    fail(changesRows ? ErrorCode::kNotFound : ErrorCode::kUnsupported,
         "{} has no branch {}: a Delta table has no branches", table.name(), options.branch);
  }
  return std::make_unique<DeltaWrite>(table, options);
}

std::unique_ptr<Write> beginCreation(const OpenTable& table, const TableDefinition& definition,
                                     CreateMode mode, WriteKind kind) {
  if (!definition.provider.empty() && definition.provider != "delta")
    fail(ErrorCode::kUnsupported, "{} cannot be created USING {} here", table.name(), definition.provider);
  const std::optional<int64_t> latest = table.log().latestVersion();
  if (latest && mode == CreateMode::kCreate)
    fail(ErrorCode::kAlreadyExists, "TABLE_OR_VIEW_ALREADY_EXISTS"_class, "Table {} already exists, at {}",
         table.name(), table.log().table());
  if (!latest && mode == CreateMode::kReplace)
    fail(ErrorCode::kNotFound, "TABLE_OR_VIEW_NOT_FOUND"_class,
         "Table {} does not exist. Use CREATE OR REPLACE TABLE", table.name());
  auto write =
      std::make_unique<DeltaWrite>(latest ? table.at(*latest) : table.showing({}), WriteOptions{kind});
  if (!latest) requireNoOtherTable(table);
  write->create(definition, mode);
  return write;
}

}  // namespace sandur::delta
