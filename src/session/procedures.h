#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "session/catalogs.h"
#include "table/rows.h"

// What a procedure of CALL is made of.
namespace sandur::session {

class Context;

// The evaluated arguments of one call, by parameter name. Those that are NULL are left out.
class Arguments {
 public:
  // `home` is the catalog that the procedure was called in, followed by a namespace.
  Arguments(std::map<std::string, Value, std::less<>> values, sql::Name home)
      : values_(std::move(values)), home_(std::move(home)) {}

  std::optional<std::string> text(std::string_view name) const;
  // Also a timestamp, in microseconds.
  std::optional<int64_t> integer(std::string_view name) const;
  std::optional<bool> flag(std::string_view name) const;
  // An array's elements, and a map of strings. Both are empty when they were not given.
  Value::Items items(std::string_view name) const;
  Properties properties(std::string_view name) const;
  // The table that a string names, which lies in the procedure's catalog unless it says otherwise.
  TableName table(Context& context, std::string_view name = "table") const;
  const std::string& catalogName() const { return home_.front(); }

 private:
  std::map<std::string, Value, std::less<>> values_;
  sql::Name home_;
};

struct Procedure {
  std::string name;               // below `system`
  std::vector<Field> parameters;  // in the order of positional arguments; some are `required`
  Rows (*run)(Context& context, const Arguments& arguments) = nullptr;
};

// A parameter or a result column, with its type as SQL spells it.
Field requiredField(std::string name, std::string_view type);
Field optionalField(std::string name, std::string_view type);

std::vector<Procedure> snapshotProcedures();
std::vector<Procedure> cleanupProcedures();
// As remove_orphan_files, but it leaves what a user has put into the table's folder.
Rows removeOwnOrphanFiles(Context& context, const Arguments& arguments);
std::vector<Procedure> rewriteProcedures();
Procedure addFilesProcedure();
Procedure maintainProcedure();
// `name` starts with `system`. Throws kUnsupported.
Procedure findProcedure(const sql::Name& name);
// Of them all, sorted.
std::vector<std::string> procedureNames();

}  // namespace sandur::session
