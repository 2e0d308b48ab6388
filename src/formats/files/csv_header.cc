#include "formats/files/csv_header.h"

#include <map>
#include <set>

#include "base/error.h"
#include "base/strings.h"

namespace sandur::files {

std::vector<Field> textColumns(const std::vector<std::string>& header) {
  constexpr size_t kMostColumns = 20'480;  // as in Spark
  if (header.size() > kMostColumns)
    fail(ErrorCode::kLimit, "The first row has {} cells, and the limit is {}", header.size(), kMostColumns);
  std::map<std::string, int> uses;
  for (const auto& name : header) ++uses[toLower(name)];
  std::vector<Field> columns;
  std::set<std::string> taken;
  for (std::string name : header) {
    if (name.empty() || uses[toLower(name)] > 1)
      name = fmt::format("{}{}", name.empty() ? "_c" : name, columns.size());
    if (!taken.insert(toLower(name)).second)
      fail(ErrorCode::kBadValue, "The header names the column {} twice; rename one", name);
    columns.push_back({.name = std::move(name), .type = Type::of(TypeKind::kString)});
  }
  return columns;
}

}  // namespace sandur::files
