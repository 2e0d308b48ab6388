#pragma once

#include <string>
#include <string_view>

// The log names files by URIs, while Sandur's locations are never encoded.
namespace sandur::delta {

// The URI of a path relative to the table, or of an absolute location ("/a b" gives "file:///a%20b").
std::string encodePath(std::string_view location);

// The relative path or the absolute location that a URI names.
std::string decodePath(std::string_view uri);

// The absolute location, in normal form, of a URI that is relative to `folder` unless it is absolute.
std::string resolvePath(std::string_view folder, std::string_view uri);

}  // namespace sandur::delta
