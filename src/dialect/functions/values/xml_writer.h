#pragma once

#include "dialect/functions/values/xml_elements.h"

namespace sandur::dialect {

// As to_xml(), of a struct or a variant. Throws kBadValue for a name or a character that XML does not allow.
std::string writeXml(const Value& value, const Type& type, const XmlOptions& options);

}  // namespace sandur::dialect
