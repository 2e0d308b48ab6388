#pragma once

#include <roaring/roaring64map.hh>

namespace sandur {

// A set of row positions in one data file, counted from 0.
using Bitmap = roaring::Roaring64Map;

}  // namespace sandur
