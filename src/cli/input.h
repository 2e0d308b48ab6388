#pragma once

#include <string>

namespace sandur::cli {

// A script or a properties file, as TextDecoder gives it. The path "-" is standard input.
std::string readTextFile(const std::string& path);

}  // namespace sandur::cli
