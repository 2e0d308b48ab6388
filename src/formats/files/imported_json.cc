#include <algorithm>
#include <cmath>
#include <mutex>
#include <unordered_map>

#include "base/error.h"
#include "dialect/functions/families/records.h"
#include "dialect/functions/values/number_text.h"
#include "dialect/functions/values/variant_json.h"
#include "formats/files/imported_text.h"
#include "formats/files/json_shape.h"
#include "formats/files/spellings.h"
#include "sql/parser.h"

namespace sandur::files {
namespace {

using enum TypeKind;
using dialect::JsonTokens;
using Token = dialect::JsonTokens::Kind;

// Calls `read` at the start of each object of a record, which is one or an array of them.
template <typename Read>
void forEachObject(std::string_view record, const Read& read) {
  try {
    record = record.substr(0, record.find_last_not_of(" \t,") + 1);
    JsonTokens tokens(
        record,
        {.singleQuotes = false, .nonFiniteNumbers = true, .trailingCommas = true, .keepsDigits = true});
    const bool many = tokens.next() == Token::kArray;
    for (bool first = true; many ? tokens.nextUntil(Token::kArrayEnd) : first; first = false) {
      if (tokens.kind() != Token::kObject)
        fail(ErrorCode::kBadValue, "These are no JSON objects; write one object for each row: {:.200}",
             record);
      read(tokens);
    }
    if (tokens.next() != Token::kEnd) throw dialect::MalformedJson();
  } catch (const dialect::MalformedJson&) {
    fail(ErrorCode::kBadValue, "The record that begins here is not well-formed JSON: {:.200}", record);
  }
}

bool isNumber(Token token) { return token == Token::kInteger || token == Token::kReal; }

// As 1000 for 1e3.
std::string withoutExponent(const std::string& number) {
  constexpr int64_t kFarthestPoint = 100;
  const auto digits =
      number.find_first_of("eE") == std::string::npos ? std::nullopt : dialect::Digits::parse(number);
  if (!digits || std::abs(digits->point) > kFarthestPoint) return number;
  const auto scale = static_cast<int>(std::max<int64_t>(std::ssize(digits->digits) - digits->point, 0));
  return (digits->negative ? "-" : "") + digits->fixed(scale, false);
}

// Reads values exactly, or not at all.
class ValueReader {
 public:
  ValueReader(const Field& column, const std::optional<Type>& declared, const SpellingRules& rules)
      : column_(column.name), declared_(declared.has_value()), root_(nodeOf(column.type, rules)) {
    comma_ = propertyOr(rules.options, "decimalseparator", "") == "," && !(declared && declared->is(kString));
    numeric_ = declared && declared->isNumeric();
  }

  Value read(JsonTokens& tokens) const {
    const bool cell = root_.type.is(kString) && isNumber(tokens.kind());
    return cell ? Value::ofString(numberAsCell(tokens.text())) : read(tokens, root_);
  }

 private:
  struct Node {
    Type type;
    std::vector<Node> children;
    std::vector<Spelling> spellings;
  };

  static Node nodeOf(const Type& type, SpellingRules rules) {
    rules.options["decimalseparator"] = ".";
    Node node{type, {}, spellingsOf(type, rules)};
    std::erase_if(node.spellings, [](const Spelling& one) {
      return !one.type || (one.convention != Convention::kNone && !one.plain);
    });
    for (const Field& field : type.fields) node.children.push_back(nodeOf(field.type, rules));
    return node;
  }

  // A JSON number has a point whatever the strings have, and 1.234 must not pass for a thousand.
  std::string numberAsCell(std::string number) const {
    if (numeric_) number = withoutExponent(number);
    if (comma_) std::ranges::replace(number, '.', ',');
    if (numeric_ && !comma_ && number.size() > 4 && number[number.size() - 4] == '.') number += '0';
    return number;
  }

  [[noreturn]] void refuse(const std::string& value, const Type& type) const {
    fail(ErrorCode::kBadValue, "The value {:.200} does not fit the type {} in the column {} exactly", value,
         sqlTypeName(type), sql::quoteIdentifier(column_));
  }

  Value spelled(const std::string& text, const Node& node) const {
    for (const Spelling& spelling : node.spellings) {
      if (Value value = spelling.read(text); !value.isNull()) return value;
    }
    refuse(text, node.type);
  }

  Value readScalar(JsonTokens& tokens, const Node& node) const {
    const std::string text = tokens.valueText(true);
    const bool whole = tokens.kind() == Token::kInteger;
    if (const auto number = whole && node.type.is(kLong) ? parseNumber<int64_t>(text) : std::nullopt)
      return Value::ofInt(*number);
    if (declared_ || !node.type.is(kDouble))
      return spelled(isNumber(tokens.kind()) && !node.type.isFloating() ? withoutExponent(text) : text, node);
    const auto real = parseNumber<double>(text);
    if (!real) return spelled(text, node);
    if (whole && text.size() > 15 && fmt::format("{:.0f}", *real) != text) {
      fail(ErrorCode::kBadValue,
           "The column {} has fractions, and the whole number {:.80}, which a double would round; give it a "
           "type "
           "with decimal(38,2), another scale, or string",
           sql::quoteIdentifier(column_), text);
    }
    return Value::ofDouble(*real);
  }

  Value read(JsonTokens& tokens, const Node& node) const {
    const Type& type = node.type;
    if (tokens.kind() == Token::kNull) return {};
    if (type.is(kString)) return Value::ofString(tokens.valueText(true));
    if (type.is(kVariant)) return dialect::readVariant(tokens, false);
    if (!type.isNested()) return readScalar(tokens, node);
    if (tokens.kind() != (type.is(kList) ? Token::kArray : Token::kObject))
      refuse(tokens.valueText(false), type);
    Value::Items items(type.is(kStruct) ? type.fields.size() : 0);
    if (type.is(kList)) {
      while (tokens.nextUntil(Token::kArrayEnd)) items.push_back(read(tokens, node.children[0]));
      return Value::ofItems(std::move(items));
    }
    while (tokens.nextUntil(Token::kObjectEnd)) {
      const std::string key = *tokens.name();
      tokens.next();
      if (type.is(kMap)) {
        items.push_back(spelled(key, node.children[0]));
        items.push_back(read(tokens, node.children[1]));
      } else if (const Field* field = findField(type.fields, key)) {
        items[field - type.fields.data()] = read(tokens, node.children[field - type.fields.data()]);
      } else {
        refuse(fmt::format("with the key {:?}", key), type);
      }
    }
    return Value::ofItems(std::move(items));
  }

  std::string column_;
  bool declared_;
  Node root_;
  bool comma_;
  bool numeric_;
};

std::vector<Field> findColumns(const Services& services, const TextTable& table, const TextTyping& typing,
                               bool sorted) {
  JsonShape found;
  std::mutex mutex;
  visitRecords(services, table, [&](PiecePlace place) {
    return
        [&, shape = JsonShape(), seen = JsonShape::Place{place, 0}](const std::string_view* record) mutable {
          if (record != nullptr)
            return forEachObject(*record, [&](JsonTokens& tokens) { shape.add(tokens, seen); });
          const std::scoped_lock lock(mutex);
          found.add(shape);
        };
  });
  std::vector<Field> columns = found.fields(sorted, [&](const std::string& key) -> std::optional<Type> {
    const auto declared = typing.declared(key);
    if (!declared) return std::nullopt;
    return layoutOf(*declared).isNested() ? dialect::withoutConstraints(*declared) : Type::of(kString);
  });
  if (columns.empty())
    fail(ErrorCode::kBadValue, "{} holds no JSON objects with keys; write one object for each row",
         table.name);
  return columns;
}

}  // namespace

void readJsonCells(const Services& services, TextTable& table, const TextTyping& typing, bool sorted) {
  table.cutter = [](size_t) { return jsonCutter(false); };
  table.columns = findColumns(services, table, typing, sorted);
  addFolderCells(table);
  const SpellingRules rules{dialect::TimeZone(services.settings.timeZone), typing.options};
  auto readers = std::make_shared<std::vector<ValueReader>>();
  for (const Field& column : table.columns)
    readers->emplace_back(column, typing.declared(column.name), rules);

  table.decoder = [readers, all = table.columns](size_t, const std::vector<size_t>& columns) {
    std::unordered_map<std::string, size_t> places;
    for (size_t i = 0; i < columns.size(); ++i) places[all[columns[i]].name] = i;
    return [readers, columns, places](std::string_view record, RowBuffer& rows) {
      forEachObject(record, [&](JsonTokens& tokens) {
        const size_t start = rows.values.size();
        rows.values.resize(start + columns.size());
        ++rows.rows;
        while (tokens.nextUntil(Token::kObjectEnd)) {
          const auto place = places.find(*tokens.name());
          tokens.next();
          if (place == places.end()) {
            tokens.skipChildren();
          } else {
            rows.values[start + place->second] = (*readers)[columns[place->second]].read(tokens);
          }
        }
      });
    };
  };
}

}  // namespace sandur::files
