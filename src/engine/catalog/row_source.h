#pragma once

#include "dialect/plan.h"
#include "table/piece_source.h"

namespace sandur::engine {

// The rows of a PieceSource, whose members these are.
struct SourceRelation final : dialect::Relation {
  std::string name;
  std::vector<PieceSource::Part> parts;
  decltype(PieceSource::open) open;
};

inline dialect::RelationPtr sourceRelation(PieceSource source) {
  auto relation = std::make_shared<SourceRelation>();
  relation->columns = std::move(source.columns);
  relation->name = std::move(source.name);
  relation->parts = std::move(source.parts);
  relation->open = std::move(source.open);
  return relation;
}

}  // namespace sandur::engine
