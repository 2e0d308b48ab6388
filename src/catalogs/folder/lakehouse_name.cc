#include "catalogs/folder/lakehouse_name.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/error.h"
#include "base/ids.h"
#include "base/utf8.h"
#include "catalogs/folder/directory_catalog.h"
#include "shortcut/tables_folder.h"
#include "storage/location.h"
#include "table/value_text.h"

namespace sandur::catalogs {
namespace {

constexpr int kFormatVersion = 1;

std::string nameOfFolder(const std::string& root) {
  constexpr std::string_view kSuffix = ".lakehouse";
  std::string name = storage::nameOf(root);
  if (toLower(name).ends_with(kSuffix)) name.resize(name.size() - kSuffix.size());
  // The root of a container is named "container@account".
  if (!storage::isLocal(root) && storage::parentOf(root) == root) name = split(name, '@').front();
  return name.empty() ? "default" : name;
}

std::string parseName(const std::string& text, const std::string& file) {
  try {
    const nlohmann::json json = nlohmann::json::parse(text);
    if (const nlohmann::json& version = json.at("format_version"); version != kFormatVersion) {
      fail(ErrorCode::kUnsupported,
           "{} has format version {}, and this Sandur knows only {}. Use a newer Sandur.", file,
           version.dump(), kFormatVersion);
    }
    return json.at("name");
  } catch (const nlohmann::json::exception& error) {
    fail(ErrorCode::kCorrupt,
         "{} is damaged ({}). Delete it, and the lakehouse is named after the folder where its tables were "
         "last written.",
         file, error.what());
  }
}

// What the lakehouse's folder was called when the table was written, if it tells.
std::optional<std::string> nameWhenWritten(const iceberg::Table& table, const std::string& root) {
  const std::string written = storage::normalize(table.metadata->location);
  if (!storage::isWithin(root, table.folder) || !storage::isAbsolute(written)) return std::nullopt;
  const std::string way = table.folder.substr(root.size());
  if (!written.ends_with(way)) return std::nullopt;
  return nameOfFolder(written.substr(0, written.size() - way.size()));
}

// The same by the first few tables in or below the namespace. Those may be damaged, or be dropped meanwhile.
std::optional<std::string> nameWhenWritten(iceberg::Catalog& catalog, const Namespace& space,
                                           const std::string& root) {
  constexpr size_t kFew = 3;
  const auto ifSound = [](const auto& read) -> decltype(read()) {
    try {
      return read();
    } catch (const Error& error) {
      const ErrorCode code = error.code();
      if (code == ErrorCode::kCancelled || code == ErrorCode::kUnreachable || code == ErrorCode::kIo) throw;
      return {};
    }
  };
  for (const auto& id : ifSound([&] { return catalog.listTables(space); }) | std::views::take(kFew)) {
    if (auto name = ifSound([&] { return nameWhenWritten(catalog.loadTable(id), root); })) return name;
  }
  if (space.size() > kFew) return std::nullopt;
  for (const auto& inner : ifSound([&] { return catalog.listNamespaces(space); }) | std::views::take(kFew)) {
    if (auto name = nameWhenWritten(catalog, inner, root)) return name;
  }
  return std::nullopt;
}

}  // namespace

LakehouseName::LakehouseName(std::shared_ptr<storage::ObjectStore> store, std::string root,
                             std::vector<std::string> warehouses)
    : store_(std::move(store)), root_(std::move(root)), warehouses_(std::move(warehouses)) {}

std::string LakehouseName::get() {
  const std::scoped_lock lock(mutex_);
  if (!name_) name_ = findOut();
  return *name_;
}

void LakehouseName::keep() {
  const std::string name = get();
  const std::scoped_lock lock(mutex_);
  if (recorded_) return;
  // JSON cannot hold a folder's name that is not UTF-8.
  if (isValidUtf8(name)) {
    const nlohmann::json json = {{"format_version", kFormatVersion}, {"name", name}};
    try {
      store_->putIfAbsent(file(), json.dump(2) + "\n");
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kNotAllowed) throw;  // a writer may have rights to its tables alone
    }
  }
  recorded_ = true;
}

std::string LakehouseName::file() const { return storage::child(root_, "Files/_sandur.json"); }

std::string LakehouseName::findOut() {
  try {
    const std::optional<std::string> text = storage::getIfExists(*store_, file());
    recorded_ = text.has_value();
    return text ? parseName(*text, file()) : tellByTables();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotAllowed) throw;
    recorded_ = true;  // whoever may read only a part of the lakehouse does not get to name it
    return nameOfFolder(root_);
  }
}

// A namespace that was named after the folder of its day is the default one. The present folder's comes
// first.
std::string LakehouseName::tellByTables() const {
  const std::string present = nameOfFolder(root_);
  std::optional<std::string> former;
  for (const std::string& warehouse : warehouses_) {
    const std::shared_ptr<iceberg::Catalog> catalog = iceberg::openDirectoryCatalog(store_, warehouse);
    std::vector<Namespace> spaces = catalog->listNamespaces({});
    std::ranges::stable_partition(spaces, [&](const auto& space) { return space.front() == present; });
    for (const Namespace& space : spaces) {
      const std::optional<std::string> name = nameWhenWritten(*catalog, space, root_);
      if (name == space.front()) return *name;
      if (!former) former = name;
    }
  }
  const std::string name = former.value_or(present);
  return storage::isOneLake(root_) && parseUuid(name) ? std::string(shortcut::kDefaultSchema) : name;
}

}  // namespace sandur::catalogs
