#include "dialect/functions/kernel.h"

#include <algorithm>

#include "dialect/functions/definition.h"

namespace sandur::dialect {
namespace {

class LiteralRow final : public Row {
 public:
  LiteralRow(std::shared_ptr<const KernelCall> call, const std::vector<ExprPtr>& literals)
      : Row(std::move(call)), literals_(literals) {}

  bool isNull(size_t index) const override { return literals_[index]->value.isNull(); }
  int64_t integer(size_t index) const override { return literals_[index]->value.asInt(); }
  double real(size_t index) const override { return literals_[index]->value.asDouble(); }
  Int128 unscaled(size_t index) const override { return literals_[index]->value.asDecimal(); }
  std::string_view text(size_t index) const override { return literals_[index]->value.asString(); }
  Value value(size_t index) const override { return literals_[index]->value; }
  std::string_view partText(size_t index, size_t part) const override {
    const Value& bytes = literals_[index]->value.items()[part];
    return bytes.isNull() ? std::string_view() : bytes.asString();
  }

 private:
  const std::vector<ExprPtr>& literals_;
};

// Empty on an error, which must wait until a row reaches the call.
std::optional<Value> foldKernel(const std::shared_ptr<const KernelCall>& call,
                                const std::vector<ExprPtr>& literals) {
  try {
    return LiteralRow(call, literals).run();
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

Row::Row(std::shared_ptr<const KernelCall> call)
    : call_(std::move(call)), zone_(call_->timeZone), prepared_(size()) {}

Value Row::run() {
  for (size_t i = 0; i < size() && !call_->takesNulls; ++i) {
    if (isNull(i)) return {};
  }
  return call_->kernel(*this);
}

ExprPtr kernelCall(const FunctionContext& context, std::string_view name, std::vector<ExprPtr> args,
                   Type result, size_t overload) {
  const Definition& definition = *definitionsOf(name).at(overload).definition;
  auto call = std::make_shared<KernelCall>(KernelCall{.name = std::string(name),
                                                      .kernel = definition.kernel,
                                                      .takesNulls = definition.nulls == kTakesNulls,
                                                      .result = result,
                                                      .timeZone = context.timeZone,
                                                      .modes = context.modes});
  for (const ExprPtr& arg : args) call->arguments.push_back(arg->type);
  if (std::ranges::all_of(args, isLiteral)) {
    if (auto value = foldKernel(call, args)) return computedLiteral(std::move(*value), std::move(result));
  }
  return std::make_shared<const Expr>(Expr{.kind = Expr::Kind::kKernel,
                                           .type = std::move(result),
                                           .args = std::move(args),
                                           .kernel = std::move(call)});
}

ExprPtr computedLiteral(Value value, Type type) {
  return std::make_shared<const Expr>(Expr{.type = std::move(type), .value = std::move(value), .index = 1});
}

bool isWrittenLiteral(const Expr& expr) { return expr.kind == Expr::Kind::kLiteral && expr.index == 0; }

}  // namespace sandur::dialect
