#pragma once

#include <cstddef>
#include <functional>

namespace sandur::semantic {

// Is called before each step of a long job, with the number of those that are done and of all.
using OnStep = std::function<void(size_t done, size_t all)>;

}  // namespace sandur::semantic
