#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dialect/batch_function.h"
#include "dialect/functions/context.h"
#include "dialect/functions/values/time_zone.h"

// A kernel computes one row of a function that no composition of operations gives exactly. engine/native runs
// it over vectors, and analysis runs it over literals.
namespace sandur::dialect {

class Row;
using Kernel = Value (*)(Row&);

// A kernel, with all that it needs besides the values of its arguments.
struct KernelCall {
  std::string name;  // of the function, for EXPLAIN
  Kernel kernel = nullptr;
  bool takesNulls = false;
  std::vector<Type> arguments;
  Type result;
  std::string timeZone;
  sql::Modes modes;
  std::optional<BatchCall> batch;  // in place of all but the name

  bool operator==(const KernelCall& other) const = default;
};

inline std::shared_ptr<const KernelCall> batchKernel(BatchCall call) {
  return std::make_shared<const KernelCall>(KernelCall{.name = "python", .batch = std::move(call)});
}

// The arguments of one row. One thread uses one Row for many rows in turn.
class Row {
 public:
  explicit Row(std::shared_ptr<const KernelCall> call);
  virtual ~Row() = default;

  // The kernel's result; NULL if an argument is, unless its definition takes NULLs.
  Value run();

  std::string_view name() const { return call_->name; }
  size_t size() const { return call_->arguments.size(); }
  const Type& type(size_t index) const { return call_->arguments[index]; }
  const Type& resultType() const { return call_->result; }
  const TimeZone& zone() const { return zone_; }
  const sql::Modes& modes() const { return call_->modes; }

  virtual bool isNull(size_t index) const = 0;
  // Each takes the types that Value holds in that form.
  virtual int64_t integer(size_t index) const = 0;
  virtual double real(size_t index) const = 0;
  virtual Int128 unscaled(size_t index) const = 0;
  virtual std::string_view text(size_t index) const = 0;
  virtual Value value(size_t index) const = 0;
  // The bytes of one field of the argument's layoutOf(); empty if that is NULL.
  virtual std::string_view partText(size_t index, size_t part) const = 0;

  Value::Items items(size_t index) const { return std::get<Value::Items>(value(index).data); }
  bool flag(size_t index) const { return value(index).asBool(); }
  int64_t integerOr(size_t index, int64_t absent) const { return index < size() ? integer(index) : absent; }
  std::string_view textOr(size_t index, std::string_view absent) const {
    return index < size() ? text(index) : absent;
  }

  // A T made from the text of an argument, and kept for as long as that text stays the same.
  template <typename T, typename... Options>
  T& prepared(size_t index, const Options&... options) {
    Prepared& slot = prepared_[index];
    if (!slot.object || slot.source != text(index)) {
      slot.object = std::make_shared<T>(text(index), options...);
      slot.source = text(index);
    }
    return *static_cast<T*>(slot.object.get());
  }

 private:
  struct Prepared {
    std::string source;
    std::shared_ptr<void> object;
  };

  std::shared_ptr<const KernelCall> call_;
  TimeZone zone_;
  std::vector<Prepared> prepared_;
};

// Calls the kernel of the definition with this name. Gives a literal if all of `args` are.
ExprPtr kernelCall(const FunctionContext& context, std::string_view name, std::vector<ExprPtr> args,
                   Type result, size_t overload = 0);

// Spark types an integer written in the query by its digits, and a computed one by its type.
ExprPtr computedLiteral(Value value, Type type);
bool isWrittenLiteral(const Expr& expr);

}  // namespace sandur::dialect
