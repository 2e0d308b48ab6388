#pragma once

#include <string>
#include <vector>

#include "base/strings.h"

namespace sandur {

// Its levels, outermost first. The empty one is the catalog's root.
using Namespace = std::vector<std::string>;

struct TableIdentifier {
  Namespace space;
  std::string name;

  // "db.t", for messages.
  std::string toString() const { return space.empty() ? name : join(space, ".") + "." + name; }

  bool operator==(const TableIdentifier& other) const = default;
};

}  // namespace sandur
