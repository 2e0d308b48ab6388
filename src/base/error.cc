#include "base/error.h"

#include "base/error_classes.h"

namespace sandur {

Error::Error(ErrorCode code, const std::string& message, std::string_view errorClass,
             std::optional<SqlPosition> position)
    : std::runtime_error(message), code_(code), position_(position) {
  if (code == ErrorCode::kCancelled) errorClass = "OPERATION_CANCELED"_class.name;
  if (!errorClass.empty()) class_ = std::make_shared<const std::string>(errorClass);
}

std::string_view Error::sqlState() const noexcept { return factsOfErrorClass(errorClass()).sqlState; }

Error Error::reworded(const std::string& message) const {
  Error other(code_, message, errorClass(), position_);
  other.parameters_ = parameters_;
  return other;
}

Error Error::withParameters(Parameters parameters) const {
  Error other = *this;
  if (!parameters.empty()) other.parameters_ = std::make_shared<const Parameters>(std::move(parameters));
  return other;
}

Error Error::at(SqlPosition position) const {
  if (position_ || (position.line == 0 && position.column == 0)) return *this;
  Error placed =
      position.line == 0
          ? *this
          : reworded(fmt::format("{} (line {}, column {})", what(), position.line, position.column));
  placed.position_ = position;
  return placed;
}

Error errorOfClass(ErrorClass errorClass, std::string_view message) {
  return errorOfClass(factsOfErrorClass(errorClass.name).code, errorClass, message);
}

Error errorOfClass(ErrorCode code, ErrorClass errorClass, std::string_view message) {
  return {code, fmt::format("[{}] {}", errorClass.name, message), errorClass.name, std::nullopt};
}

}  // namespace sandur
