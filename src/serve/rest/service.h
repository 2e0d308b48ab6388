#pragma once

#include <map>
#include <memory>
#include <string>

#include "formats/iceberg/catalog/catalog.h"
#include "sandur/session.h"
#include "serve/rest/message.h"
#include "table/catalog.h"

namespace sandur::rest {

// Iceberg's REST protocol over the catalogs of one lakehouse. A catalog's name is its prefix. Thread-safe.
class Service {
 public:
  explicit Service(SessionOptions options);

  // Every failure becomes a response.
  Response answer(const Request& request);

 private:
  struct Served {
    std::shared_ptr<Catalog> tables;
    std::shared_ptr<iceberg::Catalog> catalog;
    std::string warehouse;
    Namespace defaultNamespace;
  };

  Response route(const Request& request);
  Response config(const Request& request) const;
  Response noSuchCatalog(std::string_view name) const;

  Session session_;
  std::string defaultCatalog_;
  std::map<std::string, Served, std::less<>> catalogs_;
  Properties faults_;  // of the catalogs that cannot be served
};

}  // namespace sandur::rest
