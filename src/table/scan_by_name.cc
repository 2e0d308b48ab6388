#include "table/scan_by_name.h"

namespace sandur {
namespace {

void numberFields(std::vector<Field>& fields, int& lastId) {
  for (Field& field : fields) field.id = ++lastId;
  for (Field& field : fields) numberFields(field.type.fields, lastId);
}

}  // namespace

std::shared_ptr<const TableScan> scanByName(std::string name, std::vector<Field> columns,
                                            std::vector<ScanFile> files) {
  int lastId = 0;
  numberFields(columns, lastId);
  ColumnMatching matching{.byName = true, .mapping = mappingOf(columns)};
  return std::make_shared<FileListScan>(std::move(name), Schema{.fields = std::move(columns)},
                                        std::move(matching), std::move(files));
}

}  // namespace sandur
