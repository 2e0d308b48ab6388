#pragma once

#include "formats/iceberg/catalog/catalog.h"
#include "serve/rest/message.h"
#include "session/context.h"

// The operations of the protocol on one catalog. An Error that they throw becomes a refusal.
namespace sandur::rest {

// A request, and what its path names.
struct Call {
  const Request& request;
  // Shared by all threads, so good only for its store, its shortcuts and its notices.
  session::Context& context;
  iceberg::Catalog& catalog;
  const iceberg::Namespace& defaultNamespace;
  iceberg::TableIdentifier id;  // as much of it as the path has

  // As in SQL, the default namespace exists before it has a folder.
  bool hasNamespace(const iceberg::Namespace& space) const {
    return space == defaultNamespace || catalog.namespaceExists(space);
  }
};

// The protocol joins a namespace's levels with the unit separator.
iceberg::Namespace splitNamespace(std::string_view joined);

Response noSuchNamespace(const iceberg::Namespace& space);
Response noSuchTable(const iceberg::TableIdentifier& id);

Response listNamespaces(const Call& call);
Response createNamespace(const Call& call);
Response loadNamespace(const Call& call);
Response namespaceExists(const Call& call);
Response dropNamespace(const Call& call);

Response listTables(const Call& call);
Response createTable(const Call& call);
Response loadTable(const Call& call);
Response tableExists(const Call& call);
Response commitTable(const Call& call);
Response dropTable(const Call& call);

}  // namespace sandur::rest
