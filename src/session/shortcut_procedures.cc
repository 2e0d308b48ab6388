#include "session/shortcut_procedures.h"

#include "base/error.h"
#include "session/shortcut_actions.h"

namespace sandur::session {
namespace {

Rows rowsOrFailure(ShortcutOutcome outcome) {
  if (!outcome.failures.empty()) fail(ErrorCode::kUnsupported, "{}", join(outcome.failures, "\n"));
  return std::move(outcome.rows);
}

Rows callCreateShortcut(Context& context, const Arguments& arguments) {
  Properties options;
  for (const char* key : {"layout", "column_mapping", "deletes"}) {
    if (const std::optional<std::string> choice = arguments.text(key)) options[key] = *choice;
  }
  for (const char* key : {"type_widening", "copy", "write_guard"}) {
    if (const std::optional<bool> flag = arguments.flag(key)) options[key] = fmt::to_string(*flag);
  }
  return rowsOrFailure(createShortcuts(context, arguments.text("table").value_or(""),
                                       arguments.text("name").value_or(""), options,
                                       [&] { return arguments.table(context); }));
}

Rows callSyncShortcut(Context& context, const Arguments& arguments) {
  std::vector<std::string> names;
  if (const std::optional<std::string> name = arguments.text("name")) names.push_back(*name);
  return rowsOrFailure(syncNamedShortcuts(context, names));
}

Rows callDropShortcut(Context& context, const Arguments& arguments) {
  const std::string name = dropShortcut(context, arguments.text("name").value_or(""));
  return {{requiredField("name", "string")}, {{Value::ofString(name)}}};
}

}  // namespace

std::vector<Procedure> shortcutProcedures() {
  return {
      {"create_shortcut",
       {requiredField("table", "string"), optionalField("name", "string"), optionalField("layout", "string"),
        optionalField("column_mapping", "string"), optionalField("deletes", "string"),
        optionalField("type_widening", "boolean"), optionalField("copy", "boolean"),
        optionalField("write_guard", "boolean")},
       callCreateShortcut},
      {"sync_shortcut", {optionalField("name", "string")}, callSyncShortcut},
      {"drop_shortcut", {requiredField("name", "string")}, callDropShortcut},
  };
}

}  // namespace sandur::session
