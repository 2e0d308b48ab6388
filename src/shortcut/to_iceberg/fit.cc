#include "shortcut/to_iceberg/fit.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "table/value_bytes.h"
#include "table/value_text.h"

namespace sandur::shortcut::to_iceberg {
namespace {

using Misfit = std::optional<std::string_view>;

constexpr std::string_view kOtherIds =
    "Iceberg's readers go by field ids, and some are missing or differ there";
constexpr std::string_view kOtherNames = "a column is stored under another name there";
constexpr std::string_view kOtherTypes = "a column has a type there that Iceberg's readers do not convert";
constexpr std::string_view kUncommonForm = "some of Iceberg's readers cannot read that form of Parquet";
constexpr std::string_view kFieldsLacking = "a required column, or every field of a struct, is missing there";
constexpr std::string_view kPartitionLost = "a later version drops or retypes a partition column";
constexpr std::string_view kPartitionStored = "a partition column has other values there than in the log";
constexpr std::string_view kPartitionRounded =
    "PyIceberg would round the value of a partition column that is a double";
constexpr std::string_view kFarTimes =
    "some of Iceberg's readers misread INT96 timestamps or Julian dates like those there";

// Spark's vectorized reader fails on an INT32 with an annotation where it expects a long.
bool convertsTo(const Type& stored, const Type& shown, bool annotatedIntegers) {
  if (stored.isIntegral() && shown.is(TypeKind::kLong))
    return stored.is(TypeKind::kLong) || !annotatedIntegers;
  if (stored.isIntegral()) return shown.is(TypeKind::kInt) && !stored.is(TypeKind::kLong);
  switch (stored.kind) {
    case TypeKind::kFloat: return shown.isFloating();
    case TypeKind::kDecimal:
      return shown.is(TypeKind::kDecimal) && stored.scale == shown.scale &&
             stored.precision <= shown.precision;
    case TypeKind::kTimestampNtz:
      return shown.is(TypeKind::kTimestampNtz) || shown.is(TypeKind::kTimestampTz);
    default: return stored.kind == shown.kind;
  }
}

// As Delta finds it.
bool storesField(const Definition& definition, const Field& column, const Field& source) {
  return definition.source.mapping == delta::ColumnMapping::kId
             ? column.id == source.id
             : equalsIgnoreCase(column.name, definition.source.physicalName(source));
}

// Java's reader goes by field ids if the file has any, and PyIceberg if it has them all. Otherwise each takes
// the name mapping.
class ColumnCheck {
 public:
  ColumnCheck(const Definition& definition, const ParquetFooter& footer, FieldIds& ids)
      : definition_(definition), footer_(footer), ids_(ids) {
    forEachField(footer.columns, [&](const Field& column) { (column.id != 0 ? byIds_ : byNames_) = true; });
  }

  Misfit ofStruct(const std::vector<Field>& stored, const std::vector<Field>& source,
                  const std::vector<Field>& shown, int parentId) {
    std::vector<bool> found(source.size());
    for (const Field& column : stored) {
      const auto field = std::ranges::find_if(
          source, [&](const Field& each) { return storesField(definition_, column, each); });
      if (field == source.end()) {
        if (!isPassedOver(column, parentId)) return kOtherIds;
        continue;
      }
      const size_t at = field - source.begin();
      if (found[at]) return kOtherNames;
      found[at] = true;
      if (const Misfit reason = ofField(column, *field, shown[at], parentId)) return reason;
    }
    if (parentId != 0 && std::ranges::count(found, true) == 0) return kFieldsLacking;
    for (size_t i = 0; i < shown.size(); ++i) {
      if (shown[i].required && !found[i]) return kFieldsLacking;
    }
    return std::nullopt;
  }

 private:
  Misfit ofField(const Field& column, const Field& source, const Field& shown, int parentId) {
    if (byIds_ && column.id != shown.id) return kOtherIds;
    if (byNames_ && ids_.find(parentId, column.name) != shown.id) return kOtherNames;
    if (source.type.is(TypeKind::kNull) || !convertsTo(column.type, shown.type, footer_.annotatedIntegers))
      return kOtherTypes;
    if (shown.type.is(TypeKind::kStruct))
      return ofStruct(column.type.fields, source.type.fields, shown.type.fields, shown.id);
    for (size_t i = 0; i < shown.type.fields.size(); ++i) {
      if (const Misfit reason =
              ofField(column.type.fields[i], source.type.fields[i], shown.type.fields[i], shown.id))
        return reason;
    }
    return std::nullopt;
  }

  // Of a column that the table lacks, such as a dropped one or _change_type. Only column mapping promises
  // that no later column takes its id.
  bool isPassedOver(const Field& column, int parentId) {
    if (byIds_ && (!definition_.isMapped() || definition_.schema.find(column.id) != nullptr)) return false;
    const int id = byNames_ ? ids_.claim(parentId, column.name, FieldIds::kFirstSpare) : 0;
    return definition_.schema.find(id) == nullptr &&
           std::ranges::all_of(column.type.fields, [&](const Field& part) { return isPassedOver(part, id); });
  }

  const Definition& definition_;
  const ParquetFooter& footer_;
  FieldIds& ids_;
  bool byIds_ = false;
  bool byNames_ = false;
};

// PyArrow reads INT96 as 64 bits of nanoseconds, which wrap outside the years 1678 to 2261. And no reader of
// Iceberg rebases the Julian calendar, which Spark's legacy times follow before 1900.
class TimeCheck {
 public:
  explicit TimeCheck(const ParquetFooter& footer) : footer_(footer) {}

  // False if the statistics leave a doubt, as they always do inside a list or a map.
  bool passes(const Field& field, const std::map<int, ColumnStats>& stats) const {
    if (field.type.is(TypeKind::kStruct))
      return std::ranges::all_of(field.type.fields, [&](const Field& part) { return passes(part, stats); });
    if (field.type.isNested())
      return std::ranges::all_of(field.type.fields, [&](const Field& part) { return passes(part, {}); });
    const bool isInstant = field.type.is(TypeKind::kTimestampTz);
    if (!(isInstant && footer_.int96) && !(footer_.julian && (isInstant || field.type.is(TypeKind::kDate))))
      return true;
    const auto found = stats.find(field.id);
    if (found == stats.end()) return false;
    const ColumnStats& known = found->second;
    if (known.nullCount == footer_.rowCount) return true;
    if (known.lower.isNull() || known.upper.isNull()) return false;
    const auto yearOf = [&](const Value& bound) {
      return civilFromDays(floorDiv(bound.asInt(), ticksPerDay(field.type))).year;
    };
    return yearOf(known.lower) > (footer_.julian ? 1900 : 1677) &&
           (!isInstant || !footer_.int96 || yearOf(known.upper) < 2262);
  }

 private:
  const ParquetFooter& footer_;
};

// The Avro decoder of PyIceberg 0.12 passes a double through a float.
bool isRoundedInManifest(const Type& type, const Value& value) {
  if (!type.is(TypeKind::kDouble) || value.isNull() || !std::isfinite(value.asDouble())) return false;
  return std::abs(value.asDouble()) > std::numeric_limits<float>::max() ||
         static_cast<float>(value.asDouble()) != value.asDouble();
}

bool holdsOnly(const ColumnStats& stats, const Value& value, int64_t rows) {
  if (value.isNull()) return stats.nullCount == rows;
  return stats.nullCount == 0 && stats.nanCount.value_or(0) == 0 && stats.lower == value &&
         stats.upper == value;
}

}  // namespace

std::optional<std::string_view> misfitOfColumns(const Definition& definition, const ParquetFooter& footer,
                                                FieldIds& ids) {
  if (definition.specColumns != definition.partitionColumns) return kPartitionLost;
  if (footer.uncommon) return kUncommonForm;
  return ColumnCheck(definition, footer, ids)
      .ofStruct(footer.columns, definition.source.schema.fields, definition.schema.fields, 0);
}

bool hasRoundedPartition(const Definition& definition, const ScanFile& file) {
  return std::ranges::any_of(definition.specColumns, [&](size_t position) {
    const Field& field = definition.source.schema.fields[position];
    return isRoundedInManifest(field.type, file.constants.at(field.id));
  });
}

std::optional<std::string_view> misfitOfValues(ParquetIo& parquet, const Definition& definition,
                                               const ColumnMatching& matching, const ScanFile& file,
                                               const ParquetFooter& footer,
                                               const std::map<int, ColumnStats>& stats, bool version3) {
  // There PyIceberg takes INT96 for the type with nanoseconds, and refuses it. It reads no variants at all.
  if (footer.int96 && version3 && !definition.hasVariants()) return kFarTimes;
  const TimeCheck times(footer);
  Schema inDoubt;
  for (const Field& field : definition.source.schema.fields) {
    // Where a file holds a partition column, PyIceberg reads that and Delta the log.
    if (!file.constants.contains(field.id) && times.passes(field, stats)) continue;
    const auto stores = [&](const Field& column) { return storesField(definition, column, field); };
    if (std::ranges::any_of(footer.columns, stores)) {
      inDoubt.fields.push_back(field);
    } else if (file.constants.contains(field.id) &&
               isRoundedInManifest(field.type, file.constants.at(field.id))) {
      return kPartitionRounded;
    }
  }
  if (inDoubt.fields.empty()) return std::nullopt;

  WrittenFile measured = parquet.measure(std::make_shared<FileListScan>(
      file.path, inDoubt, matching,
      std::vector{ScanFile{.path = file.path, .sizeInBytes = file.sizeInBytes}}));
  for (const Field& field : inDoubt.fields) {
    const auto constant = file.constants.find(field.id);
    if (constant != file.constants.end() &&
        !holdsOnly(measured.stats[field.id], constant->second, footer.rowCount))
      return kPartitionStored;
    if (!times.passes(field, measured.stats)) return kFarTimes;
  }
  return std::nullopt;
}

}  // namespace sandur::shortcut::to_iceberg
