#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "session/routines/function_records.h"
#include "session/statement_context.h"

namespace sandur::session {

// The variables and SQL functions that one statement sees. Each stored function is read once.
class StatementRoutines final : public dialect::Routines {
 public:
  StatementRoutines(StatementContext& context, LocalVariables* innermost)
      : locals(innermost), context_(context) {}

  LocalVariables* const locals;  // null outside a script

  // The one that the name means, or null. As in Spark, a view or a function sees the local ones too.
  Variable* findVariable(const sql::Name& name, sql::Name* fullName = nullptr);
  // Checks a new function, and completes its `result`, `readsData` and `definition`.
  void admit(DefinedFunction& function);

  std::optional<dialect::FoundVariable> variable(const sql::Name& name) override;
  const dialect::SqlFunction* function(const sql::Name& name, bool temporaryOnly) override;
  void enter(const dialect::SqlFunction& function,
             const std::function<void(const dialect::AnalysisContext&)>& analyze) override;

 private:
  const View* innermostStored() const;

  StatementContext& context_;
  DefinedFunctions stored_;  // by full name; null for one that is missing
  int64_t calls_ = 0;
  bool calledReader_ = false;
};

// The name among the session's variables, in lower case. Nothing if its qualifier is another.
std::optional<std::string> sessionVariableKey(const sql::Name& name);

// What the cache calls all variables of this name, local or not.
std::string sourceOfVariable(std::string_view name);

}  // namespace sandur::session
