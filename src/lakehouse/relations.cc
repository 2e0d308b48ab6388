#include "lakehouse/relations.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/error.h"
#include "base/table/scan_by_name.h"
#include "base/table/value_text.h"
#include "delta/paths.h"
#include "engine/dialect/functions/casts.h"
#include "storage/location.h"

namespace sandur::lakehouse {
namespace {

// The parts of the file's path below `folder`; none when it lies elsewhere.
std::vector<std::string> partsBelow(const std::string& folder, const std::string& file) {
  return file != folder && storage::isWithin(folder, file) ? split(file.substr(folder.size() + 1), '/')
                                                           : std::vector<std::string>{};
}

bool isHiddenName(const std::string& name) {
  return name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string::npos);
}

void addFolder(storage::ObjectStore& store, const std::string& folder,
               std::vector<storage::ObjectInfo>& files) {
  for (storage::ObjectInfo& file : store.list(folder, {.recursive = true})) {
    if (std::ranges::none_of(partsBelow(folder, file.location), isHiddenName))
      files.push_back(std::move(file));
  }
}

// The type that Spark infers for one folder's value.
Type inferredType(const Value& value) {
  if (value.isNull()) return Type::of(TypeKind::kNull);
  const std::string& text = value.asString();
  if (parseNumber<int32_t>(text)) return Type::of(TypeKind::kInt);
  if (parseNumber<int64_t>(text)) return Type::of(TypeKind::kLong);
  if (parseNumber<double>(text) && text.find_first_of("0123456789") != std::string::npos)
    return Type::of(TypeKind::kDouble);
  if (parseDate(text)) return Type::of(TypeKind::kDate);
  return Type::of(text.find(' ') != std::string::npos && parseTimestamp(text, 6) ? TypeKind::kTimestampTz
                                                                                 : TypeKind::kString);
}

// Adds a column for each key=value level of folders, and gives each file its values.
void addFolderColumns(Context& context, const std::string& folder, std::vector<Field>& columns,
                      std::vector<ScanFile>& files) {
  std::vector<FolderValues> values;
  for (const ScanFile& file : files) {
    values.push_back(folderValues(folder, file.path));
    if (!std::ranges::equal(values.back(), values.front(),
                            [](auto& a, auto& b) { return a.first == b.first; })) {
      fail(ErrorCode::kAnalysis, "{} and {} lie in different key=value folders", files.front().path,
           file.path);
    }
  }
  const dialect::FunctionContext functions = context.analysis().functions;
  for (size_t level = 0; level < values.front().size(); ++level) {
    std::vector<Type> types;
    for (const FolderValues& ofFile : values) types.push_back(inferredType(ofFile[level].second));
    const Type type = dialect::widerType(types).value_or(Type::of(TypeKind::kString));
    const std::string& name = values.front()[level].first;
    const Field* stored = findField(columns, name);
    const size_t index = stored == nullptr ? columns.size() : stored - columns.data();
    columns.resize(std::max(columns.size(), index + 1));
    columns[index] = {.name = name, .type = type};
    for (size_t i = 0; i < files.size(); ++i) {
      if (type.is(TypeKind::kNull)) break;
      const auto text = dialect::literal(values[i][level].second, Type::of(TypeKind::kString));
      files[i].constants[static_cast<int>(index) + 1] =
          context.engine.evaluate(dialect::castTo(functions, text, type));
    }
  }
}

}  // namespace

FolderValues folderValues(const std::string& folder, const std::string& file) {
  FolderValues values;
  for (const std::string& part : partsBelow(folder, storage::parentOf(file))) {
    const size_t equals = part.find('=');
    if (equals == std::string::npos) continue;
    const std::string text = delta::decodePath(part.substr(equals + 1));
    values.emplace_back(delta::decodePath(part.substr(0, equals)),
                        text == "__HIVE_DEFAULT_PARTITION__" ? Value{} : Value::ofString(text));
  }
  return values;
}

std::vector<storage::ObjectInfo> findFiles(storage::ObjectStore& store, const std::string& location) {
  if (auto file = store.stat(location)) return {std::move(*file)};
  std::vector<storage::ObjectInfo> files;
  addFolder(store, location, files);
  const std::string pattern = storage::nameOf(location);
  if (files.empty() && pattern.find_first_of("*?[") != std::string::npos) {
    for (storage::ObjectInfo& entry : store.list(storage::parentOf(location))) {
      const std::string name = storage::nameOf(entry.location);
      if (isHiddenName(name) || fnmatch(pattern.c_str(), name.c_str(), 0) != 0) continue;
      if (entry.isFolder) {
        addFolder(store, entry.location, files);
      } else {
        files.push_back(std::move(entry));
      }
    }
  }
  if (files.empty())
    fail(ErrorCode::kNotFound, "no file found at {}; a relative path starts at the lakehouse", location);
  return files;
}

dialect::PlanPtr readParquetFiles(Context& context, const std::string& location) {
  std::vector<ScanFile> files;
  for (const storage::ObjectInfo& file : findFiles(*context.store, location)) {
    files.push_back({.path = file.location, .sizeInBytes = file.size});
  }
  std::vector<Field> columns = context.engine.dataFiles()->readColumns(files.front().path);
  addFolderColumns(context, location, columns, files);
  return dialect::scan(engine::tableRelation(scanByName(location, std::move(columns), std::move(files))));
}

}  // namespace sandur::lakehouse
