#pragma once

#include <string_view>

namespace sandur::report {

// The page, before and after the JSON that describes its report. tools/bundle_page.py makes them from web/.
extern const std::string_view kPageStart;
extern const std::string_view kPageEnd;

}  // namespace sandur::report
