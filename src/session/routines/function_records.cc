#include "session/routines/function_records.h"

#include "base/error.h"
#include "session/cache.h"
#include "session/commands/table_text.h"
#include "sql/parser.h"

namespace sandur::session {
namespace {

constexpr int kFunctionRecordVersion = 1;
constexpr std::string_view kFunctionsFolder = "_functions";

DefinedFunction parseFunctionRecord(const std::string& text) {
  const JsonDocument document(text);
  const JsonValue json = document.root();
  if (const int64_t version = json.at("format_version").asLong(); version != kFunctionRecordVersion) {
    fail(ErrorCode::kUnsupported,
         "it has format version {}, and this Sandur knows only {}. Use a newer Sandur", version,
         kFunctionRecordVersion);
  }
  DefinedFunction function;
  function.definition = readViewQuery(json.at("body"));
  function.definition.name = function.name = json.at("name").asString();
  function.body = std::get<sql::QueryPtr>(function.definition.rows);
  for (const JsonValue& parameter : json.at("parameters").items()) {
    function.parameters.push_back({{.name = std::string(parameter.at("name").asString()),
                                    .type = sql::parseType(parameter.at("type").asString()),
                                    .doc = parameter["comment"].content()},
                                   parameter["default"].content()});
  }
  function.givesRows = json.at("gives_rows").asBool();
  function.result = sql::parseType(json.at("result").asString());
  function.comment = json["comment"].content();
  function.deterministic = json.at("deterministic").asBool();
  function.readsData = json.at("reads_data").asBool();
  return function;
}

std::string functionRecordOf(const DefinedFunction& function) {
  JsonWriter json;
  json.beginObject().key("format_version").number(kFunctionRecordVersion).key("name").string(function.name);
  json.key("parameters").array(function.parameters, [&](const sql::FunctionParameter& parameter) {
    json.beginObject().key("name").string(parameter.field.name);
    json.key("type").string(typeDeclaration(parameter.field.type));
    if (!parameter.defaultText.empty()) json.key("default").string(parameter.defaultText);
    if (!parameter.field.doc.empty()) json.key("comment").string(parameter.field.doc);
    json.endObject();
  });
  json.key("gives_rows").boolean(function.givesRows);
  json.key("result").string(typeDeclaration(function.result.value_or(Type{})));
  if (!function.comment.empty()) json.key("comment").string(function.comment);
  json.key("deterministic").boolean(function.deterministic).key("reads_data").boolean(function.readsData);
  writeViewQuery(json.key("body").beginObject(), function.definition);
  return json.endObject().endObject().take() + "\n";
}

}  // namespace

std::optional<ViewFile> functionFileOf(SessionState& session, const TableName& name) {
  return recordFileOf(session, name, kFunctionsFolder);
}

bool hasStoredFunction(SessionState& session, const TableName& name) {
  const std::optional<ViewFile> file = functionFileOf(session, name);
  return file && readRecord(session, *file);
}

std::shared_ptr<const DefinedFunction> findStoredFunction(SessionState& session, const TableName& name) {
  const std::optional<ViewFile> file = functionFileOf(session, name);
  const std::optional<std::string> text = file ? readRecord(session, *file) : std::nullopt;
  if (!text) return nullptr;
  try {
    DefinedFunction function = parseFunctionRecord(*text);
    function.fullName = name.toString();
    function.definition.source = file->location;
    function.definition.root = file->root;
    return std::make_shared<const DefinedFunction>(std::move(function));
  } catch (const Error& error) {
    fail(error.code() == ErrorCode::kUnsupported ? ErrorCode::kUnsupported : ErrorCode::kCorrupt,
         "The record {} of a function cannot be read: {}. DROP FUNCTION removes it", file->location,
         error.what());
  }
}

std::vector<std::string> storedFunctionsIn(SessionState& session, const NamespaceName& space) {
  return recordsIn(session, space, kFunctionsFolder);
}

bool writeStoredFunction(SessionState& session, const DefinedFunction& function, bool replace) {
  const std::string text = functionRecordOf(function);
  parseFunctionRecord(text);  // so that none is stored that cannot be read
  return writeRecord(session, {function.definition.root, function.definition.source}, text, replace);
}

bool removeStoredFunction(SessionState& session, const TableName& name) {
  const std::optional<ViewFile> file = functionFileOf(session, name);
  if (!file || !readRecord(session, *file)) return false;
  session.store->remove(file->location);
  session.cache().refresh(file->location);
  return true;
}

}  // namespace sandur::session
