#include "dialect/functions/kernel.h"

#include <algorithm>

#include "base/strings.h"
#include "dialect/functions/definition.h"

namespace sandur::dialect {
namespace {

// Names are in hexadecimal, so that the text holds nothing of a user's.
void encodeType(std::string& out, const Type& type) {
  fmt::format_to(std::back_inserter(out), " {} {} {} {} {} {} {}", static_cast<int>(type.kind),
                 type.precision, type.scale, type.length, static_cast<int>(type.startUnit),
                 static_cast<int>(type.endUnit), type.fields.size());
  for (const Field& field : type.fields) {
    fmt::format_to(std::back_inserter(out), " {} {:d}", formatHex(field.name), field.required);
    encodeType(out, field.type);
  }
}

struct SignatureReader {
  std::vector<std::string> words;
  size_t next = 0;

  int number() { return parseNumber<int>(words.at(next++)).value(); }
  std::string name() { return parseHex(words.at(next++)).value(); }
  Type type() {
    Type result{
        static_cast<TypeKind>(number()),    number(), number(), number(), static_cast<IntervalUnit>(number()),
        static_cast<IntervalUnit>(number())};
    for (int count = number(); count > 0; --count) {
      result.fields.push_back({.name = name()});
      result.fields.back().required = number() != 0;
      result.fields.back().type = type();
    }
    return result;
  }
};

class LiteralRow final : public Row {
 public:
  LiteralRow(KernelSignature signature, const std::vector<ExprPtr>& literals)
      : Row(std::move(signature)), literals_(literals) {}

  bool isNull(size_t index) const override { return literals_[index]->value.isNull(); }
  int64_t integer(size_t index) const override { return literals_[index]->value.asInt(); }
  double real(size_t index) const override { return literals_[index]->value.asDouble(); }
  Int128 unscaled(size_t index) const override { return literals_[index]->value.asDecimal(); }
  std::string_view text(size_t index) const override { return literals_[index]->value.asString(); }
  Value value(size_t index) const override { return literals_[index]->value; }

 private:
  const std::vector<ExprPtr>& literals_;
};

// Empty on an error, which must wait until a row reaches the call.
std::optional<Value> foldKernel(const KernelSignature& signature, const std::vector<ExprPtr>& literals) {
  try {
    return LiteralRow(signature, literals).run();
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::string KernelSignature::encode() const {
  std::string text = fmt::format("{} {} {} {:d}", name, overload, formatHex(timeZone), lastKeyWins);
  encodeType(text, result);
  for (const Type& type : arguments) encodeType(text, type);
  return text;
}

KernelSignature KernelSignature::decode(std::string_view text) {
  SignatureReader reader{split(text, ' '), 1};
  KernelSignature signature{reader.words.at(0), static_cast<size_t>(reader.number()), reader.name()};
  signature.lastKeyWins = reader.number() != 0;
  signature.result = reader.type();
  while (reader.next < reader.words.size()) signature.arguments.push_back(reader.type());
  return signature;
}

Row::Row(KernelSignature signature)
    : signature_(std::move(signature)), zone_(signature_.timeZone), prepared_(size()) {
  const Definition& definition = *definitionsOf(signature_.name).at(signature_.overload).definition;
  kernel_ = definition.kernel;
  takesNulls_ = definition.nulls == kTakesNulls;
}

Value Row::run() {
  for (size_t i = 0; i < size() && !takesNulls_; ++i) {
    if (isNull(i)) return {};
  }
  return kernel_(*this);
}

ExprPtr kernelCall(const FunctionContext& context, std::string_view name, std::vector<ExprPtr> args,
                   Type result, size_t overload) {
  if (holdsKind(result, TypeKind::kVariant))
    fail(ErrorCode::kUnsupported, "{} of a variant is not supported", name);
  KernelSignature signature{std::string(name), overload, context.timeZone, {}, result, context.lastKeyWins};
  for (const ExprPtr& arg : args) signature.arguments.push_back(arg->type);
  if (std::ranges::all_of(args, isLiteral)) {
    if (auto value = foldKernel(signature, args))
      return computedLiteral(std::move(*value), std::move(result));
  }
  std::string code = fmt::format("sandur_call('{}'", signature.encode());
  for (size_t i = 1; i <= args.size(); ++i) {
    // DuckDB's cast gives the text "null" for a variant that is NULL.
    const bool variant = args[i - 1]->type.is(TypeKind::kVariant);
    code += variant ? fmt::format(", CASE WHEN ${0} IS NOT NULL THEN CAST(${0} AS JSON) END", i)
                    : fmt::format(", ${}", i);
  }
  return native(code + ")", std::move(args), std::move(result));
}

ExprPtr computedLiteral(Value value, Type type) {
  return std::make_shared<const Expr>(Expr{.type = std::move(type), .value = std::move(value), .index = 1});
}

bool isWrittenLiteral(const Expr& expr) { return expr.kind == Expr::Kind::kLiteral && expr.index == 0; }

}  // namespace sandur::dialect
