#include "session/writable_table.h"

#include <limits>

#include "formats/iceberg/commit/relocation.h"
#include "formats/iceberg/scan/position_deletes.h"
#include "session/context.h"
#include "storage/location.h"

namespace sandur::session {
namespace {

std::optional<WrittenFile> copyPositionDeletes(engine::Engine& engine, const iceberg::Table& table,
                                               const std::string& from, const std::string& to) {
  std::map<std::string, Bitmap> positions;
  for (const auto& [path, rows] : engine.deleteReader()->readPositionDeletes(from))
    positions[storage::recordedForm(table.resolvePath(path))] |= rows;
  const auto rows = dialect::scan(engine.importRows(iceberg::positionDeleteColumns(), [&](const auto& sink) {
    for (const auto& [path, deleted] : positions) {
      for (const uint64_t position : deleted) sink({Value::ofString(path), Value::ofInt(position)});
    }
  }));
  engine::WriteSpec spec{.columns = iceberg::positionDeleteColumns()};
  spec.ordered = true;
  spec.targetFileBytes = std::numeric_limits<int64_t>::max();
  spec.nextPath = [&](const auto& /*partition*/) { return to; };
  std::vector<WrittenFile> written = engine.write(
      dialect::sort(rows, {{dialect::columnRef(rows->output[0])}, {dialect::columnRef(rows->output[1])}}),
      spec);
  return written.empty() ? std::nullopt : std::optional(std::move(written.front()));
}

}  // namespace

iceberg::Table writableTable(Context& context, const TableName& name, iceberg::Table table) {
  const auto before = table.metadata;
  table = iceberg::relocate(*name.catalog, name.id, std::move(table), [&](const auto&... arguments) {
    return copyPositionDeletes(context.engine, arguments...);
  });
  if (table.metadata->location == before->location) return table;
  context.notice(fmt::format("{} was written at {}. Its metadata now names {}.", name.toString(),
                             before->location, table.metadata->location));
  if (before->properties.contains("write.data.path") && !table.dataFolder()) {
    context.notice(fmt::format(
        "Its write.data.path, {}, may be in use by the original. The files there are read but never deleted, "
        "and new ones go into the table's folder.",
        before->properties.at("write.data.path")));
  }
  return table;
}

iceberg::Table writableTable(Context& context, const TableName& name) {
  return writableTable(context, name, name.load());
}

}  // namespace sandur::session
