#include "session/time_travel.h"

#include "base/clock.h"
#include "base/did_you_mean.h"
#include "base/error.h"
#include "formats/iceberg/scan/iceberg_scan.h"
#include "formats/iceberg/scan/metadata_tables.h"
#include "table/value_text.h"

namespace sandur::session {
namespace {

// Which snapshot is wanted. With nothing set, the current one.
struct SnapshotChoice {
  std::optional<int64_t> id;
  std::optional<int64_t> millis;
  std::optional<std::string> ref;

  bool any() const { return id || millis || ref; }
};

std::optional<std::string> afterPrefix(const std::string& text, std::string_view prefix) {
  return text.starts_with(prefix) ? std::optional(text.substr(prefix.size())) : std::nullopt;
}

SnapshotChoice choiceOfSelector(const std::string& selector) {
  if (auto name = afterPrefix(selector, "branch_")) return {.ref = std::move(name)};
  if (auto name = afterPrefix(selector, "tag_")) return {.ref = std::move(name)};
  if (const auto id = afterPrefix(selector, "snapshot_id_")) return {.id = parseNumber<int64_t>(*id)};
  if (const auto millis = afterPrefix(selector, "at_timestamp_"))
    return {.millis = parseNumber<int64_t>(*millis)};
  return {};
}

std::optional<int64_t> versionNumber(const Value& version) {
  const auto* text = std::get_if<std::string>(&version.data);
  return text == nullptr ? version.asInt() : parseNumber<int64_t>(*text);
}

SnapshotChoice choiceOfClause(const dialect::TableRequest& request) {
  if (request.timestampMicros) return {.millis = floorDiv(*request.timestampMicros, 1000)};
  if (!request.version) return {};
  if (const auto id = versionNumber(*request.version)) return {.id = id};
  return {.ref = request.version->asString()};
}

const iceberg::Snapshot* chosenSnapshot(const iceberg::TableMetadata& metadata, const std::string& name,
                                        const SnapshotChoice& choice) {
  const iceberg::Snapshot* snapshot = choice.id       ? metadata.findSnapshot(*choice.id)
                                      : choice.millis ? metadata.snapshotAsOf(*choice.millis)
                                                      : metadata.snapshotOfRef(*choice.ref);
  if (snapshot != nullptr || choice.ref == iceberg::kMainBranch) return snapshot;
  if (choice.id)
    fail(ErrorCode::kNotFound, "{0} has no snapshot {1}; {0}.snapshots lists those it has", name, *choice.id);
  if (choice.ref) {
    std::vector<std::string> known;
    for (const auto& ref : metadata.refs) known.push_back(ref.first);
    fail(ErrorCode::kNotFound, "{0} has no branch or tag '{1}'{2}; {0}.refs lists them", name, *choice.ref,
         didYouMean(*choice.ref, known));
  }
  fail(ErrorCode::kNotFound, "{0} has no snapshot as old as {1}; {0}.history lists their times", name,
       formatMillis(*choice.millis));
}

}  // namespace

bool isTableSelector(const std::string& part) {
  return iceberg::isMetadataTableName(part) || choiceOfSelector(part).any();
}

std::string sessionBranch(const Context& context, const iceberg::TableMetadata& metadata) {
  if (!booleanProperty(metadata.properties, "write.wap.enabled", false))
    return std::string(iceberg::kMainBranch);
  return propertyOr(context.settings, "spark.wap.branch", iceberg::kMainBranch);
}

const iceberg::Snapshot& snapshotAsOf(const iceberg::TableMetadata& metadata, const std::string& name,
                                      const dialect::TableRequest& request) {
  const iceberg::Snapshot* snapshot = chosenSnapshot(metadata, name, choiceOfClause(request));
  if (snapshot == nullptr) fail(ErrorCode::kNotFound, "{} has no current snapshot", name);
  return *snapshot;
}

dialect::PlanPtr readIceberg(Context& context, const iceberg::Table& table, const std::string& name,
                             const std::string& selector, const dialect::TableRequest& request) {
  const iceberg::TableMetadata& metadata = *table.metadata;
  SnapshotChoice choice = choiceOfClause(request);
  if (SnapshotChoice selected = choiceOfSelector(selector); selected.any()) {
    if (choice.any())
      fail(ErrorCode::kAnalysis, "{}.{} names a version already, so it takes no AS OF", name, selector);
    choice = std::move(selected);
  }
  const iceberg::Snapshot* snapshot =
      choice.any() ? chosenSnapshot(metadata, name, choice) : metadata.currentSnapshot();
  if (iceberg::isMetadataTableName(selector)) {
    const RowSource rows = iceberg::readMetadataTable(table, selector, snapshot);
    return dialect::scan(context.engine.importRows(rows.columns, rows.produce));
  }
  if (const auto* staged = metadata.snapshotOfRef(sessionBranch(context, metadata));
      staged && !choice.any()) {
    snapshot = staged;
  }
  // A branch follows the table's schema; any other way back in time shows the schema of its day.
  const bool inPast =
      choice.any() && snapshot != nullptr && !(choice.ref && metadata.refs.at(*choice.ref).isBranch);
  auto scan = std::make_shared<iceberg::IcebergScan>(
      table, snapshot, inPast ? metadata.schemaOf(*snapshot) : metadata.schema(),
      context.engine.deleteReader(), name);
  return dialect::scan(engine::tableRelation(std::move(scan), metadata.formatVersion >= 3));
}

}  // namespace sandur::session
