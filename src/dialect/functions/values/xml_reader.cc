#include "dialect/functions/values/xml_reader.h"

#include <algorithm>

#include "base/error.h"
#include "dialect/functions/values/csv_values.h"
#include "dialect/functions/values/number_text.h"
#include "dialect/functions/values/value_of.h"
#include "dialect/functions/values/variant_builder.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

struct XmlMisfit : std::exception {};

// Spark puts no escapes back.
void appendXmlContent(std::string& out, const XmlNode& element) {
  for (const XmlNode& child : element.children) {
    out += child.text;
    if (child.isText()) continue;
    out += '<' + child.name;
    for (const auto& [name, value] : child.attributes) out += fmt::format(R"( {}="{}")", name, value);
    out += '>';
    appendXmlContent(out, child);
    out += "</" + child.name + '>';
  }
}

// What Java does not take for a number, Spark reads as far as it looks like one: "1,234.5 kg".
Value leadingReal(std::string_view text, const Type& type) {
  const size_t sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  std::string number(text.substr(0, text.find_first_not_of("0123456789,", sign)));
  if (const std::string_view rest = text.substr(number.size()); rest.starts_with('.'))
    number += rest.substr(0, rest.find_first_not_of("0123456789", 1));
  std::erase(number, ',');
  return valueOf(parseReal(number, type.is(kFloat)));
}

class XmlReader {
 public:
  explicit XmlReader(const XmlOptions& options) : options_(options), values_(options.text) {}

  // After an XmlMisfit, `fields` has what was whole before it.
  void fillStruct(Value::Items& fields, const std::vector<XmlMember>& members, const Type& type) const {
    const Field* others = findField(type.fields, options_.text.find("wildcardcolname").value_or("xs_any"));
    for (const XmlMember& member : members) {
      const Field* field = findField(type.fields, member.name);
      if (field == nullptr && member.element != nullptr) field = others;
      if (field == nullptr) continue;
      Value& held = fields[field - type.fields.data()];
      if (!field->type.is(kList)) {
        held = read(member, field->type);
        continue;
      }
      Value element = read(member, field->type.element());
      if (held.isNull()) held = valueOf(Value::Items());
      std::get<Value::Items>(held.data).push_back(std::move(element));
    }
  }

  Value read(const XmlMember& member, const Type& type) const {
    if (type.is(kVariant)) {
      VariantBuilder builder;
      addVariant(builder, member);
      return std::move(builder).finish();
    }
    if (member.element == nullptr) return readText(member.text, type);
    const XmlNode& element = *member.element;
    if (type.is(kString)) {
      std::string content;
      appendXmlContent(content, element);
      return readText(content, type);
    }
    if (type.is(kStruct)) {
      Value::Items fields(type.fields.size());
      fillStruct(fields, membersOf(element, options_), type);
      return valueOf(std::move(fields));
    }
    const std::vector<XmlMember> content = membersOf(element, options_, false);
    if (content.empty()) return {};
    if (type.is(kMap) && content[0].element != nullptr) return readMap(element, type);
    if (content.size() > 1 || content[0].element != nullptr) throw XmlMisfit();
    return readText(content[0].text, type);
  }

 private:
  Value readText(std::string_view written, const Type& type) const {
    const auto text = options_.valueOfText(written);
    if (!text || type.is(kNull)) return {};
    if (type.is(kBoolean) && (text == "1" || text == "0")) return valueOf(text == "1");
    Value value = type.isNested()    ? Value{}
                  : type.is(kBinary) ? valueOf(options_.text.readBinary(*text))
                                     : values_.read(*text, type);
    if (value.isNull() && type.isFloating()) value = leadingReal(*text, type);
    if (value.isNull()) throw XmlMisfit();
    return value;
  }

  // The last value of a key wins.
  Value readMap(const XmlNode& element, const Type& type) const {
    Value::Items entries;
    std::map<std::string, size_t> places;
    for (const XmlMember& member : membersOf(element, options_)) {
      const auto [place, isNew] = places.emplace(member.name, entries.size() + 1);
      if (isNew) entries.insert(entries.end(), {valueOf(member.name), Value{}});
      entries[place->second] = read(member, type.value());
    }
    return valueOf(std::move(entries));
  }

  void addTextToVariant(VariantBuilder& builder, std::string_view written) const {
    const auto text = options_.valueOfText(written);
    if (!text) return builder.addNull();
    if (equalsIgnoreCase(*text, "true") || equalsIgnoreCase(*text, "false"))
      return builder.addBoolean(text->size() == 4);
    if (!values_.addNumber(builder, *text)) builder.addString(*text);
  }

  // Members of one name, in any case, become an array.
  void addVariant(VariantBuilder& builder, const XmlMember& member) const {
    if (member.element == nullptr) return addTextToVariant(builder, member.text);
    std::map<std::string, std::vector<XmlMember>> groups;
    for (XmlMember& part : membersOf(*member.element, options_))
      groups[toLower(part.name)].push_back(std::move(part));
    if (groups.empty()) return builder.addNull();
    if (const XmlMember& first = groups.begin()->second[0];
        groups.size() == 1 && first.name == options_.valueTag)
      return addVariant(builder, first);
    builder.open();
    for (const auto& [key, group] : groups) {
      builder.announceKey(group[0].name);
      if (group.size() > 1) builder.open();
      for (const XmlMember& part : group) {
        if (group.size() > 1) builder.announceElement();
        addVariant(builder, part);
      }
      if (group.size() > 1) builder.closeArray();
    }
    builder.closeObject();
  }

  const XmlOptions& options_;
  CsvValues values_;
};

}  // namespace

// A value that does not fit ends the record, and an attribute or the root's own text spoils all of it.
Value readXml(std::string_view text, const Type& type, const XmlOptions& options) {
  const std::optional<XmlNode> root = parseXml(text);
  if (!root && type.is(kVariant))
    fail("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION"_class, "'{:.200}' is not XML", text);
  if (!root) return options.text.malformed({}, type, text);
  const XmlReader reader(options);
  if (type.is(kVariant)) return reader.read({.element = &*root}, type);
  Value::Items fields(type.fields.size());
  if (options.text.singleVariantColumn()) {
    for (size_t i = 0; i < fields.size(); ++i) {
      if (type.fields[i].type.is(kVariant)) fields[i] = reader.read({.element = &*root}, type.fields[i].type);
    }
    return valueOf(std::move(fields));
  }
  for (const XmlMember& member : membersOf(*root, options)) {
    try {
      reader.fillStruct(fields, {member}, type);
    } catch (const XmlMisfit&) {
      return options.text.malformed(member.element != nullptr ? valueOf(std::move(fields)) : Value{}, type,
                                    text);
    }
  }
  return valueOf(std::move(fields));
}

}  // namespace sandur::dialect
