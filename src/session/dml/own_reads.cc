#include "session/dml/own_reads.h"

#include "base/error.h"
#include "session/names/resolver.h"

namespace sandur::session {
namespace {

bool ownReadCounts(StatementContext& context, const Table& table) {
  return table.manners().countsRows && context.resolver().hasRead(table);
}

}  // namespace

void dependOnOwnReads(StatementContext& context, Write& write) {
  if (ownReadCounts(context, *write.table())) write.dependOn({});
}

void requireVersionAsRead(StatementContext& context, const Write& write) {
  const TablePtr table = write.table();
  if (!ownReadCounts(context, *table)) return;
  const TablePtr read = context.resolver().table({std::string(table->format()), table->folder()});
  if (read->idOf({}) == table->idOf({})) return;
  fail("DELTA_CONCURRENT_APPEND"_class,
       "Conflict: another writer changed {} after this statement had read it. Nothing was changed; run the "
       "statement again",
       table->name());
}

}  // namespace sandur::session
