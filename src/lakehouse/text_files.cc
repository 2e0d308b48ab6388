#include "lakehouse/text_files.h"

#include <algorithm>

#include "base/error.h"
#include "lakehouse/relations.h"
#include "lakehouse/text_options.h"
#include "lakehouse/text_readers.h"
#include "sql/parser.h"

namespace sandur::lakehouse {
namespace {

using TextFormat = engine::TextFiles::Format;

void checkTextOptions(Properties& options, TextFormat format) {
  if (auto alias = options.extract("sep")) options["delimiter"] = alias.mapped();
  options.erase("multiline");  // a record may always span lines
  for (const auto& [key, value] : options) {
    const auto* known = std::ranges::find_if(kTextOptions, [&](const auto& option) { return equalsIgnoreCase(option.key, key); });
    if (known == kTextOptions.end()) fail(ErrorCode::kUnsupported, "The reader option {} is not supported", key);
    if (format == TextFormat::kJson && !known->forJson) {
      fail(ErrorCode::kInvalidArgument, "The option {} ({}) is for CSV files only", known->key, known->flag);
    }
  }
  if (const std::string mark = propertyOr(options, "decimalseparator", "."); mark != "." && mark != ",") {
    fail(ErrorCode::kInvalidArgument, "The decimal separator must be '.' or ',', not '{}'", mark);
  }
  if (const std::string name = toLower(propertyOr(options, "encoding", "utf-8"));
      name != "utf-8" && name != "utf-16" && name != "latin-1") {
    fail(ErrorCode::kUnsupported, "The encoding {} is not supported; use utf-8, utf-16 or latin-1", name);
  }
}

std::vector<std::string> nonEmptyFiles(Context& context, const std::vector<std::string>& locations) {
  std::vector<std::string> paths;
  for (const auto& location : locations) {
    for (const auto& file : findFiles(*context.store, location)) {
      if (file.size > 0) paths.push_back(file.location);
    }
  }
  if (paths.empty()) fail(ErrorCode::kBadValue, "{} is empty", join(locations, ", "));
  return paths;
}

std::vector<Field> typesOption(const Properties& options) {
  if (!options.contains("types")) return {};
  Type columns = sql::parseType(options.at("types"));
  if (!columns.is(TypeKind::kStruct)) {
    fail(ErrorCode::kInvalidArgument, "--types takes columns with their types, as in 'zip string, price double'");
  }
  return std::move(columns.fields);
}

// DuckDB's message ends in advice about its own options. This keeps the cause and gives Sandur's advice.
std::string withTextRemedy(const std::string& message, const std::string& files) {
  const auto has = [&](std::string_view text) { return message.find(text) != std::string::npos; };
  size_t end = message.size();
  for (const auto* advice : {"\nPossible", "\nThe search space", "\nTry ", "\n\n  file ="}) end = std::min(end, message.find(advice));
  if (has("Invalid unicode") || has("encoded") || has("invalid UTF-8")) {
    return fmt::format("{} is not in the expected encoding. Save it as UTF-8 or, for CSV, name it with --encoding", files);
  }
  if (end == message.size()) return message;
  const std::string cause = join(split(trim(message.substr(0, end)), '\n'), "; ");
  if (has("JSON")) return cause;
  return fmt::format("Cannot read {}: {} Check that every row has the header's number of cells, that quotes are closed "
                     "and that line ends are of one kind, or pass --delimiter, --skip-rows or --encoding",
                     files, cause.ends_with('.') ? cause : cause + ".");
}

dialect::PlanPtr readChecked(Context& context, const TextSource& source) {
  const auto paths = nonEmptyFiles(context, source.locations);
  std::vector<Field> declared = typesOption(source.options);
  const size_t byUser = declared.size();
  for (const auto& known : source.knownColumns) {
    if (findField(declared, known.name) == nullptr) declared.push_back(known);
  }
  TextRows rows = source.format == TextFormat::kCsv ? readCsvCells(context, paths, source.options)
                                                    : readJsonCells(context, paths, declared, source.jsonAsSpark);
  for (size_t i = 0; i < declared.size(); ++i) {
    const auto column = std::ranges::find_if(
        rows.columns, [&](const TextColumn& found) { return equalsIgnoreCase(found.column.name, declared[i].name); });
    if (column != rows.columns.end()) {
      column->declared = declared[i].type;
    } else if (i < byUser) {
      fail(ErrorCode::kInvalidArgument, "--types names the column {}, which the files lack", declared[i].name);
    }
  }
  return convertTextColumns(context, rows.plan, rows.columns, source.options);
}

}  // namespace

dialect::PlanPtr readTextFiles(Context& context, TextSource source) {
  checkTextOptions(source.options, source.format);
  try {
    return readChecked(context, source);
  } catch (const Error& error) {
    throw Error(error.code(), withTextRemedy(error.what(), join(source.locations, ", ")));
  }
}

dialect::PlanPtr readTextFiles(Context& context, TextFormat format, const std::string& location,
                               const Properties& options) {
  return readTextFiles(context, {format, {location}, options, {}, true});
}

}  // namespace sandur::lakehouse
