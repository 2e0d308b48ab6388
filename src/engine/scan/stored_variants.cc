#include "engine/scan/stored_variants.h"

#include <algorithm>

#include "base/error.h"
#include "dialect/functions/values/variant_builder.h"
#include "engine/native/kernel_function.h"
#include "engine/native/vector_reader.h"

namespace sandur::engine {
namespace {

using duckdb::idx_t;

constexpr std::string_view kMetadataPart = "metadata";
constexpr std::string_view kValuePart = "value";
constexpr std::string_view kTypedPart = "typed_value";

bool isStoredGroup(const Type& group, bool isWhole) {
  const auto fits = [&](const Field& part) {
    const Type& type = part.type;
    if (part.name == kValuePart || (isWhole && part.name == kMetadataPart)) return type.is(TypeKind::kBinary);
    return part.name == kTypedPart && !type.is(TypeKind::kNull) && !type.is(TypeKind::kMap) &&
           std::ranges::all_of(type.fields,
                               [](const Field& member) { return isStoredGroup(member.type, false); });
  };
  return group.is(TypeKind::kStruct) && std::ranges::all_of(group.fields, fits);
}

const VectorReader* storedPart(const VectorReader& group, std::string_view name) {
  const std::vector<Field>& parts = group.type().fields;
  const auto found = std::ranges::find(parts, name, &Field::name);
  return found == parts.end() ? nullptr : &group.child(found - parts.begin());
}

// The whole of a variant, a field of one of its objects, or the element of an array.
class StoredGroup {
 public:
  explicit StoredGroup(const VectorReader& group)
      : value_(storedPart(group, kValuePart)), typed_(storedPart(group, kTypedPart)) {
    for (size_t i = 0; typed_ != nullptr && i < typed_->type().fields.size(); ++i)
      members_.emplace_back(typed_->child(i));
  }

  bool hasValue(idx_t row) const { return value_ != nullptr && !value_->isNull(row); }
  bool isTyped(idx_t row) const { return typed_ != nullptr && !typed_->isNull(row); }

  // What is missing where a value must be is the variant's null.
  void addTo(dialect::VariantBuilder& builder, idx_t row, std::string_view metadata) const {
    if (!isTyped(row))
      return hasValue(row) ? builder.add(dialect::Variant(value_->text(row), metadata)) : builder.addNull();
    const Type& type = typed_->type();
    if (type.is(TypeKind::kStruct)) return addObject(builder, row, metadata);
    if (type.is(TypeKind::kString)) return builder.addString(typed_->text(row));
    if (!type.is(TypeKind::kList)) return builder.add(typed_->value(row), type);
    builder.open();
    const duckdb::list_entry_t elements = typed_->range(row);
    for (idx_t i = 0; i < elements.length; ++i) {
      builder.announceElement();
      members_[0].addTo(builder, elements.offset + i, metadata);
    }
    builder.closeArray();
  }

 private:
  // The value holds the fields that are not shredded.
  void addObject(dialect::VariantBuilder& builder, idx_t row, std::string_view metadata) const {
    builder.open();
    for (size_t i = 0; i < members_.size(); ++i) {
      if (!members_[i].isTyped(row) && !members_[i].hasValue(row)) continue;
      builder.announceKey(typed_->type().fields[i].name);
      members_[i].addTo(builder, row, metadata);
    }
    if (hasValue(row)) {
      const dialect::Variant rest(value_->text(row), metadata);
      if (rest.kind() != TypeKind::kStruct)
        fail("MALFORMED_VARIANT"_class, "A shredded variant is both an object and another value");
      rest.forEach([&](std::string_view key, const dialect::Variant& member) {
        builder.announceKey(key);
        builder.add(member);
      });
    }
    builder.closeObject();
  }

  const VectorReader* value_;
  const VectorReader* typed_;
  std::vector<StoredGroup> members_;
};

}  // namespace

bool isStoredVariant(const Type& stored) {
  return isStoredGroup(stored, true) && stored.fields.size() > 1 &&
         findField(stored.fields, kMetadataPart) != nullptr;
}

void assembleVariants(const Type& stored, duckdb::Vector& input, duckdb::Vector& output, idx_t count) {
  const VectorReader rows(input, count, stored);
  const VectorReader& metadata = *storedPart(rows, kMetadataPart);
  const StoredGroup whole(rows);
  bool isPlain = storedPart(rows, kValuePart) != nullptr;
  for (idx_t row = 0; row < count; ++row) {
    if (rows.isNull(row)) continue;
    if (metadata.isNull(row)) fail("MALFORMED_VARIANT"_class, "A stored variant has no metadata");
    isPlain &= whole.hasValue(row) && !whole.isTyped(row);
  }

  const Type variant = Type::of(TypeKind::kVariant);
  duckdb::Vector built(output.GetType(), std::max<idx_t>(count, STANDARD_VECTOR_SIZE));
  if (isPlain) {
    for (size_t i = 0; const Field& part : layoutOf(variant).fields) {
      const size_t source = findField(stored.fields, part.name) - stored.fields.data();
      duckdb::Vector& bytes = *duckdb::StructVector::GetEntries(built)[i++];
      bytes.Reference(*duckdb::StructVector::GetEntries(input)[source]);
      bytes.Flatten(count);
    }
  }
  for (idx_t row = 0; row < count; ++row) {
    if (rows.isNull(row)) {
      duckdb::FlatVector::SetNull(built, row, true);
    } else if (!isPlain) {
      dialect::VariantBuilder builder;
      whole.addTo(builder, row, metadata.text(row));
      writeValue(built, row, std::move(builder).finish(), variant);
    }
  }
  output.Reference(built);
}

}  // namespace sandur::engine
