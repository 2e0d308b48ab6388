#pragma once

#include "formats/iceberg/catalog/catalog.h"
#include "serve/rest/message.h"
#include "session/session_state.h"
#include "table/catalog.h"

// The operations of the protocol on one catalog. An Error that they throw becomes a refusal.
namespace sandur::rest {

// A request, and what its path names.
struct Call {
  const Request& request;
  // Shared by all threads, so good only for its store, its shortcuts and its notices.
  session::SessionState& session;
  Catalog& tables;  // the same as `catalog`, for what needs no requirements and updates
  iceberg::Catalog& catalog;
  const Namespace& defaultNamespace;
  TableIdentifier id;  // as much of it as the path has

  // As in SQL, the default namespace exists before it has a folder.
  bool hasNamespace(const Namespace& space) const {
    return space == defaultNamespace || catalog.namespaceExists(space);
  }
};

// The protocol's `namespace` parameter joins the levels with the unit separator, 0x1F.
Namespace splitNamespace(std::string_view joined);

Response noSuchNamespace(const Namespace& space);
Response noSuchTable(const TableIdentifier& id);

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
