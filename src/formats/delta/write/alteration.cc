#include "formats/delta/write/alteration.h"

#include <algorithm>

#include "base/error.h"
#include "formats/delta/json_writing.h"
#include "formats/delta/table_details.h"
#include "formats/delta/write/column_changes.h"
#include "formats/delta/write/features.h"
#include "formats/delta/write/properties.h"
#include "formats/delta/write/statistics_columns.h"

namespace sandur::delta {
namespace {

// There Spark quotes only a name that has a dot.
std::string pathInHistory(ColumnPath path) {
  for (std::string& name : path) {
    if (name.find('.') != std::string::npos) name = quotedPath({name});
  }
  return join(path, ".");
}

std::string positionText(const ColumnPosition& position) {
  return position.after ? "AFTER " + *position.after : "FIRST";
}

// Applies the changes of one statement, and describes them as Delta's DeltaOperations.scala does.
class TableAlteration {
 public:
  TableAlteration(const OpenTable& table, bool merging)
      : settings_(table.services().settings), definition_(table.outline(), table.name()), merging_(merging) {}

  void operator()(const AddColumn& change) {
    addColumn(definition_, change);
    ColumnPath path = change.parent;
    path.push_back(change.field.name);
    added_.emplace_back(std::move(path), change.position);
    operation_ = {"ADD COLUMNS"};
  }

  void operator()(const DropColumn& change) {
    if (change.ifExists && definition_.schema.schema.find(change.column) == nullptr) return;
    dropColumn(definition_, change.column);
    dropped_.push_back(pathInHistory(change.column));
    operation_ = {"DROP COLUMNS", {{"columns", dumpJson(dropped_)}}};
  }

  void operator()(const RenameColumn& change) {
    renameColumn(definition_, change);
    ColumnPath renamed = change.column;
    renamed.back() = change.to;
    operation_ = {
        "RENAME COLUMN",
        {{"oldColumnPath", pathInHistory(change.column)}, {"newColumnPath", pathInHistory(renamed)}}};
  }

  void operator()(const AlterColumn& change) {
    alterColumn(definition_, change, merging_);
    altered_ = change.column;
    operation_ = {"CHANGE COLUMN"};
    if (change.position) operation_.parameters["position"] = positionText(*change.position);
  }

  void operator()(const SetProperties& change) {
    const Properties checked =
        checkedProperties(change.properties, definition_.metadata.configuration, settings_);
    for (const auto& [key, value] : checked) {
      if (toLower(key).starts_with(kConstraintPrefix))
        fail(ErrorCode::kAnalysis, "{} cannot be set as a property. Use ALTER TABLE ... ADD CONSTRAINT", key);
      if (key == "location" || key == "provider" || key == "clusteringColumns")
        fail(ErrorCode::kAnalysis, "'{}' is reserved, and cannot be set as a property", key);
    }
    definition_.setProperties(checked);
    operation_ = {"SET TBLPROPERTIES", {{"properties", dumpJson(checked)}}};
  }

  // As in Spark, a key that is not set is no error.
  void operator()(const UnsetProperties& change) {
    std::vector<std::string> keys;
    for (const std::string& spelled : change.keys) {
      const std::string& key = keys.emplace_back(properKey(spelled));
      if (key == kMappingModeKey) definition_.setProperties({{key, "none"}});
      if (key == "comment") definition_.metadata.description.clear();
      if (!isKeptByDelta(key)) definition_.metadata.configuration.erase(key);
    }
    operation_ = {"UNSET TBLPROPERTIES", {{"properties", dumpJson(keys)}, {"ifExists", "true"}}};
  }

  void operator()(const AddCheck& change) {
    if (const auto had = constraint(change.name); had != definition_.metadata.configuration.end()) {
      fail(ErrorCode::kAnalysis, "DELTA_CONSTRAINT_ALREADY_EXISTS"_class,
           "The constraint {} already exists, as CHECK ({}). Drop it first", change.name, had->second);
    }
    definition_.metadata.configuration[std::string(kConstraintPrefix) + toLower(change.name)] =
        change.condition;
    operation_ = {"ADD CONSTRAINT", {{"name", change.name}, {"expr", change.condition}}};
  }

  void operator()(const DropCheck& change) {
    operation_ = {"DROP CONSTRAINT", {{"name", change.name}, {"existed", "false"}}};
    if (const auto had = constraint(change.name); had != definition_.metadata.configuration.end()) {
      operation_.parameters["existed"] = "true";
      operation_.parameters["expr"] = had->second;
      definition_.metadata.configuration.erase(had);
    } else if (!change.ifExists) {
      fail(ErrorCode::kAnalysis, "DELTA_CONSTRAINT_DOES_NOT_EXIST"_class,
           "{} has no constraint {}. To go on without it, add IF EXISTS", definition_.table(), change.name);
    }
  }

  void operator()(const SetClustering& change) {
    if (change.columns.empty() && !supports(definition_.before().protocol(), "clustering")) return;
    definition_.clustering = change.columns;
    operation_ = {"CLUSTER BY",
                  {{"oldClusteringColumns",
                    formatColumnList(detailsOf(definition_.before(), definition_.schema).clustering)},
                   {"newClusteringColumns", formatColumnList(change.columns)}}};
  }

  void operator()(const ChangePartitionField& /*change*/) {
    refuse("Changing the partitioning", "Write the table anew with CREATE OR REPLACE TABLE ... AS");
  }
  void operator()(const SetWriteOrder& /*change*/) { refuse("A write order", "Use CLUSTER BY"); }
  void operator()(const ChangeIdentifierFields& /*change*/) { refuse("An identifier field"); }
  void operator()(const CreateRef& /*change*/) { refuse("A branch or a tag"); }
  void operator()(const DropRef& /*change*/) { refuse("A branch or a tag"); }
  void operator()(const RenameTable& /*change*/) { refuse("RENAME TO", "Only its catalog can rename it"); }

  std::optional<Redefinition> finish() && {
    if (operation_.name.empty()) return std::nullopt;
    const TableSchema shown{.schema = definition_.schema.schema,
                            .fieldMetadata = definition_.schema.fieldMetadata};
    Commit actions = std::move(definition_).actions();
    if (merging_) return Redefinition{std::move(actions), {"UPDATE SCHEMA"}};

    if (operation_.name == "CHANGE COLUMN")
      operation_.parameters["column"] = columnJson(shown, altered_).dump();
    if (operation_.name == "ADD COLUMNS") {
      nlohmann::ordered_json columns;
      for (const auto& [path, position] : added_) {
        columns.emplace_back()["column"] = columnJson(shown, path);
        if (position) columns.back()["position"] = positionText(*position);
      }
      operation_.parameters["columns"] = columns.dump();
    }
    return Redefinition{std::move(actions), std::move(operation_)};
  }

 private:
  [[noreturn]] void refuse(std::string_view what,
                           std::string_view remedy = "An Iceberg table can have it") const {
    fail(ErrorCode::kUnsupported, "{} is not supported in the Delta table {}. {}", what, definition_.table(),
         remedy);
  }

  Properties::iterator constraint(const std::string& name) {
    const std::string key = std::string(kConstraintPrefix) + name;
    return std::ranges::find_if(definition_.metadata.configuration,
                                [&](const auto& entry) { return equalsIgnoreCase(entry.first, key); });
  }

  static nlohmann::ordered_json columnJson(TableSchema schema, const ColumnPath& path) {
    const Field* field = schema.schema.find(path);
    if (field == nullptr) return {};
    schema.schema.fields = std::vector<Field>{*field};
    const auto stored = nlohmann::ordered_json::parse(formatSchema(schema)).at("fields").at(0);
    return {{"name", pathInHistory(path)},
            {"type", stored.at("type")},
            {"nullable", stored.at("nullable")},
            {"metadata", stored.at("metadata")}};
  }

  const Properties& settings_;
  Definition definition_;
  bool merging_;
  Operation operation_;
  std::vector<std::pair<ColumnPath, std::optional<ColumnPosition>>> added_;
  std::vector<std::string> dropped_;
  ColumnPath altered_;
};

}  // namespace

std::optional<Redefinition> alterTable(const OpenTable& table, const std::vector<TableChange>& changes,
                                       bool merging) {
  if (changes.empty()) return std::nullopt;
  TableAlteration alteration(table, merging);
  for (const TableChange& change : changes) std::visit(alteration, change);
  return std::move(alteration).finish();
}

}  // namespace sandur::delta
