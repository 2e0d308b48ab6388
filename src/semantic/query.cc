#include "semantic/query.h"

#include <algorithm>

#include "base/error.h"
#include "semantic/tables.h"
#include "semantic/translate.h"

namespace sandur::semantic {
namespace {

// One version of a table, so that the check of its key and the answer see the same rows.
struct PinnedTable {
  TablePtr table;
  int64_t version = 0;
};

PinnedTable pin(session::SessionState& session, const std::string& source,
                std::optional<int64_t> asOfMillis) {
  const TablePtr table = openSource(session, source);
  return {table, table->idOf({.millis = asOfMillis}).value_or(0)};
}

std::string identityOf(const PinnedTable& pinned, const std::vector<std::string>& columns) {
  return fmt::format("{} {}", sql::formatName(columns), pinned.table->fingerprint(pinned.version));
}

void requireUnique(session::SessionState& session, const PinnedTable& table,
                   const Relationship& relationship) {
  sql::Select select{.from = scanOf(*table.table, "keyed", table.version), .groupBy = sql::GroupBy{}};
  for (const std::string& name : relationship.toColumns) {
    const sql::ExprPtr column = sql::makeName({"keyed", name});
    select.items.push_back(sql::makeAlias(sql::makeCast(column, Type::of(TypeKind::kString)), "repeated"));
    select.where = both(select.where, sql::makeCall("isnotnull", {column}));
    select.groupBy->keys.push_back(column);
  }
  select.having = sql::makeCall(">", {countRows(), longLiteral(1)});
  const sql::ExprPtr one = sql::makeLiteral(Value::ofInt(1), Type::of(TypeKind::kInt));
  const Rows repeated = rowsOf(session, {.body = std::move(select), .limit = one});
  if (repeated.rows.empty()) return;
  std::vector<std::string> key;
  for (size_t i = 0; i < relationship.toColumns.size(); ++i) {
    key.push_back(fmt::format("{} = '{}'", relationship.toColumns[i], repeated.rows[0][i].asString()));
  }
  fail(
      ErrorCode::kAnalysis,
      "{} has several rows with {} at version {}, so rows of {} would count twice. Remove the duplicates, or "
      "relate the two by a unique key",
      relationship.to, join(key, " and "), table.version, relationship.from);
}

}  // namespace

bool canFilter(const Model& model, const ModelQuery& query, const Dimension& dimension) {
  return std::ranges::all_of(countedDatasets(model, query), [&](const std::string& counted) {
    return model.path(counted, dimension.dataset).has_value();
  });
}

void checkQuery(const Model& model, const ModelQuery& query) {
  translate(model, query, [](const Dataset&) { return nullptr; });
}

Answer QueryRunner::run(const Model& model, const ModelQuery& query) {
  std::map<std::string, PinnedTable> tables;
  const Translation translation = translate(model, query, [&](const Dataset& dataset) {
    if (!tables.contains(dataset.source)) {
      tables.emplace(dataset.source, pin(session_, dataset.source, query.asOfMillis));
    }
    const PinnedTable& table = tables.at(dataset.source);
    return scanOf(*table.table, dataset.name, table.version);
  });
  for (const Relationship* relationship : translation.joins) {
    const PinnedTable& table = tables.at(model.dataset(relationship->to).source);
    std::string identity = identityOf(table, relationship->toColumns);
    if (uniqueKeys_.contains(identity)) continue;
    requireUnique(session_, table, *relationship);
    uniqueKeys_.insert(std::move(identity));
  }

  Rows found = rowsOf(session_, *translation.query);
  const size_t members = query.dimensions.size();
  Answer answer;
  for (size_t i = members; i < found.columns.size(); ++i) answer.metricTypes.push_back(found.columns[i].type);
  for (Value::Items& values : found.rows) {
    Answer::Row& row = answer.rows.emplace_back();
    for (size_t i = 0; i < members; ++i) {
      row.members.push_back(values[i].isNull() ? std::nullopt : std::optional(values[i].asString()));
    }
    row.metrics.assign(values.begin() + members, values.end());
  }
  return answer;
}

}  // namespace sandur::semantic
