#include "session/files/parquet.h"

#include <algorithm>

#include "session/file_settings.h"
#include "table/scan_by_name.h"

namespace sandur::session {
namespace {

// Where two types differ otherwise, the first stays, and the scan refuses a file that it cannot read as that.
void addMissingFields(std::vector<Field>& fields, const std::vector<Field>& more, bool byName = true) {
  for (Field& field : fields)
    field.required = field.required && (!byName || findField(more, field.name) != nullptr);
  for (size_t i = 0; i < more.size(); ++i) {
    const Field* same = byName ? findField(fields, more[i].name) : &fields[i];
    if (same == nullptr) {
      fields.emplace_back(more[i]).required = false;
    } else if (Type& type = fields[same - fields.data()].type; type.is(more[i].type.kind)) {
      addMissingFields(type.fields, more[i].type.fields, type.is(TypeKind::kStruct));
    }
  }
}

}  // namespace

std::vector<Field> parquetColumns(Context& context, const std::vector<ListedFile>& files, bool merges) {
  const ListedFile& first = *std::ranges::min_element(files, {}, [](const ListedFile& file) {
    return std::pair(file.size == 0, std::string_view(file.path));
  });
  std::vector<Field> columns = context.engine.dataFiles()->readColumns(first.path);
  for (const ListedFile& file : files) {
    context.engine.checkInterrupt();
    if (merges && &file != &first && file.size > 0)
      addMissingFields(columns, context.engine.dataFiles()->readColumns(file.path));
  }
  return columns;
}

dialect::RelationPtr parquetRelation(Context& context, std::string name, const std::vector<ListedFile>& files,
                                     std::vector<Field> columns, const GivenType& given,
                                     const FileSettings& settings) {
  const std::vector<Constants> constants = addFolderColumns(context, files, columns, given);
  std::vector<ScanFile> scanned;
  for (size_t i = 0; i < files.size(); ++i) {
    if (files[i].size == 0) continue;
    ScanFile& file = scanned.emplace_back(ScanFile{.path = files[i].path, .sizeInBytes = files[i].size});
    for (const auto& [place, value] : constants[i]) file.constants[static_cast<int>(place) + 1] = value;
  }
  return engine::tableRelation(withFileSettings(
      context, scanByName(std::move(name), std::move(columns), std::move(scanned)), settings));
}

}  // namespace sandur::session
