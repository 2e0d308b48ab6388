#include "session/dml/column_fit.h"

#include <algorithm>

#include "base/error.h"
#include "dialect/functions/types.h"
#include "session/dml/schema_merge.h"

namespace sandur::session {
namespace {

// Delta's merge of two schemas: it casts nothing but a smaller integer.
class FrameFit {
 public:
  FrameFit(const Table& table, bool merges)
      : table_(table), merges_(merges), widens_(wideningOf(table, true)) {}

  void check(const Type& given, const Type& own, const std::string& path) const {
    if (given.is(TypeKind::kNull) || isSmallerInteger(given, own)) return;
    if (!own.isNested() && dialect::sameLayout(given, own)) return;
    const bool widens = own.is(TypeKind::kNull) || (!own.isNested() && widens_(own, given));
    if (widens && merges_) return;
    if (!own.isNested() || given.kind != own.kind) {
      fail(
          ErrorCode::kAnalysis, "DELTA_FAILED_TO_MERGE_FIELDS"_class,
          "The DataFrame's column {} is of type {}, and that of {} of type {}. Cast it, or use the option {}",
          path, sqlTypeName(given), table_.name(), sqlTypeName(own),
          widens ? "mergeSchema" : "overwriteSchema in an overwrite");
    }
    for (size_t i = 0; i < given.fields.size(); ++i) {
      const Field& field = given.fields[i];
      const std::string name = path.empty() ? field.name : path + "." + field.name;
      if (const Field* found =
              own.is(TypeKind::kStruct) ? findField(own.fields, field.name) : &own.fields[i]) {
        check(field.type, found->type, name);
      } else if (!merges_) {
        fail(ErrorCode::kAnalysis, "DELTA_METADATA_MISMATCH"_class,
             "The table has no column {}, which the DataFrame has. The option mergeSchema adds it to {}, and "
             "overwriteSchema in an overwrite replaces all columns",
             name, table_.name());
      }
    }
  }

 private:
  const Table& table_;
  bool merges_;
  Widening widens_;
};

bool holdsAllOf(const Type& given, const Type& own) {
  if (given.kind != own.kind || !own.isNested()) return dialect::sameLayout(given, own);
  return own.is(TypeKind::kStruct)
             ? hasAllFields(given.fields, own.fields)
             : std::ranges::equal(given.fields, own.fields, holdsAllOf, &Field::type, &Field::type);
}

}  // namespace

void checkFrameFits(const Table& table, const std::vector<Field>& given, bool mergesSchema) {
  const std::vector<Field>& own = table.schema().fields;
  if (table.manners().takesFramesAsTheyAre)
    return FrameFit(table, mergesSchema).check(Type::structOf(given), Type::structOf(own), "");
  for (const Field& field : own) {
    if (mergesSchema || findField(given, field.name) != nullptr) continue;
    fail(ErrorCode::kAnalysis, "INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_FIND_DATA"_class,
         "The DataFrame lacks the column {} of {}. With the option mergeSchema it is NULL", field.name,
         table.name());
  }
}

bool hasAllFields(const std::vector<Field>& given, const std::vector<Field>& own) {
  return std::ranges::all_of(own, [&](const Field& field) {
    const Field* found = findField(given, field.name);
    return found != nullptr && holdsAllOf(found->type, field.type);
  });
}

}  // namespace sandur::session
