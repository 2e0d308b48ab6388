#include "dialect/functions/values/variant_schema.h"

#include <algorithm>

#include "dialect/functions/types.h"
#include "dialect/functions/values/schema_text.h"
#include "dialect/functions/values/text_options.h"
#include "table/big_endian.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

Type commonVariantScalar(const Type& a, const Type& b) {
  if (a == b) return a;
  if (a.isNumeric() && b.isNumeric()) {
    const bool longAndFloat = std::min(a.kind, b.kind) == kLong && std::max(a.kind, b.kind) == kFloat;
    return longAndFloat ? Type::of(kFloat) : commonNumberType(a, b);
  }
  return (isDatetime(a) && isDatetime(b) ? tightestType({}, a, b) : std::nullopt)
      .value_or(Type::of(kVariant));
}

// Widens a type, which is void at first, and counts the fields that it gains.
struct VariantSchema final : Accumulator {
  Type whole;
  int64_t fieldBytes = 0;

  Type& partOf(Type& container, std::string_view key) {
    if (container.is(kList)) return container.fields[0].type;
    const auto place = std::ranges::lower_bound(container.fields, key, variantKeyLess, &Field::name);
    if (place != container.fields.end() && place->name == key) return place->type;
    fieldBytes += static_cast<int64_t>(sizeof(Field) + key.size());
    return container.fields.insert(place, {.name = std::string(key)})->type;
  }

  // False if the type is not such a container, and so becomes variant.
  static bool becomes(Type& type, TypeKind container) {
    if (type.is(kNull)) type = container == kList ? Type::listOf({}) : Type::structOf({});
    if (!type.is(container)) type = Type::of(kVariant);
    return type.is(container);
  }

  void widen(Type& type, const Type& other) {
    if (other.is(kNull)) return;
    if (!other.isNested()) {
      type = type.is(kNull) ? other : commonVariantScalar(type, other);
    } else if (becomes(type, other.kind)) {
      for (const Field& field : other.fields) widen(partOf(type, field.name), field.type);
    }
  }

  void widen(Type& type, const Variant& variant) {
    const TypeKind kind = variant.kind();
    if (!variant.isContainer()) return widen(type, kind == kDecimal ? variant.scalar().type : Type::of(kind));
    if (becomes(type, kind))
      variant.forEach([&](std::string_view key, const Variant& member) { widen(partOf(type, key), member); });
  }

  void add(std::string_view item) override {
    const size_t size = readBigEndian32(item);
    widen(whole, Variant(item.substr(4, size), item.substr(4 + size)));
  }
  void merge(const Accumulator& other) override {
    widen(whole, static_cast<const VariantSchema&>(other).whole);
  }
  std::string finish() const override { return schemaText(whole, "OBJECT"); }
  int64_t bytes() const override { return fieldBytes; }
};

}  // namespace

std::string schemaOfVariant(const Variant& variant) {
  VariantSchema schema;
  schema.widen(schema.whole, variant);
  return schema.finish();
}

std::unique_ptr<Accumulator> startVariantSchema() { return std::make_unique<VariantSchema>(); }

std::string variantItem(std::string_view value, std::string_view metadata) {
  std::string item;
  appendBigEndian32(item, value.size());
  item.append(value).append(metadata);
  return item;
}

}  // namespace sandur::dialect
