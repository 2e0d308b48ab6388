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

void requireFittingSrids(const Value& value, const Type& type) {
  if (value.isNull()) return;
  if (type.is(kGeometry) || type.is(kGeography)) {
    const int64_t srid = value.items()[0].isNull() ? kAnySrid : value.items()[0].asInt();
    requireSrid(type.kind, srid);
    if (type.precision == kAnySrid || type.precision == srid) return;
    throw errorOfClass(ErrorCode::kBadValue, "GEO_ENCODER_SRID_MISMATCH_ERROR"_class,
                       fmt::format("A value with the SRID {} is no {}", srid, sqlTypeName(type)))
        .withParameters({{"type", type.is(kGeometry) ? "GEOMETRY" : "GEOGRAPHY"},
                         {"typeSrid", std::to_string(type.precision)},
                         {"valueSrid", std::to_string(srid)}});
  }
  for (size_t i = 0; type.isNested() && i < value.items().size(); ++i)
    requireFittingSrids(value.items()[i], itemType(type, i));
}

// For values that come from outside.
Value withCheckedSrids(Row& row) {
  Value value = row.value(0);
  requireFittingSrids(value, row.type(0));
  return value;
}

constexpr Definition kGeospatial[] = {
    {"_checked_srids", "any", [](FunctionCall& c) { return c.kernel(c.type(0)); }, withCheckedSrids},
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
