#include "semantic/load.h"
#include "session/names/tables_folder.h"

#include "base/error.h"
#include "semantic/load_parts.h"
#include "semantic/tables.h"
#include "semantic/translate.h"
#include "shortcut/shortcuts.h"
#include "sql/parser.h"

namespace sandur::semantic {
namespace {

void checkVersion(const Node& root) {
  const Node* version = root.find("version");
  if (!version)
    root.fail(fmt::format("the model has no version; begin it with 'version: {}'", kFormatVersion));
  if (version->text() != std::to_string(kFormatVersion)) {
    version->fail(fmt::format("the model has version {}, and this Sandur reads only version {}",
                              version->text(), kFormatVersion),
                  ErrorCode::kUnsupported);
  }
}

ModelField fieldOf(const Field& column) {
  return {column.name, labelOf(column.name), column.doc, column.type};
}

Dataset readDataset(session::SessionState& session, const Model& model, const Node& node) {
  node.allowKeys({"name", "source", "description", "fields"});
  Dataset dataset{.name = newName(model.datasets, node.at("name")),
                  .source = node.at("source").text(),
                  .description = node.textOr("description", "")};
  const std::vector<Field> columns = node.at("source").blame([&] {
    const TablePtr table = openSource(session, dataset.source);
    if (table->folder() != session.locate(dataset.source)) {
      const auto meant = session::findDeltaTableMeantBy(session, session.locate(dataset.source));
      if (meant && meant->inOtherSchema)
        session.notice(fmt::format("{} is taken for delta.{}.", dataset.source, meant->name));
    }
    session.shortcuts().check(table->folder());
    return table->schema().fields;
  });
  for (const Node* item : node.itemsAt("fields")) {
    if (!item->isText()) item->allowKeys({"name", "label", "description"});
    const Node& name = item->isText() ? *item : item->at("name");
    newName(dataset.fields, name);
    ModelField& field =
        dataset.fields.emplace_back(fieldOf(namedBy(name, dataset.source + " column", columns)));
    if (item->isText()) continue;
    field.label = item->textOr("label", field.label);
    field.description = item->textOr("description", field.description);
  }
  if (dataset.fields.empty()) {
    for (const Field& column : columns) dataset.fields.push_back(fieldOf(column));
  }
  return dataset;
}

Relationship readRelationship(const Model& model, const Node& node) {
  node.allowKeys({"name", "from", "to", "from_columns", "to_columns"});
  const Dataset& from = namedBy(node.at("from"), "dataset", model.datasets);
  const Dataset& to = namedBy(node.at("to"), "dataset", model.datasets);
  const auto fromColumns = node.at("from_columns").items();
  const auto toColumns = node.at("to_columns").items();
  if (fromColumns.empty() || fromColumns.size() != toColumns.size()) {
    node.fail("from_columns and to_columns must name the same number of columns, at least one");
  }
  Relationship relationship{.from = from.name, .to = to.name};
  for (size_t i = 0; i < fromColumns.size(); ++i) {
    const ModelField& many = namedBy(*fromColumns[i], from.name + " field", from.fields);
    const ModelField& one = namedBy(*toColumns[i], to.name + " field", to.fields);
    if (!canRelate(many.type, one.type)) {
      toColumns[i]->fail(
          fmt::format("{} of type {} cannot be related to {} of type {}; keys need one plain type", many.name,
                      sqlTypeName(many.type), one.name, sqlTypeName(one.type)));
    }
    relationship.fromColumns.push_back(many.name);
    relationship.toColumns.push_back(one.name);
  }
  if (model.wouldBeAmbiguous(from.name, to.name)) {
    node.fail(
        fmt::format("relating {0} to {1} makes a loop or a second way between two datasets; add another "
                    "dataset with the source {2}, and relate {0} to that",
                    from.name, to.name, to.source));
  }
  return relationship;
}

// Analyzes the model's last metric, which also finds its mistakes.
Type typeOfLastMetric(session::SessionState& session, const Model& model) {
  const std::string& name = model.metrics.back().name;
  const Translation translation = translate(model, {.metrics = {name}}, [&](const Dataset& dataset) {
    return scanOf(*openSource(session, dataset.source), dataset.name);
  });
  Type type = columnsOf(session, *translation.query)[0].type;
  if (!type.isNumeric())
    fail(ErrorCode::kAnalysis, "{} is of type {}, not a number", name, sqlTypeName(type));
  return type;
}

}  // namespace

sql::ExprPtr expressionIn(const Node& node) {
  const std::string& text = node.text();
  try {
    return sql::parseExpression(text);
  } catch (const Error& error) {
    node.fail(error.reworded(fmt::format("in '{}': {}", text, error.what())));
  }
}

Dimension resolveField(const Model& model, const sql::Name& name, const Dataset* home) {
  if (name.size() > 2)
    fail(ErrorCode::kAnalysis, "{} is no field; write DATASET.FIELD", sql::formatName(name));
  if (name.size() == 2) home = &model.dataset(name[0]);
  if (home) return {home->name, model.field({home->name, name.back()}).name};
  std::vector<Dimension> found;
  std::vector<std::string> valid;
  for (const Dataset& dataset : model.datasets) {
    if (const ModelField* field = findNamed(dataset.fields, name[0]))
      found.push_back({dataset.name, field->name});
    for (const ModelField& field : dataset.fields) valid.push_back(field.name);
  }
  if (found.empty()) failUnknown("field", name[0], valid);
  if (found.size() > 1) {
    fail(ErrorCode::kAnalysis, "several datasets have the field '{}'; write {} or {}", name[0],
         formatDimension(found[0]), formatDimension(found[1]));
  }
  return found[0];
}

Model loadModel(session::SessionState& session, const std::string& text, const std::string& file) {
  const Node root = Node::parse(text, file);
  checkVersion(root);
  root.allowKeys({"version", "name", "description", "datasets", "relationships", "metrics", "pages"});
  Model model{.name = root.at("name").text(), .description = root.textOr("description", "")};
  for (const Node* node : root.itemsAt("datasets"))
    model.datasets.push_back(readDataset(session, model, *node));
  if (model.datasets.empty()) root.fail("the model has no datasets");
  for (const Node* node : root.itemsAt("relationships")) {
    model.relationships.push_back(readRelationship(model, *node));
  }
  for (const Node* node : root.itemsAt("metrics")) {
    Metric& metric = model.metrics.emplace_back(readMetric(model, *node));
    metric.type = node->at("expression").blame([&] { return typeOfLastMetric(session, model); });
    if (!node->find("format")) metric.format.decimals = metric.type.isIntegral() ? 0 : 2;
  }
  for (const Node* node : root.itemsAt("pages")) model.pages.push_back(readPage(model, *node));
  return model;
}

}  // namespace sandur::semantic
