#include "semantic/model.h"

#include <array>

#include "base/error.h"
#include "semantic/names.h"

namespace sandur::semantic {
namespace {

constexpr std::array<std::string_view, 6> kGrains = {"", "day", "week", "month", "quarter", "year"};

}  // namespace

const Dataset& Model::dataset(std::string_view wanted) const {
  return requireNamed("dataset", datasets, wanted);
}

const ModelField& Model::field(const Dimension& dimension) const {
  const Dataset& owner = dataset(dimension.dataset);
  return requireNamed(owner.name + " field", owner.fields, dimension.field);
}

const Metric& Model::metric(std::string_view wanted) const { return requireNamed("metric", metrics, wanted); }

std::optional<std::vector<const Relationship*>> Model::path(std::string_view from,
                                                            std::string_view to) const {
  if (equalsIgnoreCase(from, to)) return std::vector<const Relationship*>{};
  for (const Relationship& relationship : relationships) {
    if (!equalsIgnoreCase(relationship.from, from)) continue;
    if (auto rest = path(relationship.to, to)) {
      rest->insert(rest->begin(), &relationship);
      return rest;
    }
  }
  return std::nullopt;
}

bool Model::wouldBeAmbiguous(std::string_view from, std::string_view to) const {
  if (path(to, from)) return true;
  for (const Dataset& start : datasets) {
    if (!path(start.name, from)) continue;
    for (const Dataset& end : datasets) {
      if (path(to, end.name) && path(start.name, end.name)) return true;
    }
  }
  return false;
}

bool isTemporal(const Type& type) {
  return type.is(TypeKind::kDate) || type.is(TypeKind::kTimestampTz) || type.is(TypeKind::kTimestampNtz);
}

bool isPlain(const Type& type) {
  return type.isNumeric() || isTemporal(type) || type.is(TypeKind::kString) || type.is(TypeKind::kBoolean);
}

bool canRelate(const Type& from, const Type& to) {
  return (from.isIntegral() && to.isIntegral()) || (isPlain(from) && sameShape(from, to));
}

std::string formatDimension(const Dimension& dimension) {
  std::string name = sql::formatName({dimension.dataset, dimension.field});
  if (dimension.grain == Grain::kNone) return name;
  return fmt::format("{}({})", grainName(dimension.grain), name);
}

std::string_view grainName(Grain grain) { return kGrains.at(static_cast<size_t>(grain)); }

Grain parseGrain(std::string_view name) {
  if (name.empty()) return Grain::kNone;
  return static_cast<Grain>(1 + indexOfName("time grain", name, {kGrains.begin() + 1, kGrains.end()}));
}

}  // namespace sandur::semantic
