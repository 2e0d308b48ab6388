// One element of XML to and from a struct or a variant.
#include "dialect/functions/families/records.h"
#include "dialect/functions/values/schema_text.h"
#include "dialect/functions/values/xml_reader.h"
#include "dialect/functions/values/xml_writer.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

constexpr std::string_view kXmlOptions =
    "attributePrefix valueTag nullValue ignoreSurroundingSpaces ignoreNamespace excludeAttribute "
    "wildcardColName "
    "preferDate prefersDecimal inferSchema rowTag indent validateName arrayElementName singleVariantColumn";

const XmlOptions& xmlOptionsOf(Row& row) { return row.prepared<XmlOptions>(1, row.zone()); }

// Unless preferDate is false, a date must fit its pattern even if none is given.
ExprPtr readingKernel(FunctionCall& call, size_t index, const Type& result) {
  Properties options = optionsArgument(call, index, kXmlOptions);
  if (booleanProperty(options, "preferdate", true)) options.emplace("dateformat", "yyyy-MM-dd");
  return kernelWithOptions(call, options, result);
}

ExprPtr resolveFromXml(FunctionCall& call) {
  const Type type = schemaArgument(call, 1);
  if (!type.is(kStruct) && !type.is(kVariant))
    call.mismatch("DATATYPE_MISMATCH.INVALID_XML_SCHEMA"_class, "the schema must be a struct or a variant");
  forEachField(type.fields, [&](const Field& field) {
    const Type& part = field.type;
    if (part.is(kMap) && !part.key().is(kString))
      call.mismatch("DATATYPE_MISMATCH.INVALID_XML_MAP_KEY_TYPE"_class, "the keys of a map must be strings");
    if (isAnsiInterval(part) || (part.isNested() && !part.is(kStruct) && part.fields.back().type.is(kList)))
      call.unsupported("into " + sqlTypeName(part));
  });
  return readingKernel(call, 2, type);
}

ExprPtr resolveToXml(FunctionCall& call) {
  forEachField(call.type(0).fields, [&](const Field& field) {
    if (isInterval(field.type) || field.type.is(kTime) || field.type.isSpatial())
      call.unsupported("of " + sqlTypeName(field.type));
  });
  return kernelWithOptions(call, optionsArgument(call, 1, kXmlOptions), call.result);
}

ExprPtr resolveSchemaOfXml(FunctionCall& call) {
  requireSampleText(call);
  return readingKernel(call, 1, call.result);
}

constexpr Definition kXml[] = {
    {"from_xml", "=string, any, any?", resolveFromXml,
     [](Row& r) { return readXml(r.text(0), r.resultType(), xmlOptionsOf(r)); }},
    {"to_xml", "=struct|variant, any? -> string", resolveToXml,
     [](Row& r) { return valueOf(writeXml(r.value(0), r.type(0), xmlOptionsOf(r))); }},
    {"schema_of_xml", "=string, any? -> string", resolveSchemaOfXml,
     [](Row& r) { return valueOf(schemaText(inferXmlType(r.text(0), xmlOptionsOf(r)))); }},
};

}  // namespace

Family xmlFamily() { return kXml; }

}  // namespace sandur::dialect
