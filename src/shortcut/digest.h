#pragma once

#include <string>
#include <string_view>

namespace sandur::shortcut {

// 16 hexadecimal digits that stand for the bytes, the same in every release: logs and file names hold them.
std::string digestOf(std::string_view bytes);

}  // namespace sandur::shortcut
