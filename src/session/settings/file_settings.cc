#include "session/settings/file_settings.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "session/settings/session_settings.h"

namespace sandur::session {
namespace {

// `kind` is datetime or int96.
bool isJulian(const Properties& settings, const Properties& options, const std::string& kind) {
  std::string mode = propertyOr(settings, "spark.sql.legacy.parquet." + kind + "RebaseModeInRead", "");
  mode = propertyOr(settings, "spark.sql.parquet." + kind + "RebaseModeInRead", mode);
  return equalsIgnoreCase(trim(propertyOr(options, kind + "rebasemode", mode)), "legacy");
}

bool skips(storage::ObjectStore& store, ParquetIo& footers, const FileSettings& settings,
           const std::string& path) {
  if (!settings.skipsMissing && !settings.skipsCorrupt) return false;
  if (!store.stat(path)) return settings.skipsMissing;
  if (!settings.skipsCorrupt) return false;
  try {
    footers.readColumns(path);
    return false;
  } catch (const Error& error) {
    // A store that fails says nothing of the file.
    if (error.code() != ErrorCode::kCorrupt && error.code() != ErrorCode::kBadValue) throw;
    return true;
  }
}

class ScanWithSettings final : public TableScan, public FileSettings {
 public:
  ScanWithSettings(const SessionState& session, std::shared_ptr<const TableScan> scan,
                   const FileSettings& settings)
      : FileSettings(settings),
        store_(session.store),
        footers_(session.engine.parquet()),
        scan_(std::move(scan)) {}

  std::string name() const override { return scan_->name(); }
  const Schema& schema() const override { return scan_->schema(); }
  const ColumnMatching& matching() const override { return scan_->matching(); }
  std::optional<int64_t> estimatedRows() const override { return scan_->estimatedRows(); }
  std::optional<int64_t> totalFiles() const override { return scan_->totalFiles(); }

  std::vector<ScanFile> files(const Predicate& filter) const override {
    std::vector<ScanFile> kept = scan_->files(filter);
    std::erase_if(kept, [&](const ScanFile& file) { return skips(*store_, *footers_, *this, file.path); });
    return kept;
  }

 private:
  std::shared_ptr<storage::ObjectStore> store_;
  std::shared_ptr<ParquetIo> footers_;
  std::shared_ptr<const TableScan> scan_;
};

}  // namespace

FileSettings fileSettingsOf(const SessionState& session, const Properties& options) {
  const Properties& settings = session.settings;
  const auto isOn = [&](const std::string& name) {
    return booleanProperty(options, toLower(name),
                           booleanProperty(settings, "spark.sql.files." + name, false));
  };
  constexpr std::array<std::string_view, 6> kUtcNames = {"UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z", "+00:00"};
  return {.julianDates = isJulian(settings, options, "datetime"),
          .julianInt96 = isJulian(settings, options, "int96"),
          .inUtc = std::ranges::count(kUtcNames, timeZoneOf(settings)) > 0,
          .skipsMissing = isOn("ignoreMissingFiles"),
          .skipsCorrupt = isOn("ignoreCorruptFiles")};
}

bool skipsParquetFile(const SessionState& session, const FileSettings& settings, const std::string& path) {
  return skips(*session.store, *session.engine.parquet(), settings, path);
}

std::shared_ptr<const TableScan> withFileSettings(const SessionState& session,
                                                  std::shared_ptr<const TableScan> scan,
                                                  const FileSettings& settings) {
  return std::make_shared<ScanWithSettings>(session, std::move(scan), settings);
}

}  // namespace sandur::session
