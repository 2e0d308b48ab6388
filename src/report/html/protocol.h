#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "semantic/query.h"

// Models, queries and answers as the page knows them; web/src/protocol.ts has the shapes.
namespace sandur::report {

using Json = nlohmann::json;

Json describeModel(const semantic::Model& model);

// Throws Json::exception or an Error for anything but a model query.
semantic::ModelQuery parseQuery(const Json& query);

// Runs the query, but for no more rows than a browser can draw. The answer says if it was cut.
Json answer(semantic::QueryRunner& runner, const semantic::Model& model, semantic::ModelQuery query);

// JSON text that can also stand inside a script element.
std::string serialize(const Json& value);

}  // namespace sandur::report
