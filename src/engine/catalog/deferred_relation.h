#pragma once

#include <functional>

#include "dialect/plan.h"

namespace sandur::engine {

// Rows that are stored when a statement first reads them.
struct DeferredRelation final : dialect::Relation {
  mutable std::function<dialect::RelationPtr()> store;  // empty once it has run
  mutable dialect::RelationPtr stored;
};

}  // namespace sandur::engine
