#include "formats/iceberg/scan/file_filter.h"

#include <algorithm>
#include <limits>
#include <set>

#include "formats/iceberg/manifest/bounds.h"
#include "formats/iceberg/model/single_value.h"

namespace sandur::iceberg {
namespace {

using FilterOp = Predicate::Op;

Predicate comparison(FilterOp op, int fieldId, Value value) {
  return {.op = op, .fieldId = fieldId, .values = {std::move(value)}};
}

bool isByTime(const Transform& transform) {
  return transform.kind >= Transform::Kind::kYear && transform.kind <= Transform::Kind::kHour;
}

// Iceberg before 0.11 put some moments before 1970 into the period after their own.
Value latestPartition(const Transform& transform, Value partition) {
  return isByTime(transform) && partition.asInt() < 0 ? Value::ofInt(partition.asInt() + 1) : partition;
}

// The nearest value that a strict comparison lets through, where values are discrete.
Value nearestInclusive(const Value& value, int step) {
  const auto* number = std::get_if<int64_t>(&value.data);
  int64_t next = 0;
  return number != nullptr && !__builtin_add_overflow(*number, step, &next) ? Value::ofInt(next) : value;
}

// Truncation wraps around below an integer type's minimum, and hours do outside 32 bits.
bool wrapsAround(const Transform& transform, const Type& source, const Value& value) {
  if (transform.is(Transform::Kind::kHour)) {
    const int64_t hours = value.asInt() / (ticksPerDay(source) / 24);
    return hours <= std::numeric_limits<int32_t>::min() || hours > std::numeric_limits<int32_t>::max();
  }
  if (!source.isIntegral()) return false;
  const Int128 drop = Int128{value.asInt()} - transform.apply(source, value).asInt();
  return drop < 0 || drop >= transform.parameter;
}

Value extremeOf(const Type& type, bool lowest) {
  const int64_t highest = type.is(TypeKind::kInt) || type.is(TypeKind::kDate)
                              ? std::numeric_limits<int32_t>::max()
                              : std::numeric_limits<int64_t>::max();
  return Value::ofInt(lowest ? -highest - 1 : highest);
}

Predicate projectRange(const Predicate& filter, const Type& source, const PartitionField& field) {
  const Transform& transform = field.transform;
  const int step = filter.op == FilterOp::kLt ? -1 : filter.op == FilterOp::kGt ? 1 : 0;
  const Value limit = nearestInclusive(filter.values.at(0), step);
  if (transform.is(Transform::Kind::kBucket) || wrapsAround(transform, source, limit)) return {};
  const bool below = filter.op == FilterOp::kLt || filter.op == FilterOp::kLtEq;
  const Value partition = transform.apply(source, limit);
  Predicate range = below ? comparison(FilterOp::kLtEq, field.fieldId, latestPartition(transform, partition))
                          : comparison(FilterOp::kGtEq, field.fieldId, partition);
  const Value extreme = extremeOf(source, below);
  if (!wrapsAround(transform, source, extreme)) return range;
  // The values at that end of the type lie in the partitions at the other end.
  const FilterOp beyond = below ? FilterOp::kGtEq : FilterOp::kLtEq;
  return Predicate::anyOf(
      {std::move(range), comparison(beyond, field.fieldId, transform.apply(source, extreme))});
}

Predicate projectOnField(const Predicate& filter, const Type& source, const PartitionField& field) {
  const Transform& transform = field.transform;
  if (transform.is(Transform::Kind::kVoid) || !transform.accepts(source)) return {};
  if (transform.is(Transform::Kind::kIdentity) || filter.op == FilterOp::kIsNull ||
      filter.op == FilterOp::kNotNull) {
    return {.op = filter.op, .fieldId = field.fieldId, .values = filter.values};
  }
  if (filter.op == FilterOp::kNotEq) return {.op = FilterOp::kNotNull, .fieldId = field.fieldId};
  if (filter.op != FilterOp::kIn) return projectRange(filter, source, field);
  std::set<Value> partitions;
  for (const Value& value : filter.values) {
    const Value partition = transform.apply(source, value);
    partitions.insert({partition, latestPartition(transform, partition)});
  }
  return {.op = FilterOp::kIn, .fieldId = field.fieldId, .values = {partitions.begin(), partitions.end()}};
}

// Files from before such a promotion were partitioned by the date, and not by its midnight.
bool wasPromotedFromDate(const TableMetadata& metadata, int fieldId) {
  bool asDate = false;
  bool asOther = false;
  for (const Schema& schema : metadata.schemas) {
    if (const Field* field = schema.find(fieldId))
      (field->type.is(TypeKind::kDate) ? asDate : asOther) = true;
  }
  return asDate && asOther;
}

size_t slotOf(const std::vector<Field>& fields, int fieldId) {
  return std::ranges::find(fields, fieldId, &Field::id) - fields.begin();
}

}  // namespace

Predicate projectInclusive(const Predicate& filter, const Schema& schema, const PartitionSpec& spec) {
  if (filter.op == FilterOp::kTrue || filter.op == FilterOp::kFalse) return filter;
  std::vector<Predicate> parts;
  for (const Predicate& child : filter.children) parts.push_back(projectInclusive(child, schema, spec));
  if (filter.op == FilterOp::kOr) return Predicate::anyOf(std::move(parts));
  const Field* source = filter.op == FilterOp::kAnd ? nullptr : schema.find(filter.fieldId);
  for (const PartitionField& field : spec.fields) {
    if (source != nullptr && field.sourceId == source->id)
      parts.push_back(projectOnField(filter, source->type, field));
  }
  return Predicate::allOf(std::move(parts));
}

FileFilter::FileFilter(const TableMetadata& metadata, const Schema& schema, Predicate filter)
    : filter_(std::move(filter)), mayHaveImports_(metadata.properties.contains(kNameMappingProperty)) {
  for (const int id : filter_.fieldIds()) {
    const std::vector<const Field*> path = schema.pathTo(id);
    if (!path.empty()) columns_[id] = {.field = *path.back(), .nested = path.size() > 1};
  }
  for (PartitionSpec spec : metadata.specs) {
    Projection& projection = bySpec_[spec.id];
    projection.fields = metadata.partitionFields(spec);
    std::erase_if(spec.fields, [&](const PartitionField& field) {
      if (!columns_.contains(field.sourceId)) return true;
      return !isByTime(field.transform) && wasPromotedFromDate(metadata, field.sourceId);
    });
    projection.filter = projectInclusive(filter_, schema, spec);
  }
}

bool FileFilter::mayMatch(const ManifestFile& manifest) const {
  const Projection& projection = bySpec_.at(manifest.specId);
  return sandur::mayMatch(projection.filter, [&](int fieldId) -> ColumnStats {
    const size_t slot = slotOf(projection.fields, fieldId);
    if (slot >= manifest.partitions.size()) return {};
    const PartitionSummary& summary = manifest.partitions[slot];
    const Type& type = projection.fields[slot].type;
    ColumnStats stats{.lower = boundFromBytes(type, summary.lowerBound),
                      .upper = boundFromBytes(type, summary.upperBound)};
    if (!summary.containsNull) stats.nullCount = 0;
    if (summary.containsNan == false) stats.nanCount = 0;
    return stats;
  });
}

bool FileFilter::partitionMayMatch(const DataFile& file) const {
  const Projection& projection = bySpec_.at(file.specId);
  return sandur::mayMatch(projection.filter, [&](int fieldId) {
    return ColumnStats::ofConstant(file.partition.at(slotOf(projection.fields, fieldId)));
  });
}

bool FileFilter::mayMatch(const DataFile& file) const {
  return partitionMayMatch(file) && sandur::mayMatch(filter_, [&](int fieldId) -> ColumnStats {
           const auto column = columns_.find(fieldId);
           if (column == columns_.end()) return {};
           ColumnStats stats = file.statsOf(column->second.field);
           // Some writers do not count the rows in which a struct above the field is NULL.
           if (column->second.nested && stats.nullCount == 0) stats.nullCount.reset();
           if (mayHaveImports_ && mayBeInAnotherUnit(column->second.field.type, stats))
             stats.lower = stats.upper = {};
           return stats;
         });
}

}  // namespace sandur::iceberg
