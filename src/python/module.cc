#include <arrow/c/abi.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <future>

#include "base/utf8.h"
#include "dialect/functions/functions.h"
#include "python/store.h"
#include "session/names/table_names.h"
#include "session/statement_context.h"
#include "sql/called_functions.h"
#include "sql/lexer.h"
#include "sql/parser.h"

// sandur._core, the native half of python/sandur: a session for its Connection, and the SQL lexer. Rows cross
// as Arrow C streams, and an Error arrives as sandur.Error. _core.pyi states what Python sees.
namespace sandur::python {
namespace {

namespace nb = nanobind;

constexpr const char* kStreamCapsule = "arrow_array_stream";

struct StreamDeleter {
  void operator()(ArrowArrayStream* stream) const noexcept {
    if (stream->release != nullptr) stream->release(stream);
    delete stream;
  }
};
using Stream = std::unique_ptr<ArrowArrayStream, StreamDeleter>;

ArrowArrayStream* streamIn(const nb::capsule& capsule) {
  auto* stream = static_cast<ArrowArrayStream*>(capsule.data(kStreamCapsule));
  if (stream->release == nullptr) throw nb::value_error("the Arrow stream has been read already");
  return stream;
}

// Calls come from one thread at a time.
class Connection {
 public:
  Connection(std::string lakehouse, const std::map<std::string, std::string>& settings)
      : session_({std::move(lakehouse), {settings.begin(), settings.end()}, [this](std::string_view notice) {
                    notices_.emplace_back(notice);
                  }}) {}

  // `parameters` is None, or a stream of one row. Columns named "?" are positional. Returns a stream or None.
  nb::object sql(const std::string& text, const nb::object& parameters) {
    ArrowArrayStream* values = parameters.is_none() ? nullptr : streamIn(nb::cast<nb::capsule>(parameters));
    Stream rows(new ArrowArrayStream{});
    run([&](session::StatementContext& context) {
      sql::Bindings bindings = context.bindings();
      if (values != nullptr) bind(context, values, bindings);
      const dialect::PlanPtr plan =
          session::execute(context, sql::parseStatement(text, context.session.settings, bindings));
      if (plan) context.session.engine.runWhole(plan)->exportArrow(rows.get());
    });
    if (rows->release == nullptr) return nb::none();
    return nb::capsule(rows.release(), kStreamCapsule, [](void* stream) noexcept {
      StreamDeleter()(static_cast<ArrowArrayStream*>(stream));
    });
  }

  void addView(const std::string& name, const nb::capsule& rows) {
    ArrowArrayStream* stream = streamIn(rows);
    run([&](session::StatementContext& context) {
      const session::RowPlanner scan =
          [stored = context.session.engine.importArrow(stream)](session::StatementContext& /*user*/) {
            return dialect::scan(stored);
          };
      context.session.views[toLower(name)] = {.name = name, .rows = scan};
    });
  }

  // The next four are for a session with a master, in which real Spark reads and writes the Delta tables.

  // The whole name, or none for a path; the table's format, or "" if there is none; and its folder.
  std::tuple<sql::Name, std::string, std::string> place(const sql::Name& name) {
    std::tuple<sql::Name, std::string, std::string> found;
    run([&](session::StatementContext& context) {
      const session::TableName table = session::tableNameOf(context.session, name);
      const bool isPath = table.format != nullptr;
      const TableEntry entry = table.entry().value_or(TableEntry{.folder = isPath ? table.id.name : ""});
      found = {isPath ? sql::Name{} : table.parts(), entry.format, entry.folder};
    });
    return found;
  }

  // Whether CREATE TABLE would make a Delta table. `provider` is empty without USING.
  bool createsDelta(const sql::Name& name, const std::string& provider) {
    bool isDelta = false;
    run([&](session::StatementContext& context) {
      const session::TableName table = session::tableNameOf(context.session, name);
      const session::Catalogs& catalogs = context.session.catalogs();
      isDelta = (table.format != nullptr || !catalogs.isIcebergCatalog(table.catalogName)) &&
                catalogs.formatOfNew(table, provider) == context.session.tablesFormat().name();
    });
    return isDelta;
  }

  std::string newFolder(const sql::Name& name) {
    std::string folder;
    run([&](session::StatementContext& context) {
      folder = context.session.catalogs().newDeltaFolder(session::tableNameOf(context.session, name).id);
    });
    return folder;
  }

  // Does what follows a commit of Sandur's own, such as the sync of shortcuts.
  void follow(const std::string& folder) {
    run([&](session::StatementContext& context) {
      const std::string location = context.session.locate(folder);
      const TableFormat& format = context.session.tablesFormat();
      if (format.existsAt(location))
        context.session.tableServices()->committed(*format.open(location, location));
    });
  }

  std::vector<std::string> takeNotices() { return std::exchange(notices_, {}); }

 private:
  static void bind(session::StatementContext& context, ArrowArrayStream* values, sql::Bindings& bindings) {
    const dialect::RelationPtr stored = context.session.engine.importArrow(values);
    Value::Items row = context.session.engine.collect(dialect::scan(stored)).at(0);
    for (size_t i = 0; i < row.size(); ++i) {
      const Field& field = stored->columns[i];
      sql::ExprPtr& slot =
          field.name == "?" ? bindings.positional.emplace_back() : bindings.named[field.name];
      slot = sql::makeLiteral(std::move(row[i]), field.type);
    }
  }

  // The work runs in another thread without the GIL, while this one lets Python's signal handlers run.
  void run(const std::function<void(session::StatementContext&)>& work) {
    constexpr std::chrono::milliseconds kSignalCheck{50};
    session::StatementContext context(session_.state());
    auto done = std::async(std::launch::async, work, std::ref(context));
    const auto isDone = [&] {
      const nb::gil_scoped_release released;
      return done.wait_for(kSignalCheck) == std::future_status::ready;
    };
    while (!isDone()) {
      if (PyErr_CheckSignals() == 0) continue;
      nb::python_error raised;
      do session_.interrupt();
      while (!isDone());
      throw nb::python_error(std::move(raised));
    }
    done.get();
  }

  std::vector<std::string> notices_;
  Session session_;
};

std::vector<std::string> splitStatements(const std::string& script) {
  std::vector<std::string> statements;
  for (sql::Lexer lexer(script); !lexer.rest().empty();) {
    const char* start = lexer.rest().data();
    const auto tokens = lexer.statement();
    if (tokens.size() > 1) statements.emplace_back(start, tokens.back().text.data());
  }
  return statements;
}

// The functions that a statement calls; or else why the parser refuses it, in which line, and whether the
// reason is its syntax.
std::tuple<std::vector<sql::Name>, std::string, int, bool> inspectSql(const std::string& statement) {
  try {
    return {sql::calledFunctions(statement), "", 0, false};
  } catch (const Error& error) {
    const SqlPosition position = error.position().value_or(SqlPosition{});
    const std::string place = Error(error.code(), "").at(position).what();
    std::string reason = error.what();
    if (reason.ends_with(place)) reason.resize(reason.size() - place.size());
    return {std::vector<sql::Name>{}, reason, position.line, error.code() == ErrorCode::kSyntax};
  }
}

// Where each token starts and ends, in characters, as Python indexes a str.
std::vector<std::pair<int64_t, int64_t>> tokenSpans(const std::string& text) {
  std::vector<std::pair<int64_t, int64_t>> spans;
  const char* counted = text.data();
  int64_t end = 0;
  for (const sql::Token& token : sql::Lexer::tokensOfAnyText(text)) {
    const int64_t start = end + characterCount({counted, token.text.data()});
    end = start + characterCount(token.text);
    counted = token.text.data() + token.text.size();
    spans.emplace_back(start, end);
  }
  return spans;
}

}  // namespace
}  // namespace sandur::python

NB_MODULE(_core, module) {
  using sandur::python::Connection;
  namespace nb = nanobind;
  nb::object errorClass = nb::module_::import_("sandur._error").attr("Error");
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const sandur::Error& error) {
          const std::string message = sandur::replaceInvalidUtf8(error.what());
          const nb::object raised = nb::handle(static_cast<PyObject*>(type))(
              message, std::string(error.errorClass()), std::string(error.sqlState()));
          PyErr_SetObject(static_cast<PyObject*>(type), raised.ptr());
        }
      },
      errorClass.release().ptr());
  sandur::python::defineStore(module);
  module.def("split_statements", &sandur::python::splitStatements);
  module.def("inspect_sql", &sandur::python::inspectSql);
  module.def("function_names", &sandur::dialect::functionNames);
  module.def("token_spans", &sandur::python::tokenSpans);
  using sandur::session::Paths;
  nb::class_<Paths>(module, "Paths")
      .def("__init__",
           [](Paths* self, const std::string& lakehouse, const std::map<std::string, std::string>& settings) {
             new (self) Paths(lakehouse, sandur::Properties(settings.begin(), settings.end()));
           })
      .def_prop_ro("root", [](const Paths& paths) { return paths.root(); })
      .def("locate",
           [](const Paths& paths, const std::string& path) { return paths.locate(path, paths.root()); })
      .def("attached", [](const Paths& paths) {
        std::vector<std::tuple<std::string, std::string, std::string>> all;
        for (const auto& [workspace, name, root] : paths.attached()) all.emplace_back(workspace, name, root);
        return all;
      });
  nb::class_<Connection>(module, "Connection")
      .def(nb::init<std::string, const std::map<std::string, std::string>&>())
      .def("sql", &Connection::sql, nb::arg("text"), nb::arg("parameters").none())
      .def("add_view", &Connection::addView)
      .def("place", &Connection::place)
      .def("creates_delta", &Connection::createsDelta)
      .def("new_folder", &Connection::newFolder)
      .def("follow", &Connection::follow)
      .def("take_notices", &Connection::takeNotices);
}
