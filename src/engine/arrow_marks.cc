#include "engine/arrow_marks.h"

#include <duckdb/common/arrow/schema_metadata.hpp>
#include <map>
#include <mutex>
#include <span>

#include "base/strings.h"

namespace sandur::engine {
namespace {

const char* markOf(TypeKind kind) {
  return kind == TypeKind::kVariant ? "variant" : kind == TypeKind::kGeometry ? "geometry" : "geography";
}

}  // namespace

void markLayout(ArrowSchema& schema, const Type& type) {
  // A schema does not own its metadata. There are only a few such types.
  static std::mutex mutex;
  static std::map<std::string, duckdb::unsafe_unique_array<char>> encoded;
  const std::scoped_lock lock(mutex);
  auto& metadata = encoded[sqlTypeName(type)];
  if (!metadata) {
    duckdb::ArrowSchemaMetadata entries;
    entries.AddOption(markOf(type.kind), "true");
    if (type.isSpatial()) entries.AddOption("srid", std::to_string(type.precision));
    metadata = entries.SerializeMetadata();
  }
  schema.children[1]->metadata = metadata.get();
  for (ArrowSchema* part : std::span(schema.children, schema.n_children)) part->flags &= ~ARROW_FLAG_NULLABLE;
}

std::optional<Type> markedType(const ArrowSchema& schema, const Type& plain) {
  if (!plain.is(TypeKind::kStruct) || schema.format != std::string_view("+s") || schema.n_children != 2)
    return std::nullopt;
  const duckdb::ArrowSchemaMetadata entries(schema.children[1]->metadata);
  for (const TypeKind kind : {TypeKind::kVariant, TypeKind::kGeometry, TypeKind::kGeography}) {
    const Type type = Type::of(kind);
    if (entries.GetOption(markOf(kind)) != "true" || !sameShape(plain, layoutOf(type))) continue;
    return type.isSpatial()
               ? Type::spatial(kind, parseNumber<int>(entries.GetOption("srid")).value_or(kAnySrid))
               : type;
  }
  return std::nullopt;
}

}  // namespace sandur::engine
