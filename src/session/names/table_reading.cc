#include "session/names/table_reading.h"

#include <algorithm>

#include "base/error.h"
#include "dialect/functions/char_padding.h"
#include "session/files/plain_tables.h"
#include "session/names/table_changes.h"
#include "session/settings/file_settings.h"
#include "shortcut/shortcuts.h"
#include "table/value_text.h"

namespace sandur::session {
namespace {

std::optional<std::string> afterPrefix(const std::string& text, std::string_view prefix) {
  return text.starts_with(prefix) ? std::optional(text.substr(prefix.size())) : std::nullopt;
}

Version versionOfSelector(const std::string& selector) {
  if (auto name = afterPrefix(selector, "branch_")) return {.ref = std::move(name)};
  if (auto name = afterPrefix(selector, "tag_")) return {.ref = std::move(name)};
  if (const auto id = afterPrefix(selector, "snapshot_id_")) return {.id = parseNumber<int64_t>(*id)};
  if (const auto millis = afterPrefix(selector, "at_timestamp_"))
    return {.millis = parseNumber<int64_t>(*millis)};
  return {};
}

}  // namespace

bool isTableSelector(const SessionState& session, const std::string& part) {
  return !versionOfSelector(part).isCurrent() || equalsIgnoreCase(part, kChangesSelector) ||
         std::ranges::any_of(session.formats(),
                             [&](const auto& format) { return format->isMetadataTable(part); });
}

std::optional<std::string> branchOfSelector(const std::string& selector) {
  return selector == "branch_" ? std::nullopt : afterPrefix(selector, "branch_");
}

Version versionOf(const dialect::TableRequest& request) {
  if (request.timestampMicros) return {.millis = floorDiv(*request.timestampMicros, 1000)};
  if (!request.version) return {};
  const auto* text = std::get_if<std::string>(&request.version->data);
  if (const auto id = text == nullptr ? request.version->asInt() : parseNumber<int64_t>(*text))
    return {.id = id};
  return {.ref = *text};
}

dialect::PlanPtr planOf(SessionState& session, const TableRead& read) {
  std::shared_ptr<const TableScan> scan = read.scan;
  if (read.followsFileSettings) {
    FileSettings settings = fileSettingsOf(session);
    settings.ofTable = true;
    scan = withFileSettings(session, std::move(scan), settings);
  }
  const dialect::PlanPtr rows = dialect::scan(engine::tableRelation(scan, read.rowLineage, read.metadata));
  return read.charLengths.empty() ? rows : dialect::withCharColumns(rows, read.charLengths);
}

dialect::PlanPtr visibleColumns(const dialect::PlanPtr& rows) {
  std::vector<dialect::Column> columns = rows->output;
  std::erase_if(columns, [](const dialect::Column& column) { return column.hidden; });
  return dialect::keep(rows, std::move(columns));
}

dialect::PlanPtr readTable(SessionState& session, const Table& table, const std::string& selector,
                           ReadOptions options) {
  if (const PlainTable* plain = asPlain(table)) {
    if (!selector.empty()) plain->refuse("Reading metadata");
    if (!options.version.isCurrent()) {
      fail(ErrorCode::kUnsupported, "UNSUPPORTED_FEATURE.TIME_TRAVEL"_class,
           "{} is a table of plain {} files, which has no versions", plain->name(), plain->files().format);
    }
    return readPlainTable(session, *plain);
  }
  if (equalsIgnoreCase(selector, kChangesSelector)) {
    if (!options.version.isCurrent())
      fail(ErrorCode::kAnalysis, "{}.{} covers a range of snapshots, so it takes no AS OF", table.name(),
           selector);
    return readChanges(session, table, {.kind = ChangeRange::Kind::kChangelog, .showsCopies = true},
                       options.onLag);
  }
  Version selected = versionOfSelector(selector);
  const bool namesMetadata = !selector.empty() && selected.isCurrent();
  if (!selected.isCurrent()) {
    if (!options.version.isCurrent())
      fail(ErrorCode::kAnalysis, "{}.{} names a version already, so it takes no AS OF", table.name(),
           selector);
    options.version = std::move(selected);
  }
  const TablePtr synced = session.shortcuts().toRead(table, options);
  const Table& current = synced ? *synced : table;
  if (!namesMetadata) return planOf(session, current.read(options));
  const RowSource rows = current.readMetadata(selector, options.version, std::nullopt);
  return dialect::scan(session.engine.importRows(rows.columns, rows.produce));
}

}  // namespace sandur::session
