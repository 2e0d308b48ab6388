#include "formats/iceberg/commit/spec_change.h"

#include <algorithm>

#include "base/error.h"
#include "formats/iceberg/commit/validation.h"

namespace sandur::iceberg {
namespace {

using TransformKind = Transform::Kind;

bool isTimeTransform(const Transform& transform) {
  return transform.kind >= TransformKind::kYear && transform.kind <= TransformKind::kHour;
}

bool partitionsAlike(const PartitionField& a, const PartitionField& b) {
  return a.sourceId == b.sourceId && a.transform == b.transform;
}

// Java puts the bucket count or the width in the name of a field that is added later, but not at creation.
PartitionField partitionFieldOf(const ColumnTransform& wanted, const Schema& schema, bool withParameter) {
  const Transform& transform = wanted.transform;
  const int sourceId = requireColumn(schema, wanted.column).id;
  std::string name = columnName(schema, sourceId);
  if (transform.is(TransformKind::kBucket) || transform.is(TransformKind::kTruncate)) {
    name += transform.is(TransformKind::kBucket) ? "_bucket" : "_trunc";
    if (withParameter) name += fmt::format("_{}", transform.parameter);
  } else if (!transform.is(TransformKind::kIdentity)) {
    name += "_" + transform.name();
  }
  return {.sourceId = sourceId, .name = std::move(name), .transform = transform};
}

// A field of an earlier spec that partitions in the same way, under this name if one is given.
const PartitionField* earlierPartitionField(const TableMetadata& metadata, const PartitionField& field,
                                            const std::string& name) {
  for (const PartitionSpec& spec : metadata.specs) {
    for (const PartitionField& earlier : spec.fields) {
      if (partitionsAlike(earlier, field) && (name.empty() || earlier.name == name)) return &earlier;
    }
  }
  return nullptr;
}

void requireOwnPartitionName(const PartitionField& field, const Schema& schema) {
  if (field.transform.is(TransformKind::kIdentity) || field.name != columnName(schema, field.sourceId))
    return;
  fail(ErrorCode::kAnalysis, "Only an identity partition field can have its column's name, {}", field.name);
}

// Version 1 has no ids to tell fields apart, so a dropped one keeps its place and partitions nothing.
void dropPartitionField(PartitionSpec& spec, const TableMetadata& metadata, const ColumnTransform& drop) {
  auto found = spec.fields.end();
  if (drop.transform.is(TransformKind::kIdentity)) {
    found = std::ranges::find(spec.fields, join(drop.column, "."), &PartitionField::name);
  }
  if (found == spec.fields.end() && metadata.schema().find(drop.column) != nullptr) {
    const PartitionField wanted = partitionFieldOf(drop, metadata.schema(), true);
    found =
        std::ranges::find_if(spec.fields, [&](const auto& field) { return partitionsAlike(field, wanted); });
  }
  if (found == spec.fields.end()) {
    fail(ErrorCode::kAnalysis,
         "The table is not partitioned by {} of {}. DESCRIBE lists its partition fields",
         drop.transform.name(), join(drop.column, "."));
  }
  if (metadata.formatVersion == 1) {
    found->transform = {.kind = TransformKind::kVoid};
  } else {
    spec.fields.erase(found);
  }
}

// A void field gives its name up to a new one.
void appendPartitionField(PartitionSpec& spec, PartitionField field) {
  for (PartitionField& other : spec.fields) {
    if (other.name == field.name && other.transform.is(TransformKind::kVoid)) {
      other.name += fmt::format("_{}", other.fieldId);
    }
  }
  spec.fields.push_back(std::move(field));
}

}  // namespace

PartitionSpec newSpec(const std::vector<ColumnTransform>& partitioning, const Schema& schema,
                      const TableMetadata* base, int formatVersion) {
  std::vector<PartitionField> fields;
  for (const ColumnTransform& wanted : partitioning) {
    PartitionField field = partitionFieldOf(wanted, schema, false);
    for (const PartitionField& other : fields) {
      const bool bothTimes = isTimeTransform(other.transform) && isTimeTransform(field.transform);
      if (partitionsAlike(other, field) || (other.sourceId == field.sourceId && bothTimes)) {
        fail(ErrorCode::kAnalysis, "Partition field {} is redundant beside {}. Keep one", field.name,
             other.name);
      }
    }
    fields.push_back(std::move(field));
  }

  PartitionSpec spec;
  const bool keepsPlaces = base != nullptr && formatVersion == 1;
  if (keepsPlaces) {
    spec = base->defaultSpec();
    for (PartitionField& old : spec.fields) {
      const auto kept =
          std::ranges::find_if(fields, [&](const auto& field) { return partitionsAlike(field, old); });
      if (kept == fields.end()) {
        old.transform = {.kind = TransformKind::kVoid};
      } else {
        fields.erase(kept);
      }
    }
  }
  int lastId = base != nullptr ? base->lastPartitionId : kFirstPartitionFieldId - 1;
  for (PartitionField& field : fields) {
    const PartitionField* earlier =
        base != nullptr && !keepsPlaces ? earlierPartitionField(*base, field, "") : nullptr;
    field.fieldId = earlier != nullptr ? earlier->fieldId : ++lastId;
    appendPartitionField(spec, std::move(field));
  }
  return spec;
}

Updates changePartitionField(const TableMetadata& metadata, const std::optional<ColumnTransform>& drop,
                             const std::optional<ColumnTransform>& add, const std::string& name) {
  PartitionSpec spec = metadata.defaultSpec();
  if (drop) dropPartitionField(spec, metadata, *drop);
  if (add) {
    PartitionField field = partitionFieldOf(*add, metadata.schema(), true);
    if (!name.empty()) field.name = name;
    requireOwnPartitionName(field, metadata.schema());
    const auto alike = [&](const PartitionField& other) { return partitionsAlike(other, field); };
    if (const auto twin = std::ranges::find_if(spec.fields, alike); twin != spec.fields.end()) {
      fail(ErrorCode::kAnalysis, "The table already has this partition field, as {}", twin->name);
    }
    if (std::ranges::any_of(metadata.defaultSpec().fields, alike)) {
      // Replaced by itself: at most the name changes.
      spec = metadata.defaultSpec();
      if (!name.empty()) std::ranges::find_if(spec.fields, alike)->name = name;
    } else {
      const PartitionField* earlier =
          metadata.formatVersion > 1 ? earlierPartitionField(metadata, field, name) : nullptr;
      field.fieldId = metadata.lastPartitionId + 1;
      appendPartitionField(spec, earlier != nullptr ? *earlier : field);
    }
  }
  return {update::AddSpec{std::move(spec)}, update::SetDefaultSpec{}};
}

}  // namespace sandur::iceberg
