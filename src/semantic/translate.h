#pragma once

#include <functional>
#include <string>
#include <vector>

#include "semantic/model.h"

// A model query as a SQL tree.
namespace sandur::semantic {

// Gives a dataset's rows, under the dataset's name as alias.
using Scanner = std::function<sql::RelationPtr(const Dataset&)>;

struct Translation {
  sql::QueryPtr query;  // the dimensions as text, then the metrics
  // The answer is right only where the `to` columns of these are unique.
  std::vector<const Relationship*> joins;
};

// Throws kAnalysis where rows would count twice.
Translation translate(const Model& model, const ModelQuery& query, const Scanner& scan);

// The datasets whose rows the query counts.
std::vector<std::string> countedDatasets(const Model& model, const ModelQuery& query);

// Throws kAnalysis for a field that cannot be a dimension, or cannot have the grain.
Type dimensionType(const Model& model, const Dimension& dimension);

// A filter's text as a literal, or a cast of one, to compare with a dimension of that type.
sql::ExprPtr memberLiteral(const std::string& text, const Type& type);

// Each kName in an expression, those of a FILTER or WITHIN GROUP clause included.
void forEachName(const sql::Expr& expr, const std::function<void(const sql::Name&)>& visit);

// A copy of the formula with each aggregate's placeholder replaced.
sql::ExprPtr fillFormula(const sql::ExprPtr& formula, const std::function<sql::ExprPtr(size_t)>& aggregate);

}  // namespace sandur::semantic
