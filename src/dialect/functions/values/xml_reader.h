#pragma once

#include "dialect/functions/values/xml_elements.h"

namespace sandur::dialect {

// As from_xml(). `type` is a struct or a variant.
Value readXml(std::string_view text, const Type& type, const XmlOptions& options);

// As schema_of_xml().
Type inferXmlType(std::string_view text, const XmlOptions& options);

}  // namespace sandur::dialect
