#pragma once

#include <string_view>
#include <vector>

#include "sandur/error.h"

namespace sandur::connect {

// The Java class that Spark would throw, and those of its superclasses by which a client chooses its own.
std::vector<std::string_view> javaClassesOf(const Error& error);

}  // namespace sandur::connect
