#pragma once

#include <string>
#include <string_view>

namespace sandur::dialect {

// A pattern that means to ICU what `pattern` means to Java 17. Throws kUnsupported where there is none.
std::string translateJavaRegex(std::string_view pattern);

}  // namespace sandur::dialect
