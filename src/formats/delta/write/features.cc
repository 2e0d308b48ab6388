#include "formats/delta/write/features.h"

#include <algorithm>

#include "base/error.h"
#include "formats/delta/table_details.h"
#include "formats/delta/write/properties.h"

namespace sandur::delta {
namespace {

// From these versions on, a protocol lists its features.
constexpr int kListingReader = 3;
constexpr int kListingWriter = 7;

struct KnownFeature {
  std::string_view name;
  int reader = 1;
  int writer = kListingWriter;
  std::string_view property;  // that turns it on
};

constexpr KnownFeature kKnownFeatures[] = {
    {"appendOnly", 1, 2, "delta.appendOnly"},
    {"invariants", 1, 2},
    {"checkConstraints", 1, 3},
    {"changeDataFeed", 1, 4},
    {"generatedColumns", 1, 4},
    {"columnMapping", 2, 5},
    {"identityColumns", 1, 6},
    {"allowColumnDefaults"},
    {"clustering"},
    {"domainMetadata"},
    {"inCommitTimestamp", 1, kListingWriter, kStampsKey},
    {"rowTracking", 1, kListingWriter, "delta.enableRowTracking"},
    {"deletionVectors", kListingReader, kListingWriter, "delta.enableDeletionVectors"},
    {"timestampNtz", kListingReader},
    {"typeWidening", kListingReader, kListingWriter, "delta.enableTypeWidening"},
    {"typeWidening-preview", kListingReader},
    {"v2Checkpoint", kListingReader},
    {"vacuumProtocolCheck", kListingReader},
    {"variantType", kListingReader},
    {"variantType-preview", kListingReader},
    // A writer may shred, and Sandur does not.
    {"variantShredding", kListingReader},
    {"variantShredding-preview", kListingReader, kListingWriter, "delta.enableVariantShredding"},
};

KnownFeature factsAbout(std::string_view name) {
  const auto* known = std::ranges::find(kKnownFeatures, name, &KnownFeature::name);
  return known == std::end(kKnownFeatures) ? KnownFeature{name} : *known;
}

bool hasNotNull(const std::vector<Field>& fields) {
  return std::ranges::any_of(fields, [](const Field& field) {
    return field.required || (field.type.is(TypeKind::kStruct) && hasNotNull(field.type.fields));
  });
}

}  // namespace

Features featuresOf(const Protocol& protocol) {
  Features features(protocol.writerFeatures.begin(), protocol.writerFeatures.end());
  features.insert(protocol.readerFeatures.begin(), protocol.readerFeatures.end());
  if (protocol.minWriterVersion >= kListingWriter) return features;
  for (const KnownFeature& known : kKnownFeatures) {
    if (known.reader <= protocol.minReaderVersion && known.writer <= protocol.minWriterVersion)
      features.emplace(known.name);
  }
  return features;
}

Protocol protocolWith(Features features) {
  if (features.contains("rowTracking") || features.contains("clustering")) features.emplace("domainMetadata");
  Protocol protocol{.minReaderVersion = 1, .minWriterVersion = 1};
  for (const std::string& name : features) {
    protocol.minReaderVersion = std::max(protocol.minReaderVersion, factsAbout(name).reader);
    protocol.minWriterVersion = std::max(protocol.minWriterVersion, factsAbout(name).writer);
  }
  if (featuresOf(protocol) == features) return protocol;
  protocol.minWriterVersion = kListingWriter;
  for (const std::string& name : features) {
    protocol.writerFeatures.push_back(name);
    if (protocol.minReaderVersion == kListingReader && factsAbout(name).reader > 1)
      protocol.readerFeatures.push_back(name);
  }
  return protocol;
}

Protocol withFeatures(const Protocol& current, const Features& more) {
  const Features had = featuresOf(current);
  Features all = had;
  all.insert(more.begin(), more.end());
  // A feature and its preview stand for each other.
  for (const std::string name : {"typeWidening", "variantType", "variantShredding"}) {
    const std::string preview = name + "-preview";
    if (had.contains(name) != had.contains(preview)) all.erase(had.contains(name) ? preview : name);
  }
  if (all == had) return current;
  Protocol raised = protocolWith(std::move(all));
  raised.unknown = current.unknown;
  return raised;
}

Features featuresUsedBy(const Metadata& metadata, const TableSchema& schema) {
  Features features;
  const auto useIf = [&](bool used, std::string_view name) {
    if (used) features.emplace(name);
  };
  for (const KnownFeature& known : kKnownFeatures)
    useIf(!known.property.empty() && isOn(metadata, known.property), known.name);
  useIf(keepsChangeFeed(metadata), "changeDataFeed");
  useIf(schema.mapping != ColumnMapping::kNone, "columnMapping");
  useIf(propertyOr(metadata.configuration, "delta.checkpointPolicy", "") == "v2", "v2Checkpoint");
  useIf(hasNotNull(schema.schema.fields), "invariants");
  for (const auto& [key, value] : metadata.configuration)
    useIf(toLower(key).starts_with(kConstraintPrefix), "checkConstraints");
  forEachField(schema.schema.fields, [&](const Field& field) {
    useIf(field.type.is(TypeKind::kTimestampNtz), "timestampNtz");
    useIf(field.type.is(TypeKind::kVariant), "variantType");
    useIf(!schema.metadataText(field, kInvariantKey).empty(), "invariants");
    useIf(!schema.metadataText(field, kGeneratedKey).empty(), "generatedColumns");
    useIf(!schema.metadataText(field, kIdentityStartKey).empty(), "identityColumns");
  });
  return features;
}

std::optional<std::string> writableFeatureNamed(std::string_view name) {
  for (const KnownFeature& known : kKnownFeatures) {
    if (equalsIgnoreCase(known.name, name)) return std::string(known.name);
  }
  return std::nullopt;
}

void requireKnownFeatures(const Protocol& protocol, std::string_view table) {
  if (protocol.minWriterVersion > kListingWriter) {
    fail(ErrorCode::kUnsupported,
         "The Delta table {} can only be read: it needs writer version {}, and only 1 to {} are supported",
         table, protocol.minWriterVersion, kListingWriter);
  }
  std::vector<std::string> unknown;
  for (const std::string& name : featuresOf(protocol)) {
    if (writableFeatureNamed(name) != name) unknown.push_back(name);
  }
  if (unknown.empty()) return;
  fail(ErrorCode::kUnsupported, "DELTA_UNSUPPORTED_FEATURES_FOR_WRITE"_class,
       "The Delta table {} can only be read: it needs a writer feature that is not supported: {}. Change it "
       "with an engine that has the feature, or copy it with CREATE TABLE AS",
       table, join(unknown, ", "));
}

}  // namespace sandur::delta
