#include <algorithm>
#include <set>

#include "base/error.h"
#include "serve/rest/operations.h"

namespace sandur::rest {
namespace {

Response describeNamespace(const Call& call, const Namespace& space) {
  JsonWriter out;
  writeStrings(out.beginObject().key("namespace"), space);
  writeStringMap(out.key("properties"), call.catalog.namespaceExists(space)
                                            ? call.catalog.namespaceProperties(space)
                                            : Properties{});
  return {kOk, out.endObject().take()};
}

// A staged table that was given up leaves its empty folders, which look like namespaces.
void pruneAbandonedTables(const Call& call) {
  const auto isOfTable = [](const Namespace& part) {
    return part.back() == "data" || part.back() == "metadata";
  };
  for (const Namespace& child : call.catalog.listNamespaces(call.id.space)) {
    const std::vector<Namespace> parts = call.catalog.listNamespaces(child);
    if (!parts.empty() && std::ranges::all_of(parts, isOfTable))
      call.catalog.store()->pruneFolder(call.catalog.namespaceProperties(child).at("location"));
  }
}

}  // namespace

Namespace splitNamespace(std::string_view joined) {
  return joined.empty() ? Namespace{} : split(joined, '\x1f');
}

Response noSuchNamespace(const Namespace& space) {
  return refusal(kNotFound, "NoSuchNamespaceException", "Namespace does not exist: " + join(space, "."));
}

Response listNamespaces(const Call& call) {
  const Namespace parent = splitNamespace(propertyOr(call.request.query, "parent", ""));
  std::set<std::string> names;
  if (call.catalog.namespaceExists(parent)) {
    for (const Namespace& space : call.catalog.listNamespaces(parent)) names.insert(space.back());
  } else if (parent != call.defaultNamespace) {
    return noSuchNamespace(parent);
  }
  if (parent.empty() && call.defaultNamespace.size() == 1) names.insert(call.defaultNamespace.front());
  return page(call.request, {names.begin(), names.end()}, "namespaces",
              [&](JsonWriter& out, const std::string& name) {
                Namespace space = parent;
                space.push_back(name);
                writeStrings(out, space);
              });
}

Response createNamespace(const Call& call) {
  Namespace space;
  Properties properties;
  readBody(call.request, [&](const JsonValue& json) {
    space = readStrings(json.at("namespace"));
    if (space.empty()) json.at("namespace").failExpecting("at least one level");
    properties = readStringMap(json.find("properties"));
  });
  if (call.catalog.namespaceExists(space))
    fail(ErrorCode::kAlreadyExists, "Namespace already exists: {}", join(space, "."));
  try {
    call.catalog.createNamespace(space, properties);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kUnsupported) throw;
    return refusal(kNotAcceptable, "UnsupportedOperationException", error.what());
  }
  return describeNamespace(call, space);
}

Response loadNamespace(const Call& call) {
  return call.hasNamespace(call.id.space) ? describeNamespace(call, call.id.space)
                                          : noSuchNamespace(call.id.space);
}

Response namespaceExists(const Call& call) {
  return call.hasNamespace(call.id.space) ? Response{} : noSuchNamespace(call.id.space);
}

Response dropNamespace(const Call& call) {
  if (!call.catalog.namespaceExists(call.id.space)) return namespaceExists(call);
  if (call.catalog.listTables(call.id.space).empty()) pruneAbandonedTables(call);
  try {
    call.catalog.dropNamespace(call.id.space);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kAnalysis) throw;
    return refusal(kConflict, "NamespaceNotEmptyException", error.what());
  }
  return {};
}

}  // namespace sandur::rest
