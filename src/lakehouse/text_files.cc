#include "lakehouse/text_files.h"

#include <algorithm>

#include "base/did_you_mean.h"
#include "base/error.h"
#include "engine/filesystem/text_decoder.h"
#include "lakehouse/relations.h"
#include "lakehouse/text_options.h"
#include "lakehouse/text_readers.h"
#include "sql/parser.h"

namespace sandur::lakehouse {
namespace {

using TextFormat = engine::TextFiles::Format;

// Spark's rules would take a spreadsheet's dd/mm/yyyy for a day in January, and its hh:mm for the morning.
void checkDatePattern(const std::string& pattern) {
  std::string letters;
  bool quoted = false;
  for (const char letter : pattern) {
    quoted ^= letter == '\'';
    if (!quoted) letters += letter;
  }
  const auto has = [&](const char* any) { return letters.find_first_of(any) != std::string::npos; };
  if ((has("d") && !has("ML")) || (has("m") && !has("HhKk")) || (has("h") && !has("a")) ||
      letters.find("H:M") != std::string::npos) {
    fail(ErrorCode::kInvalidArgument,
         "The pattern '{}' would give wrong dates. In 'd/M/yyyy H:mm', M is the month and m the minute; H is "
         "the hour, and h needs an a for AM or PM",
         pattern);
  }
}

void checkTextOptions(Properties& options, TextFormat format) {
  if (auto alias = options.extract("sep")) options["delimiter"] = alias.mapped();
  options.erase("multiline");  // a record may always span lines
  for (const auto& [key, value] : options) {
    const auto* known = std::ranges::find_if(
        kTextOptions, [&](const auto& option) { return equalsIgnoreCase(option.key, key); });
    if (known == kTextOptions.end()) {
      std::vector<std::string> keys;
      keys.reserve(kTextOptions.size());
      for (const auto& option : kTextOptions) keys.emplace_back(option.key);
      fail(ErrorCode::kUnsupported, "The reader option {} is not supported{}", key, didYouMean(key, keys));
    }
    if (key == "dateformat" || key == "timestampformat") checkDatePattern(value);
    if (format == TextFormat::kJson && !known->forJson) {
      fail(ErrorCode::kInvalidArgument, "The option {} ({}) is for CSV files only", known->key, known->flag);
    }
  }
  if (const std::string mark = propertyOr(options, "decimalseparator", "."); mark != "." && mark != ",") {
    fail(ErrorCode::kInvalidArgument, "The decimal separator must be '.' or ',', not '{}'", mark);
  }
  if (parseNumber<int>(propertyOr(options, "skiprows", "0")).value_or(-1) < 0) {
    fail(ErrorCode::kInvalidArgument, "--skip-rows takes a number of lines, not '{}'",
         options.at("skiprows"));
  }
  if (propertyOr(options, "encoding", "").find('>') != std::string::npos) {
    fail(ErrorCode::kInvalidArgument, "The encoding '{}' is unknown", options.at("encoding"));
  }
}

// The files that are not empty, by the key=value folders that they lie in.
using TextFolders = std::vector<std::pair<FolderValues, std::vector<std::string>>>;

TextFolders findTextFiles(Context& context, const std::vector<std::string>& locations) {
  TextFolders folders;
  for (const auto& location : locations) {
    for (const auto& file : findFiles(*context.store, location)) {
      if (file.size == 0) continue;
      FolderValues values = folderValues(location, file.location);
      if (folders.empty() || folders.back().first != values)
        folders.emplace_back(std::move(values), std::vector<std::string>{});
      folders.back().second.push_back(file.location);
    }
  }
  if (folders.empty()) fail(ErrorCode::kBadValue, "{} is empty", join(locations, ", "));
  return folders;
}

dialect::PlanPtr withFolderColumns(const dialect::PlanPtr& rows, const FolderValues& values) {
  std::vector<dialect::NamedExpr> columns;
  for (const auto& column : rows->output) {
    const auto replaces = [&](const auto& value) { return equalsIgnoreCase(value.first, column.name); };
    if (std::ranges::none_of(values, replaces)) columns.push_back({column.name, dialect::columnRef(column)});
  }
  for (const auto& [name, value] : values)
    columns.push_back({name, dialect::literal(value, Type::of(TypeKind::kString))});
  return dialect::project(rows, std::move(columns));
}

std::vector<Field> typesOption(const Properties& options) {
  if (!options.contains("types")) return {};
  Type columns = sql::parseType(options.at("types"));
  if (!columns.is(TypeKind::kStruct)) {
    fail(ErrorCode::kInvalidArgument,
         "--types takes columns with their types, as in 'zip string, price double'");
  }
  return std::move(columns.fields);
}

// DuckDB's message ends in advice about its own options. This keeps the cause and gives Sandur's advice.
std::string withTextRemedy(std::string message, const TextSource& source) {
  const std::string prefix = engine::decodedPath("", propertyOr(source.options, "encoding", "utf-8"));
  for (size_t at = message.find(prefix); at != std::string::npos; at = message.find(prefix, at))
    message.erase(at, prefix.size());
  size_t end = message.size();
  for (const auto* advice :
       {"\nPossible", "\nThe search space", "\nTry ", " Try ", ", try ignore_errors", "\n\n  file ="})
    end = std::min(end, message.find(advice));
  if (end == message.size()) return message;
  std::vector<std::string> lines;
  for (const auto& line : split(message.substr(0, end), '\n')) {
    if (!trim(line).empty()) lines.push_back(fmt::format("{:.200}", trim(line)));
  }
  lines.resize(std::min<size_t>(lines.size(), 4));
  if (message.find("non-record JSON") != std::string::npos) {
    return fmt::format("{} holds no JSON objects with keys; write one object for each row",
                       join(source.locations, ", "));
  }
  if (source.format == TextFormat::kJson) return join(lines, "; ");
  constexpr std::string_view kFileMark = "\n  file = ";
  const size_t mark = message.find(kFileMark);
  const std::string file = mark == std::string::npos
                               ? join(source.locations, ", ")
                               : split(message.substr(mark + kFileMark.size()), '\n')[0];
  return fmt::format(
      "Cannot read {}: {}\nEvery row needs as many cells as the header, and every quote its end. Mend the "
      "file, or pass --delimiter, --skip-rows, --quote or --escape",
      file, join(lines, "; "));
}

dialect::PlanPtr readChecked(Context& context, const TextSource& source, bool linesOfSpaces) {
  using Guess = TextTyping::Guess;
  const bool csv = source.format == TextFormat::kCsv;
  const std::vector<Field> byUser = typesOption(source.options);
  TextTyping typing{csv ? Guess::kAll : Guess::kDates, byUser, source.options};
  if (csv ? !booleanProperty(source.options, "inferschema", true) : source.jsonAsSpark)
    typing.guess = Guess::kNothing;
  typing.declared.insert(typing.declared.end(), source.knownColumns.begin(), source.knownColumns.end());

  TextCells cells{.unchecked = csv};
  std::vector<dialect::PlanPtr> parts;
  for (const auto& [values, paths] : findTextFiles(context, source.locations)) {
    TextCells part =
        csv ? readCsvCells(context, paths, source.options, typing.guess == Guess::kAll, linesOfSpaces)
            : readJsonCells(context, paths, source.options, typing.declared, source.jsonAsSpark);
    parts.push_back(withFolderColumns(part.plan, values));
    cells.nameless.merge(part.nameless);
    cells.semicolons |= part.semicolons;
  }
  cells.plan = unionByName(parts);
  const std::vector<Field> found = dialect::outputFields(*cells.plan);
  for (const auto& field : byUser) {
    if (findField(found, field.name) == nullptr) {
      fail(ErrorCode::kInvalidArgument, "--types names the column {}, which the files lack{}", field.name,
           didYouMean(field.name, found));
    }
  }
  return convertTextColumns(context, cells, typing);
}

dialect::PlanPtr readAllowingSpaces(Context& context, const TextSource& source) {
  try {
    return readChecked(context, source, false);
  } catch (const Error& error) {
    constexpr std::string_view kLineMark = "Original Line:";
    const std::string_view message = error.what();
    const size_t mark = message.find(kLineMark);
    if (mark == std::string_view::npos ||
        !trim(message.substr(mark + kLineMark.size())).starts_with("Expected Number"))
      throw;
    return readChecked(context, source, true);
  }
}

}  // namespace

dialect::PlanPtr readTextFiles(Context& context, TextSource source) {
  checkTextOptions(source.options, source.format);
  try {
    return readAllowingSpaces(context, source);
  } catch (const Error& error) {
    throw Error(error.code(), withTextRemedy(error.what(), source));
  }
}

dialect::PlanPtr readTextFiles(Context& context, TextFormat format, const std::string& location,
                               const Properties& options) {
  return readTextFiles(context, {format, {location}, options, {}, true});
}

}  // namespace sandur::lakehouse
