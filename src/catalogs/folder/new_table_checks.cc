#include "catalogs/folder/new_table_checks.h"

#include <algorithm>
#include <regex>

#include "base/error.h"
#include "catalogs/folder/data_homes.h"
#include "formats/iceberg/catalog/table_folder.h"
#include "sql/ast.h"
#include "storage/location.h"

namespace sandur::catalogs {
namespace {

constexpr std::string_view kLogFolder = "_delta_log";

// As Delta's writers name their data files, with a UUID.
bool isNamedByDeltaWriter(const std::string& name) {
  static const std::regex kName(R"(.*[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}.*\.(parquet|bin))");
  return std::regex_match(name, kName);
}

// Why the folder's place rules it out, or the empty string.
std::string obstacleAround(const DeltaNames& names, iceberg::Catalog& warehouse, const std::string& folder) {
  const CatalogHome& home = names.home();
  const std::string files = storage::child(home.root, "Files");
  const std::string tables = names.tables().exactFolderOf({});
  for (const std::string& own : {files, tables, home.warehouse}) {
    if (storage::isWithin(folder, own)) return "is for many tables";
  }
  for (const char* records : {"_tables", "_shortcuts", "_clones"}) {
    if (storage::isWithin(storage::child(files, records), folder)) return "is for Sandur's own records";
  }
  if (std::ranges::count(split(folder, '/'), kLogFolder) > 0) return "would be taken for a table's log";
  const bool isForIcebergAlone = !storage::isWithin(home.warehouse, tables) && home.warehouse != files;
  if (isForIcebergAlone && storage::isWithin(home.warehouse, folder))
    return "lies in the warehouse, which is for tables that are USING iceberg";
  for (std::string above = storage::parentOf(folder);
       storage::isWithin(home.root, above) && above != home.root && above != files && above != tables;
       above = storage::parentOf(above)) {
    if (names.format().existsAt(above) || iceberg::TableFolder(warehouse.store(), above).holdsTable())
      return fmt::format("lies in the table at {}", above);
  }
  for (const std::string& each : {folder, storage::parentOf(folder)}) {
    std::optional<shortcut::Place> place = names.tables().placeOf(each);
    if (!place || !place->isValid()) continue;
    if (place->schema.empty()) place->schema = shortcut::kDefaultSchema;
    const std::optional<ExternalTable> table = names.externals().find(*place);
    if (table && table->plain && table->folder == each)
      return fmt::format("belongs to {}, a table of plain files", table->place.name());
  }
  // One of plain files has no log to show that this is its schema, and may have no file yet.
  if (const auto top = names.tables().placeOf(folder); top && top->schema.empty() && top->isValid()) {
    for (const ExternalTable& table : names.externals().list(top->table)) {
      if (table.plain && !table.plain->external && storage::isWithin(folder, table.folder))
        return fmt::format("holds {}, a table of plain files", table.place.name());
    }
  }
  // An Iceberg table on OneLake may have its home there, and no file yet.
  if (storage::isOneLake(folder) && names.tables().placeOf(folder)) {
    if (const auto writer = findWriterTo(warehouse, storage::child(folder, "data"), ""))
      return fmt::format("is for the data of table {}", writer->toString());
  }
  return "";
}

// Why what the folder holds rules it out, or the empty string.
std::string obstacleWithin(const DeltaNames& names, storage::ObjectStore& store, const std::string& folder,
                           OtherFiles otherFiles) {
  const bool inTables = names.tables().placeOf(folder).has_value();
  std::string stranger;
  for (const storage::ObjectInfo& file : store.list(folder, {.recursive = true})) {
    if (file.location == shortcut::recordLocation(folder))
      return "holds a shortcut, which `sandur shortcut drop` removes";
    const std::string way = file.location.substr(storage::child(folder, "x").size() - 1);
    const std::vector<std::string> parts = split(way, '/');
    if (parts.front() == kLogFolder || parts.back().starts_with('.')) continue;
    if (std::ranges::count(parts, kLogFolder) > 0 || iceberg::isMetadataFileName(parts.back()) ||
        (inTables && parts.size() > 1 && parts.front() == "data")) {
      return fmt::format("holds {}, which is another table's", way);
    }
    if (stranger.empty() && !isNamedByDeltaWriter(parts.back())) stranger = way;
  }
  if (stranger.empty() || otherFiles == OtherFiles::kAllowed) return "";
  return fmt::format("holds {} and no Delta log. CONVERT TO DELTA makes a table of Parquet files", stranger);
}

std::string columnText(const Field& column) {
  return fmt::format("{} {}{}", sql::quoteIdentifier(column.name), sqlTypeName(column.type),
                     column.required ? " NOT NULL" : "");
}

template <typename Items, typename Text>
std::string listText(const Items& items, Text text) {
  std::vector<std::string> texts;
  for (const auto& item : items) texts.push_back(text(item));
  return "(" + join(texts, ", ") + ")";
}

// As in Delta, the order of the columns does not count.
bool hasColumns(const Table& table, const TableDefinition& given) {
  const std::vector<Field>& own = table.schema().fields;
  const auto isAmong = [](const std::vector<Field>& others) {
    return [&others](const Field& column) {
      const Field* other = findField(others, column.name);
      return other != nullptr && equalsIgnoreCase(columnText(*other), columnText(column));
    };
  };
  return std::ranges::all_of(own, isAmong(given.columns)) && std::ranges::all_of(given.columns, isAmong(own));
}

}  // namespace

void requireFreeFolder(const DeltaNames& names, iceberg::Catalog& warehouse, const std::string& folder,
                       const std::string& shownName, OtherFiles otherFiles) {
  std::string obstacle = obstacleAround(names, warehouse, folder);
  if (obstacle.empty()) obstacle = obstacleWithin(names, *warehouse.store(), folder, otherFiles);
  if (obstacle.empty()) return;
  fail(ErrorCode::kAnalysis, "DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION"_class,
       "Cannot create {}: the folder {} {}. Choose another name or location", shownName, folder, obstacle);
}

void requireSameDefinition(const Table& table, const TableDefinition& given) {
  const auto refuse = [&](std::string_view what, const std::string& own, const std::string& wanted) {
    fail(ErrorCode::kAnalysis,
         "The table at {} has the {} {}, and not {}. Give only its LOCATION to take it as it is",
         table.folder(), what, own, wanted);
  };
  const auto requireSame = [&](std::string_view what, const std::string& own, const std::string& wanted) {
    if ((wanted != "()" || !given.columns.empty()) && !equalsIgnoreCase(own, wanted))
      refuse(what, own, wanted);
  };
  if (!given.columns.empty() && !hasColumns(table, given))
    refuse("columns", listText(table.schema().fields, columnText), listText(given.columns, columnText));
  requireSame(
      "partitioning",
      listText(table.partitioning(), [](const auto& by) { return transformText(by.transform, by.name); }),
      listText(given.partitioning,
               [](const auto& by) { return transformText(by.transform, join(by.column, ".")); }));
  const TableDetails details = table.details();
  requireSame("clustering", listText(details.clustering, sql::formatName),
              listText(given.clustering, sql::formatName));

  for (const auto& [key, value] : given.properties) {
    const auto own = std::ranges::find_if(
        details.shown, [&](const auto& each) { return equalsIgnoreCase(each.first, key); });
    if (key != "comment" && (own == details.shown.end() || own->second != value))
      refuse("property " + key, own == details.shown.end() ? "unset" : "as " + own->second, "as " + value);
  }
  TableRules rules = table.rules();
  for (const auto& [name, rule] : given.rules.columns) {
    ColumnRule own = rules.columns[findField(table.schema().fields, name)->name];
    if (own.identity) own.identity->highWaterMark.reset();
    if (own != rule) refuse("column", name, "with that length, default or generated value");
  }
  for (const auto& [name, condition] : given.rules.checks) {
    if (propertyOr({rules.checks.begin(), rules.checks.end()}, toLower(name), "") != condition)
      refuse("constraints", listText(rules.checks, [](const auto& each) { return each.second; }), condition);
  }
}

}  // namespace sandur::catalogs
