#include "session/files/file_view.h"

#include <algorithm>

#include "base/error.h"
#include "formats/files/text_typing.h"
#include "session/cache.h"
#include "session/files/imported_text.h"
#include "session/files/reader.h"

namespace sandur::session {
namespace {

// A view's types are found as `sandur import` finds them, so a code such as 007 stays text.
dialect::RelationPtr openWithImportedTypes(SessionState& session, FileRequest request) {
  const bool infers = booleanProperty(request.options, "inferschema", false);
  using files::TextTyping;
  const files::Services services = fileServices(session);
  const TextTyping typing =
      files::typingOf(request.options, infers ? TextTyping::Guess::kAll : TextTyping::Guess::kNothing, false);
  if (request.format == "json") {
    return readImportedText(session, {.name = request.paths[0],
                                      .files = files::listAsSpark(services, request.paths, {}),
                                      .format = "json",
                                      .options = request.options,
                                      .inView = true});
  }
  for (const auto* key : {"inferschema", "types", "decimalseparator"}) request.options.erase(key);
  files::TextTable typed = files::typeColumns(services, openTextFiles(session, std::move(request)), typing);
  return engine::sourceRelation(files::piecesOf(services.store, std::move(typed)));
}

// These options steer Spark's own inference, so a view that has one gets Spark's types.
bool infersAsImport(const Properties& options) {
  constexpr const char* kOfSpark[] = {"locale", "preferdate", "nanvalue", "positiveinf", "negativeinf"};
  return booleanProperty(options, "inferschema", false) &&
         std::ranges::none_of(kOfSpark, [&](const char* key) { return options.contains(key); });
}

struct FileView {
  SessionState& session;
  FileRequest request;
  dialect::RelationPtr files;

  void open() {
    const Properties& options = request.options;
    const bool typedAsImport = options.contains("types") || options.contains("decimalseparator") ||
                               (request.format == "csv" && infersAsImport(options));
    files = typedAsImport && !request.schema && (request.format == "csv" || request.format == "json")
                ? openWithImportedTypes(session, request)
                : openFiles(session, request).relation;
    if (files->columns.empty()) fail(ErrorCode::kBadValue, "{} is empty", request.paths[0]);
  }

  dialect::PlanPtr operator()(StatementContext& /*statement*/) const {
    session.cache().noteSource(request.paths[0]);
    return dialect::scan(files);
  }
};

}  // namespace

RowPlanner fileViewRows(SessionState& session, const std::string& format, Properties options,
                        std::vector<Field> schema) {
  if (!options.contains("path")) {
    if (schema.empty()) fail("UNABLE_TO_INFER_SCHEMA"_class, "The view's OPTIONS need a path");
    return
        [none = Rows{std::move(schema)}](StatementContext& /*statement*/) { return dialect::values(none); };
  }
  const std::string path = session.locate(options.extract("path").mapped());
  FileView view{session, {format, {path}, std::move(options)}};
  if (!schema.empty()) view.request.schema = std::move(schema);
  view.open();
  return view;
}

void refreshFileView(View& view) {
  auto* rows = std::get_if<RowPlanner>(&view.rows);
  if (FileView* own = rows == nullptr ? nullptr : rows->target<FileView>()) own->open();
}

}  // namespace sandur::session
