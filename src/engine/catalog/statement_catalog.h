#pragma once

#include <duckdb/main/client_context_state.hpp>
#include <duckdb/parser/tableref.hpp>
#include <memory>
#include <string>
#include <vector>

#include "engine/catalog/relations.h"
#include "engine/catalog/row_source.h"

namespace sandur::engine {

// The tables of a connection's current statement. Spark's names (nested namespaces, branches, metadata
// tables, paths, time travel) are resolved before DuckDB sees the statement, which refers to each table
// by its number here.
class StatementCatalog final : public duckdb::ClientContextState {
 public:
  static StatementCatalog& of(duckdb::ClientContext& context);

  void clear() {
    scans_.clear();
    sources_.clear();
  }
  // As RelationLowering asks.
  duckdb::unique_ptr<duckdb::TableRef> reference(const dialect::RelationPtr& relation);
  std::shared_ptr<const ScanRelation> scan(const std::string& number) const;
  std::shared_ptr<const SourceRelation> source(const std::string& number) const;

 private:
  duckdb::unique_ptr<duckdb::TableRef> referenceScan(std::shared_ptr<const ScanRelation> relation);

  std::vector<std::shared_ptr<const ScanRelation>> scans_;
  std::vector<std::shared_ptr<const SourceRelation>> sources_;
};

}  // namespace sandur::engine
