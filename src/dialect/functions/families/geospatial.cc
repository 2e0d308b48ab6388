// Geometries and geographies. As in Spark 4.1, their well-known binary is carried but not read.
#include "dialect/functions/definition.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

constexpr int kWgs84Srid = 4326;

Value shapeOfWkb(Row& row) { return Value::ofItems({valueOf(row.resultType().precision), row.value(0)}); }

ExprPtr resolveSetSrid(FunctionCall& call) {
  const ExprPtr& srid = call.args[1];
  const bool isKnown = isLiteral(srid) && !srid->value.isNull();
  if (isKnown) requireSrid(call.type(0).kind, srid->value.asInt());
  return call.kernel(
      Type::spatial(call.type(0).kind, isKnown ? static_cast<int>(srid->value.asInt()) : kAnySrid));
}

Value withSrid(Row& row) {
  requireSrid(row.type(0).kind, row.integer(1));
  return Value::ofItems({row.value(1), valueOf(row.partText(0, 1))});
}

constexpr Definition kGeospatial[] = {
    {"st_geogfromwkb", "binary",
     [](FunctionCall& c) { return c.kernel(Type::spatial(kGeography, kWgs84Srid)); }, shapeOfWkb},
    {"st_geomfromwkb", "binary", [](FunctionCall& c) { return c.kernel(Type::spatial(kGeometry, 0)); },
     shapeOfWkb},
    {"st_asbinary", "geometry|geography -> binary", [](Row& r) { return r.items(0)[1]; }},
    {"st_srid", "geometry|geography -> int", [](Row& r) { return r.items(0)[0]; }},
    {"st_setsrid", "geometry|geography, int", resolveSetSrid, withSrid},
};

}  // namespace

Family geospatialFamily() { return kGeospatial; }

}  // namespace sandur::dialect
