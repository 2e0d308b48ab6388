#include <algorithm>

#include "session/commands/ddl.h"
#include "session/dml/assignments.h"
#include "session/dml/dml.h"
#include "session/dml/write_command.h"
#include "session/files/file_writer.h"
#include "session/names/resolver.h"

// INSERT and CREATE TABLE AS, each as a WriteCommand.
namespace sandur::session {
namespace {

bool readsColumnNamedDefault(sql::Query query, StatementContext& context) {
  const sql::RelationPtr from = std::get<sql::Select>(query.body).from;
  if (!from) return false;
  sql::Query all = *sql::selectAll(from);
  all.with = std::move(query.with);
  return std::ranges::any_of(
      dialect::analyze(all, context.analysis())->output,
      [](const dialect::Column& column) { return equalsIgnoreCase(column.name, "default"); });
}

// The query, with the column's default for each DEFAULT in its VALUES or its SELECT list.
sql::Query withDefaults(const sql::Insert& insert, const RowRules& rules, StatementContext& context) {
  const Schema& schema = rules.schema();
  sql::Query query = *insert.query;
  std::vector<std::string> names = insert.columns;
  if (!insert.byName && names.empty()) {
    for (const Field& field : positionalColumns(schema, insert.partition)) names.push_back(field.name);
  }
  const auto fill = [&](std::vector<sql::ExprPtr>& row) {
    for (size_t i = 0; i < std::min(row.size(), names.size()) && row[i]->kind != sql::Expr::Kind::kStar;
         ++i) {
      if (!meansDefault(*row[i], {})) continue;
      const dialect::ExprPtr value = rules.defaultOf(namedColumn(schema, names[i]));
      row[i] = sql::makeLiteral(value->value, value->value.isNull() ? Type{} : value->type);
    }
  };
  if (auto* values = std::get_if<sql::Values>(&query.body)) std::ranges::for_each(values->rows, fill);
  const auto isDefault = [](const sql::ExprPtr& item) { return meansDefault(*item, {}); };
  if (auto* select = std::get_if<sql::Select>(&query.body); select != nullptr &&
                                                            std::ranges::any_of(select->items, isDefault) &&
                                                            !readsColumnNamedDefault(query, context))
    fill(select->items);
  return query;
}

WriteCommand::Mode modeOf(const sql::Insert& insert, const Properties& settings) {
  using enum WriteCommand::Mode;
  if (insert.replaceWhere) return kReplaceWhere;
  if (!insert.overwrite) return kAppend;
  return overwritesDynamically(settings) ? kOverwritePartitions : kOverwrite;
}

}  // namespace

Rows createTableAs(StatementContext& context, const sql::CreateTable& statement) {
  run(context, WriteCommand{.table = statement.name,
                            .rows = dialect::analyze(*statement.query, context.analysis()),
                            .creation = statement.mode,
                            .definition = definitionOf(statement)});
  return {};
}

Rows run(StatementContext& context, const sql::Insert& statement) {
  const Properties& settings = context.session.settings;
  if (statement.directoryOptions) {
    writePlainFiles(context.session, {.format = writtenFileFormat(statement.table.front()),
                                      .folder = context.session.locate(statement.table.back()),
                                      .rows = dialect::analyze(*statement.query, context.analysis()),
                                      .options = *statement.directoryOptions,
                                      .mode = FileWrite::Mode::kOverwrite});
    return {};
  }
  const RowRules rules(context, context.resolver().target(statement.table).table);
  run(context,
      WriteCommand{.table = statement.table,
                   .rows = dialect::analyze(withDefaults(statement, rules, context), context.analysis()),
                   .mode = modeOf(statement, settings),
                   .matching = statement.byName ? WriteCommand::Matching::kByName
                                                : WriteCommand::Matching::kByPosition,
                   .columns = statement.columns,
                   .partition = statement.partition,
                   .condition = statement.replaceWhere,
                   .evolution = mergesSchemaInInsert(settings) ? WriteCommand::Evolution::kOfSql
                                                               : WriteCommand::Evolution::kNone});
  return {};
}

}  // namespace sandur::session
