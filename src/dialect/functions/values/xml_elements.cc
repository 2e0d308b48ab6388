#include "dialect/functions/values/xml_elements.h"

#include <libxml/parser.h>

#include <memory>
#include <span>

#include "base/error.h"
#include "dialect/functions/values/number_text.h"

namespace sandur::dialect {
namespace {

std::string writtenXmlName(const xmlChar* prefix, const xmlChar* name) {
  const std::string own = reinterpret_cast<const char*>(name);
  return prefix == nullptr ? own : reinterpret_cast<const char*>(prefix) + (":" + own);
}

// libxml2 leaves an ampersand in an attribute as a reference.
std::string attributeValueOf(const xmlChar* first, const xmlChar* end) {
  std::string value(first, end);
  constexpr std::string_view kAmpersand = "&#38;";
  for (size_t at = 0; (at = value.find(kAmpersand, at)) != std::string::npos; ++at)
    value.erase(at + 1, kAmpersand.size() - 1);
  return value;
}

struct XmlTreeBuilder {
  std::vector<XmlNode> open;
  std::optional<XmlNode> root;

  static XmlTreeBuilder& of(void* self) { return *static_cast<XmlTreeBuilder*>(self); }

  static void start(void* self, const xmlChar* name, const xmlChar* prefix, const xmlChar* /*space*/,
                    int spaceCount, const xmlChar** spaces, int attributeCount, int defaultedCount,
                    const xmlChar** attributes) {
    XmlNode& element = of(self).open.emplace_back(XmlNode{.name = writtenXmlName(prefix, name)});
    for (int i = 0; i < spaceCount; ++i, spaces += 2) {
      element.attributes.emplace_back(
          spaces[0] == nullptr ? "xmlns" : "xmlns:" + writtenXmlName(nullptr, spaces[0]),
          spaces[1] == nullptr ? "" : writtenXmlName(nullptr, spaces[1]));
    }
    for (int i = 0; i < attributeCount - defaultedCount; ++i, attributes += 5) {
      element.attributes.emplace_back(writtenXmlName(attributes[1], attributes[0]),
                                      attributeValueOf(attributes[3], attributes[4]));
    }
  }

  static void end(void* self, const xmlChar* /*name*/, const xmlChar* /*prefix*/, const xmlChar* /*space*/) {
    auto& [open, root] = of(self);
    XmlNode element = std::move(open.back());
    open.pop_back();
    open.empty() ? void(root = std::move(element)) : open.back().children.push_back(std::move(element));
  }

  static void characters(void* self, const xmlChar* text, int size) {
    if (of(self).open.empty()) return;
    std::vector<XmlNode>& children = of(self).open.back().children;
    if (children.empty() || !children.back().isText()) children.emplace_back();
    children.back().text.append(text, text + size);
  }
};

}  // namespace

XmlOptions::XmlOptions(std::string_view packed, const TimeZone& sessionZone)
    : text(packed, sessionZone),
      attributePrefix(text.find("attributeprefix").value_or("_")),
      valueTag(text.find("valuetag").value_or("_VALUE")),
      nullValue(text.find("nullvalue")),
      trims(text.flag("ignoresurroundingspaces", true)) {
  if (valueTag.empty() || valueTag == attributePrefix)
    fail(ErrorCode::kInvalidArgument,
         "The option valueTag must not be empty, nor the same as attributePrefix");
}

std::optional<std::string_view> XmlOptions::valueOfText(std::string_view written) const {
  if (trims) written = trimControls(written);
  return written == nullValue ? std::nullopt : std::optional(written);
}

std::optional<XmlNode> parseXml(std::string_view text) {
  xmlSAXHandler handler{};
  handler.initialized = XML_SAX2_MAGIC;
  handler.startElementNs = XmlTreeBuilder::start;
  handler.endElementNs = XmlTreeBuilder::end;
  handler.characters = handler.ignorableWhitespace = handler.cdataBlock = XmlTreeBuilder::characters;
  XmlTreeBuilder builder;
  const std::unique_ptr<xmlParserCtxt, void (*)(xmlParserCtxt*)> parser(
      xmlNewSAXParserCtxt(&handler, &builder), xmlFreeParserCtxt);
  if (!parser) throw std::bad_alloc();
  // The calls end at the first fault, so the root is closed only if all of it is well formed.
  constexpr int kOptions =
      XML_PARSE_NO_XXE | XML_PARSE_NONET | XML_PARSE_IGNORE_ENC | XML_PARSE_NOERROR | XML_PARSE_NOWARNING;
  xmlFreeDoc(xmlCtxtReadMemory(parser.get(), text.data(), static_cast<int>(text.size()), nullptr, "UTF-8",
                               kOptions));
  return std::move(builder.root);
}

std::vector<XmlMember> membersOf(const XmlNode& element, const XmlOptions& options, bool withAttributes) {
  const bool dropsPrefixes = options.text.flag("ignorenamespace", false);
  const auto shown = [&](const std::string& name) {
    return name.substr(dropsPrefixes ? name.rfind(':') + 1 : 0);
  };
  std::vector<XmlMember> members;
  if (withAttributes && !options.text.flag("excludeattribute", false)) {
    for (const auto& [name, value] : element.attributes)
      members.push_back({.name = options.attributePrefix + shown(name), .text = value});
  }
  for (const XmlNode& child : element.children) {
    if (!child.isText()) {
      members.push_back({.name = shown(child.name), .element = &child});
    } else if (!child.isBlank()) {
      members.push_back({.name = options.valueTag, .text = child.text});
    }
  }
  return members;
}

}  // namespace sandur::dialect
