#include "shortcut/to_delta/fit.h"

#include <algorithm>

#include "base/strings.h"

namespace sandur::shortcut {
namespace {

class FooterComparison {
 public:
  FooterComparison(const SchemaTranslation& translation, const std::map<int, Value>& constants)
      : byId_(translation.mapping == delta::ColumnMapping::kId),
        widening_(translation.features.contains(kTypeWideningFeature)),
        constants_(constants) {}

  // `source` and `wanted` are the same fields, as Iceberg and as Delta has them.
  std::optional<CopyReason> ofStruct(const std::vector<Field>& source, const std::vector<Field>& wanted,
                                     const std::vector<Field>& stored, bool nested) const {
    std::map<int, const Field*> storedById;
    std::multimap<std::string, const Field*> storedByName;
    for (const Field& field : stored) {
      if (field.id < 0) return CopyReason::kNames;
      storedById[field.id] = &field;
      storedByName.emplace(toLower(field.name), &field);
    }

    bool anyStored = false;
    for (size_t i = 0; i < wanted.size(); ++i) {
      const auto found = storedById.find(wanted[i].id);
      const bool isStored = found != storedById.end();
      if (!byId_) {
        // Spark looks for a name in any case, and deltalake in the exact one.
        if (storedByName.count(toLower(wanted[i].name)) != (isStored ? 1U : 0U)) return CopyReason::kNames;
        if (isStored && found->second->name != wanted[i].name) return CopyReason::kNames;
      }
      if (!isStored) {
        if (hasValueWhenAbsent(source[i])) return CopyReason::kMissingValues;
        continue;
      }
      anyStored = true;
      if (const auto reason = ofType(source[i].type, wanted[i].type, found->second->type)) return reason;
    }
    // Spark reads a struct as NULL when it finds none of its fields.
    if (nested && !anyStored) return CopyReason::kMissingValues;
    return std::nullopt;
  }

 private:
  std::optional<CopyReason> ofType(const Type& source, const Type& wanted, const Type& stored) const {
    if (!wanted.isNested()) {
      if (reads(wanted, stored)) return std::nullopt;
      return CopyReason::kTypes;
    }
    if (stored.kind != wanted.kind) return CopyReason::kTypes;
    if (wanted.is(TypeKind::kStruct)) return ofStruct(source.fields, wanted.fields, stored.fields, true);
    for (size_t i = 0; i < wanted.fields.size(); ++i) {
      const auto reason = ofType(source.fields[i].type, wanted.fields[i].type, stored.fields.at(i).type);
      if (reason) return reason;
    }
    return std::nullopt;
  }

  bool reads(const Type& wanted, const Type& stored) const {
    if (wanted.is(TypeKind::kInt)) return stored.isIntegral() && !stored.is(TypeKind::kLong);
    if (wanted.is(TypeKind::kBinary) && stored.is(TypeKind::kFixed)) return true;
    return sameShape(wanted, stored) || (widening_ && widens(stored, wanted));
  }

  bool hasValueWhenAbsent(const Field& field) const {
    const auto constant = constants_.find(field.id);
    if (constant != constants_.end()) return !constant->second.isNull();
    if (!field.initialDefault.isNull()) return true;
    return std::ranges::any_of(field.type.fields,
                               [&](const Field& part) { return hasValueWhenAbsent(part); });
  }

  bool byId_;
  bool widening_;
  const std::map<int, Value>& constants_;
};

const MappedField* mappingFor(const std::vector<MappedField>& mapping, std::string_view name, bool exactly) {
  for (const MappedField& field : mapping) {
    for (const std::string& known : field.names) {
      if (exactly ? known == name : equalsIgnoreCase(known, name)) return &field;
    }
  }
  return nullptr;
}

}  // namespace

std::string_view describe(CopyReason reason) {
  switch (reason) {
    case CopyReason::kNames: return "a column is stored under another name than Delta readers look for";
    case CopyReason::kNoFieldIds: return "the columns are stored without field ids";
    case CopyReason::kTypes:
      return "a column is stored in another type than Delta readers expect (uuid, time, or a promoted one)";
    case CopyReason::kMissingValues:
      return "a partition value, a column's default or all fields of a struct are not stored";
    case CopyReason::kDeletes: return "rows are deleted and the shortcut has no deletion vectors";
    case CopyReason::kListedTwice: return "the table lists the same file more than once";
    case CopyReason::kShredded:
      return "a variant is shredded, which not all Delta readers of variants expect";
    case CopyReason::kElsewhere:
      return "the data lies outside the shortcut's folder, where Fabric does not look";
  }
  return {};
}

bool hasFieldIds(const std::vector<Field>& footer) {
  return std::ranges::any_of(footer, [](const Field& field) { return field.id != 0; });
}

std::vector<Field> withMappedIds(std::vector<Field> footer, const std::vector<MappedField>& mapping) {
  for (Field& field : footer) {
    const MappedField* mapped = mappingFor(mapping, field.name, true);
    if (mapped == nullptr) {
      field.id = mappingFor(mapping, field.name, false) != nullptr ? -1 : 0;
      continue;
    }
    field.id = mapped->id;
    field.type.fields = withMappedIds(std::move(field.type.fields), mapped->fields);
  }
  return footer;
}

std::optional<CopyReason> FitCheck::misfit(const std::vector<Field>& footer, bool mapped,
                                           const std::map<int, Value>& constants) const {
  if (mapped && (translation.mapping == delta::ColumnMapping::kId || !hasFieldIds(footer))) {
    return CopyReason::kNoFieldIds;
  }
  return FooterComparison(translation, constants).ofStruct(schema.fields, columns, footer, false);
}

}  // namespace sandur::shortcut
