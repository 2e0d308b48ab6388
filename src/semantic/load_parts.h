#pragma once

#include "semantic/model.h"
#include "semantic/names.h"
#include "semantic/yaml.h"
#include "session/session_state.h"

// The sections of a model file. Each is read against the part of the model that precedes it.
namespace sandur::semantic {

Metric readMetric(const Model& model, const Node& node);
Page readPage(const Model& model, const Node& node);

template <typename T>
std::string newName(const std::vector<T>& earlier, const Node& name) {
  if (findNamed(earlier, name.text())) name.fail("the name '" + name.text() + "' is given twice");
  return name.text();
}

// The item that the node names.
template <typename T>
const T& namedBy(const Node& node, std::string_view what, const std::vector<T>& items) {
  const std::string& name = node.text();
  return *node.blame([&] { return &requireNamed(what, items, name); });
}

// Throws where the text is no SQL expression.
sql::ExprPtr expressionIn(const Node& node);

// "dataset.field", or a field of `home`, or else of the only dataset that has it. `home` may be null.
Dimension resolveField(const Model& model, const sql::Name& name, const Dataset* home);

}  // namespace sandur::semantic
