#include "base/error.h"
#include "session/commands/ddl.h"
#include "session/dml/write_command.h"
#include "session/names/resolver.h"

namespace sandur::session {

// Statistics change no answer, and every write keeps those that Sandur uses. So this only checks the names.
Rows run(StatementContext& context, const sql::Analyze& statement) {
  if (statement.ofNamespace) {
    const NamespaceName name = context.session.catalogs().resolveNamespace(statement.name);
    if (!context.session.catalogs().exists(name))
      fail("SCHEMA_NOT_FOUND"_class, "Namespace {} not found{}", name.toString(), name.suggestion());
    return {};
  }
  const TablePtr table = context.resolver().table(statement.name);
  const Schema& schema = table->schema();
  for (const std::string& column : statement.columns) namedColumn(schema, column);
  return {};
}

}  // namespace sandur::session
