#include "dialect/functions/values/xml_writer.h"

#include <libxml/tree.h>

#include "base/base64.h"
#include "base/error.h"
#include "dialect/functions/types.h"
#include "dialect/functions/values/value_format.h"
#include "dialect/functions/values/variant.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

// Turns values into a tree.
struct XmlTree {
  const XmlOptions& options;

  std::string textOf(const Value& value, const Type& type) const {
    if (isDatetime(type)) return options.text.writeDatetime(value.asInt(), type);
    if (type.is(kBinary) || type.is(kFixed)) return options.text.writeBinary(value.asString());
    return valueToText(value, type, options.text.zone(), TextStyle::kCast);
  }

  // An attribute, text or an element, as the name says.
  void addText(XmlNode& parent, const std::string& name, std::string text) const {
    if (options.namesAttribute(name)) {
      parent.attributes.emplace_back(name.substr(options.attributePrefix.size()), std::move(text));
    } else if (name == options.valueTag) {
      parent.children.push_back({.text = std::move(text)});
    } else {
      parent.children.emplace_back(XmlNode{.name = name}).children.push_back({.text = std::move(text)});
    }
  }

  // An array repeats its name.
  void addMember(XmlNode& parent, const std::string& name, const Value& value, const Type& type) const {
    if (value.isNull() || !type.is(kList) || options.namesAttribute(name))
      return addOne(parent, name, value, type);
    for (const Value& item : value.items()) addOne(parent, name, item, type.element());
  }

  void addOne(XmlNode& parent, const std::string& name, const Value& value, const Type& type) const {
    if (value.isNull()) {
      if (options.nullValue) addText(parent, name, *options.nullValue);
    } else if (type.is(kVariant)) {
      addVariant(parent, name, Variant(value));
    } else if (options.namesAttribute(name)) {
      // Spark writes these as it holds them.
      const bool isCount = isDatetime(type) || isAnsiInterval(type);
      addText(parent, name, isCount ? std::to_string(value.asInt()) : textOf(value, type));
    } else if (!type.isNested()) {
      addText(parent, name, textOf(value, type));
    } else {
      fill(name == options.valueTag ? parent : parent.children.emplace_back(XmlNode{.name = name}), value,
           type);
    }
  }

  void fill(XmlNode& element, const Value& value, const Type& type) const {
    const Value::Items& items = value.items();
    for (size_t i = 0; i < items.size(); ++i) {
      const std::string name = type.is(kList)     ? itemName()
                               : type.is(kStruct) ? type.fields[i].name
                                                  : textOf(items[i++], type.key());
      addMember(element, name, items[i], itemType(type, i));
    }
  }

  void addVariant(XmlNode& parent, const std::string& name, const Variant& variant) const {
    if (variant.kind() == kStruct) {
      XmlNode& element = parent.children.emplace_back(XmlNode{.name = name});
      variant.forEach(
          [&](std::string_view key, const Variant& part) { addVariant(element, std::string(key), part); });
    } else if (variant.kind() == kList) {
      variant.forEach([&](std::string_view /*key*/, const Variant& part) {
        addVariant(parent, part.kind() == kList ? itemName() : name, part);
      });
    } else if (const auto [value, type] = variant.scalar(); !value.isNull()) {
      addText(parent, name, type.is(kBinary) ? encodeBase64(value.asString()) : textOf(value, type));
    } else if (options.nullValue) {
      addText(parent, name, *options.nullValue);
    } else {
      parent.children.push_back({.name = name});
    }
  }

  std::string itemName() const { return std::string(options.text.find("arrayelementname").value_or("item")); }
};

struct XmlPrinter {
  std::string_view indent;
  bool checksNames;
  std::string out;

  void printName(const std::string& name) {
    if (checksNames && xmlValidateName(reinterpret_cast<const xmlChar*>(name.c_str()), 0) != 0)
      fail(ErrorCode::kBadValue, "'{}' cannot be a name in XML; rename it, or set validateName to false",
           name);
    out += name;
  }

  void printText(std::string_view text, bool inAttribute) {
    // Spark's writer escapes '>' only where "]]>" could arise, and in long text after any other escape.
    constexpr size_t kLongText = 12;
    bool escapesBracket = true;
    for (const char c : text) {
      const size_t before = out.size();
      const bool isSpace = c == '\t' || c == '\n' || c == '\r';
      if (static_cast<uint8_t>(c) < ' ' && !isSpace)
        fail(ErrorCode::kBadValue, "XML cannot hold the character U+{:04X}", int{c});
      if (c == '\r' || (isSpace && inAttribute)) {
        out += fmt::format("&#x{:x};", int{c});
      } else if (c == '<' || c == '&' || (inAttribute ? c == '"' : c == '>' && escapesBracket)) {
        out += c == '<' ? "&lt;" : c == '&' ? "&amp;" : c == '"' ? "&quot;" : "&gt;";
      } else {
        out += c;
      }
      escapesBracket = c == ']' || (text.size() >= kLongText && out.size() > before + 1);
    }
  }

  void breakLine(int depth) {
    if (!indent.empty()) out += '\n';
    for (int i = 0; i < depth; ++i) out += indent;
  }

  void print(const XmlNode& element, int depth) {
    out += '<';
    printName(element.name);
    for (const auto& [name, value] : element.attributes) {
      out += ' ';
      printName(name);
      out += "=\"";
      printText(value, true);
      out += '"';
    }
    out += element.children.empty() ? "/>" : ">";
    bool hasElements = false;
    for (const XmlNode& child : element.children) {
      printText(child.text, false);
      if (child.isText()) continue;
      hasElements = true;
      breakLine(depth + 1);
      print(child, depth + 1);
    }
    if (hasElements) breakLine(depth);
    if (!element.children.empty()) out += "</" + element.name + '>';
  }
};

}  // namespace

std::string writeXml(const Value& value, const Type& type, const XmlOptions& options) {
  const std::string rowTag(trim(options.text.find("rowtag").value_or("ROW")));
  if (rowTag.empty() || options.attributePrefix.empty())
    fail(ErrorCode::kBadValue, "The options rowTag and attributePrefix must not be empty");
  const bool isWrapped = type.fields.size() == 1 && type.fields[0].name == options.text.singleVariantColumn();
  XmlNode document;
  XmlTree{options}.addOne(document, rowTag, isWrapped ? value.items()[0] : value,
                          isWrapped ? type.fields[0].type : type);
  XmlPrinter printer{options.text.find("indent").value_or("    "), options.text.flag("validatename", true)};
  for (const XmlNode& root : document.children) printer.print(root, 0);
  if (printer.indent.empty() && type.is(kStruct)) printer.out += '\n';
  return std::move(printer.out);
}

}  // namespace sandur::dialect
