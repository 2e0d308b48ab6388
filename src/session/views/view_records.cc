#include "session/views/view_records.h"

#include <algorithm>

#include "base/error.h"
#include "base/letter_case.h"
#include "session/cache.h"
#include "session/commands/table_text.h"
#include "session/settings/setting_registry.h"
#include "shortcut/tables_folder.h"
#include "sql/parser.h"
#include "storage/location.h"

namespace sandur::session {
namespace {

constexpr int kViewRecordVersion = 1;
// That of a view with another mode than COMPENSATION, which a reader of the first would give it.
constexpr int kSchemaModeVersion = 2;
constexpr std::string_view kViewRecordEnding = ".json";
constexpr std::string_view kViewsFolder = "_views";

std::string recordsFolderOf(const SchemaPlace& place, std::string_view kind) {
  return storage::child(place.root, fmt::format("Files/{}/{}", kind, foldCase(place.schema)));
}

void writeTextMap(JsonWriter& json, const Properties& map) {
  json.beginObject();
  for (const auto& [key, value] : map) json.key(key).string(value);
  json.endObject();
}

Properties readTextMap(const JsonValue& json) {
  Properties map;
  json.forEachMember(
      [&](std::string_view key, const JsonValue& value) { map.emplace(key, value.asString()); });
  return map;
}

View parseViewRecord(const std::string& text) {
  const JsonDocument document(text);
  const JsonValue json = document.root();
  View view = readViewQuery(json);
  view.name = json.at("name").asString();
  for (const JsonValue& column : json.at("columns").items()) {
    view.columns.emplace_back(column.at("name").asString());
    view.sourceColumns.emplace_back(column.at("source").asString());
    view.fields.push_back({.name = view.columns.back(),
                           .type = sql::parseType(column.at("type").asString()),
                           .doc = column["comment"].content()});
  }
  view.comment = json["comment"].content();
  view.properties = readTextMap(json.at("properties"));
  view.revision = static_cast<int64_t>(std::hash<std::string>()(text));
  return view;
}

// A user may have rights to some tables alone.
template <typename Look>
auto ifViewsAreOpen(const Look& look) -> decltype(look()) {
  try {
    return look();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotAllowed) throw;
    return {};
  }
}

}  // namespace

void writeViewQuery(JsonWriter& json, const View& view) {
  const bool hasMode = view.schemaMode != sql::ViewSchemaMode::kCompensation;
  json.key("format_version")
      .number(hasMode || !view.collation().empty() ? kSchemaModeVersion : kViewRecordVersion)
      .key("query")
      .string(view.text);
  if (hasMode) json.key("schema_mode").string(schemaModeText(view));
  if (!view.lakehouse.empty()) json.key("lakehouse").string(view.lakehouse);
  json.key("namespace").array(view.home, [&](const std::string& level) { json.string(level); });
  writeTextMap(json.key("settings"), view.settings);
}

View readViewQuery(const JsonValue& json) {
  if (const int64_t version = json.at("format_version").asLong();
      version != kViewRecordVersion && version != kSchemaModeVersion) {
    fail(ErrorCode::kUnsupported,
         "it has format version {}, and this Sandur knows only {} and {}. Use a newer Sandur", version,
         kViewRecordVersion, kSchemaModeVersion);
  }
  View view{.text = std::string(json.at("query").asString()),
            .temporaries = std::set<std::string>{},
            .settings = readTextMap(json.at("settings")),
            .lakehouse = json["lakehouse"].content()};
  for (const auto& [key, value] : view.settings) checkSetting(key, value);
  if (const std::optional<JsonValue> mode = json.find("schema_mode")) {
    const auto* found = std::ranges::find(sql::kViewSchemaModes, mode->asString());
    if (found == std::end(sql::kViewSchemaModes)) mode->failExpecting("a mode of WITH SCHEMA");
    view.schemaMode = static_cast<sql::ViewSchemaMode>(found - sql::kViewSchemaModes);
  }
  for (const JsonValue& level : json.at("namespace").items()) view.home.emplace_back(level.asString());
  const sql::Statement statement = sql::parseStatement(view.text, view.settings);
  const auto* query = std::get_if<sql::QueryPtr>(&statement.node);
  if (query == nullptr || view.home.empty()) fail(ErrorCode::kCorrupt, "it has no query, or no namespace");
  view.rows = *query;
  return view;
}

std::optional<ViewFile> viewFileOf(SessionState& session, const TableName& name) {
  return recordFileOf(session, name, kViewsFolder);
}

std::optional<std::string> readRecord(SessionState& session, const ViewFile& file) {
  return ifViewsAreOpen([&] { return storage::getIfExists(*session.store, file.location); });
}

std::optional<ViewFile> recordFileOf(SessionState& session, const TableName& name, std::string_view kind) {
  if (name.format != nullptr) return std::nullopt;
  const auto place = session.catalogs().schemaAt({name.catalogName, name.catalog, name.id.space});
  if (!place || !shortcut::Place{place->schema, name.id.name}.isValid()) return std::nullopt;
  return ViewFile{place->root, storage::child(recordsFolderOf(*place, kind),
                                              foldCase(name.id.name).append(kViewRecordEnding))};
}

bool hasStoredView(SessionState& session, const TableName& name) {
  const std::optional<ViewFile> file = viewFileOf(session, name);
  return file && ifViewsAreOpen([&] { return session.store->stat(file->location); });
}

std::optional<View> findStoredView(SessionState& session, const TableName& name) {
  const std::optional<ViewFile> file = viewFileOf(session, name);
  if (!file) return std::nullopt;
  const auto text = readRecord(session, *file);
  if (!text) return std::nullopt;
  try {
    View view = parseViewRecord(*text);
    view.source = file->location;
    view.root = file->root;
    return view;
  } catch (const Error& error) {
    fail(error.code() == ErrorCode::kUnsupported ? ErrorCode::kUnsupported : ErrorCode::kCorrupt,
         "The record {} of a view cannot be read: {}. DROP VIEW removes it", file->location, error.what());
  }
}

std::vector<std::string> storedViewsIn(SessionState& session, const NamespaceName& space) {
  return recordsIn(session, space, kViewsFolder);
}

std::vector<std::string> recordsIn(SessionState& session, const NamespaceName& space, std::string_view kind) {
  std::vector<std::string> names;
  const std::optional<SchemaPlace> place = session.catalogs().schemaAt(space);
  if (!place) return names;
  for (const storage::ObjectInfo& file :
       ifViewsAreOpen([&] { return session.store->list(recordsFolderOf(*place, kind)); })) {
    const std::string name = storage::nameOf(file.location);
    if (!file.isFolder && name.ends_with(kViewRecordEnding) && !name.starts_with('.') &&
        name == foldCase(name))
      names.push_back(name.substr(0, name.size() - kViewRecordEnding.size()));
  }
  std::ranges::sort(names);
  return names;
}

bool writeStoredView(SessionState& session, const View& view, bool replace) {
  JsonWriter json;
  writeViewQuery(json.beginObject(), view);
  json.key("name").string(view.name).key("columns").beginArray();
  for (size_t i = 0; i < view.fields.size(); ++i) {
    const Field& field = view.fields[i];
    json.beginObject().key("name").string(field.name).key("source").string(view.sourceColumns.at(i));
    json.key("type").string(typeDeclaration(field.type));
    if (!field.doc.empty()) json.key("comment").string(field.doc);
    json.endObject();
  }
  json.endArray();
  if (!view.comment.empty()) json.key("comment").string(view.comment);
  writeTextMap(json.key("properties"), view.properties);
  const std::string text = json.endObject().take() + "\n";
  parseViewRecord(text);  // so that none is stored that cannot be read
  return writeRecord(session, {view.root, view.source}, text, replace);
}

bool writeRecord(SessionState& session, const ViewFile& file, const std::string& text, bool replace) {
  session.catalogs().keepNameOf(file.root);
  session.cache().refresh(file.location);
  if (replace) {
    session.store->put(file.location, text);
    return true;
  }
  const storage::PutOutcome outcome = session.store->putIfAbsent(file.location, text);
  if (outcome == storage::PutOutcome::kUnknown) {
    fail(ErrorCode::kCommitUnknown,
         "It is not known whether {} was written. SHOW VIEWS or SHOW FUNCTIONS tells", file.location);
  }
  return outcome == storage::PutOutcome::kCreated;
}

bool removeStoredView(SessionState& session, const TableName& name) {
  if (!hasStoredView(session, name)) return false;
  const std::string location = viewFileOf(session, name)->location;
  session.store->remove(location);
  session.cache().refresh(location);
  return true;
}

}  // namespace sandur::session
