// The types that Spark infers for XML.
#include <algorithm>

#include "dialect/functions/types.h"
#include "dialect/functions/values/json_types.h"
#include "dialect/functions/values/number_text.h"
#include "dialect/functions/values/xml_reader.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

struct XmlTypes {
  const XmlOptions& options;

  Type ofText(std::string_view text, bool isAttribute) const {
    if (!options.text.flag("inferschema", true)) return Type::of(kString);
    if (isAttribute && !options.valueOfText(text)) return {};
    if (options.trims) text = trimControls(text);
    if (text.empty()) return {};
    const std::string_view digits = text.substr(text[0] == '+' || text[0] == '-' ? 1 : 0);
    if (!digits.empty() && (isAsciiDigit(digits[0]) || digits[0] == '.') && !isAsciiLetter(digits.back())) {
      if (parseNumber<int64_t>(digits)) return Type::of(kLong);
      if (auto exact = options.text.flag("prefersdecimal", false) ? writtenDecimalType(digits) : std::nullopt)
        return std::move(*exact);
      if (parseReal(digits, false)) return Type::of(kDouble);
    }
    if (equalsIgnoreCase(text, "true") || equalsIgnoreCase(text, "false")) return Type::of(kBoolean);
    if (!options.text.readDatetime(text, Type::of(kDate)).isNull()) return Type::of(kDate);
    return Type::of(options.text.timestampKindOf(text).value_or(kString));
  }

  // The field of this name in any case, which is void if it is new.
  static std::pair<Type*, bool> fieldOf(Type& type, const std::string& name) {
    if (const Field* found = findField(type.fields, name))
      return {&type.fields[found - type.fields.data()].type, false};
    const auto place = std::ranges::lower_bound(type.fields, name, {}, &Field::name);
    return {&type.fields.insert(place, {.name = name})->type, true};
  }

  void widen(Type& type, Type other) const {
    if (other.is(kNull)) return;
    // The rest takes an array before a struct, and a struct before what is not nested.
    if (type.is(kNull) || (other.is(kList) && !type.is(kList)) || (other.is(kStruct) && !type.isNested()))
      std::swap(type, other);
    if (other.is(kNull) || type == other) return;
    if (type.is(kList)) {
      widen(type.fields[0].type, other.is(kList) ? other.element() : other);
    } else if (other.is(kStruct)) {
      for (Field& field : other.fields) widen(*fieldOf(type, field.name).first, std::move(field.type));
    } else if (findField(type.fields, options.valueTag) != nullptr) {
      widen(*fieldOf(type, options.valueTag).first, std::move(other));
    } else if (type.isNumeric() && other.isNumeric()) {
      type = commonNumberType(type, other);
    } else {
      type = Type::of(isDatetime(type) && isDatetime(other) ? kTimestampTz : kString);
    }
  }

  Type ofMembers(const XmlNode& element) const {
    Type type = Type::structOf({});
    for (const XmlMember& member : membersOf(element, options)) {
      Type own = member.element != nullptr ? ofElement(*member.element)
                                           : ofText(member.text, member.name != options.valueTag);
      const auto [known, isNew] = fieldOf(type, member.name);
      if (!isNew && !known->is(kList)) *known = Type::listOf(*known);
      widen(*known, std::move(own));
    }
    return type;
  }

  Type ofElement(const XmlNode& element) const {
    Type type = ofMembers(element);
    if (type.fields.empty()) return {};
    const Field& first = type.fields[0];
    const bool isPlain = type.fields.size() == 1 && first.name == options.valueTag && !first.type.isNested();
    return isPlain ? first.type : type;
  }
};

}  // namespace

Type inferXmlType(std::string_view text, const XmlOptions& options) {
  const std::optional<XmlNode> root = parseXml(text);
  if (root) return settledType(XmlTypes{options}.ofMembers(*root), false).value_or(Type::structOf({}));
  const std::string_view name = options.text.find("columnnameofcorruptrecord").value_or("_corrupt_record");
  Type type = Type::structOf({{.name = std::string(name), .type = Type::of(kString)}});
  options.text.malformed({}, type, text);
  return type;
}

}  // namespace sandur::dialect
