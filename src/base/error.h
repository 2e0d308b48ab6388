#pragma once

#include <fmt/format.h>

#include <string_view>
#include <utility>

#include "sandur/error.h"

// src/base is the plumbing that every folder may use, with one of each: errors (here), the clock, ids,
// threads, and text (strings.h, utf8.h, letter_case.h, percent.h, base64.h, json_string.h). It knows nothing
// of tables, SQL or storage. Look here before you write a helper.
//
// Throw through the functions below, and never read anything back out of a message.
namespace sandur {

template <typename... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(code, fmt::format(format, std::forward<Args>(args)...));
}

// One of Spark's kinds of error, which programs catch by name: "DIVIDE_BY_ZERO"_class, or with its subclass
// "UNRESOLVED_COLUMN.WITH_SUGGESTION"_class. error_classes.cc must list it.
struct ErrorClass {
  std::string_view name;
};
constexpr ErrorClass operator""_class(const char* name, size_t size) { return {{name, size}}; }

// With "[ITS_NAME] " before the message, as in Spark. Without a code, it has the one that goes with the
// class.
Error errorOfClass(ErrorClass errorClass, std::string_view message);
Error errorOfClass(ErrorCode code, ErrorClass errorClass, std::string_view message);

template <typename... Args>
[[noreturn]] void fail(ErrorClass errorClass, fmt::format_string<Args...> format, Args&&... args) {
  throw errorOfClass(errorClass, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
[[noreturn]] void fail(ErrorCode code, ErrorClass errorClass, fmt::format_string<Args...> format,
                       Args&&... args) {
  throw errorOfClass(code, errorClass, fmt::format(format, std::forward<Args>(args)...));
}

// For a handler that knows more about `cause`. The code, the class and the position stay.
template <typename... Args>
[[noreturn]] void failReworded(const Error& cause, fmt::format_string<Args...> format, Args&&... args) {
  throw cause.reworded(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace sandur
