#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "dialect/functions/values/text_options.h"

// What the XML functions share: their options, and a record as a tree.
namespace sandur::dialect {

struct XmlOptions {
  // As TextOptions takes them. Throws kInvalidArgument.
  XmlOptions(std::string_view packed, const TimeZone& sessionZone);

  // Text without the spaces around it, if the options say so. Empty where it stands for NULL.
  std::optional<std::string_view> valueOfText(std::string_view written) const;
  bool namesAttribute(std::string_view field) const {
    return field.starts_with(attributePrefix) && field != valueTag;
  }

  TextOptions text;
  std::string attributePrefix;
  std::string valueTag;
  std::optional<std::string> nullValue;
  bool trims;
};

// An element, or without a name a run of text.
struct XmlNode {
  std::string name;
  std::string text;
  std::vector<std::pair<std::string, std::string>> attributes;
  std::vector<XmlNode> children;

  bool isText() const { return name.empty(); }
  bool isBlank() const { return isText() && text.find_first_not_of(" \t\r\n") == std::string::npos; }
};

// The first element of the text, whatever follows it. Empty if that is malformed. Names keep their prefixes,
// and no entity is expanded but XML's own.
std::optional<XmlNode> parseXml(std::string_view text);

// An element's content as Spark names it: its attributes, its elements and its runs of text that are not
// blank.
struct XmlMember {
  std::string name;
  const XmlNode* element = nullptr;
  std::string_view text;  // if it is no element
};
std::vector<XmlMember> membersOf(const XmlNode& element, const XmlOptions& options,
                                 bool withAttributes = true);

}  // namespace sandur::dialect
