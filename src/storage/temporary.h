#pragma once

#include <string>
#include <string_view>

namespace sandur::storage {

// A new name beside `location`. Its leading dot hides it from Hadoop, Iceberg and Delta.
std::string temporaryBeside(const std::string& location);

bool isTemporaryName(std::string_view name);

}  // namespace sandur::storage
