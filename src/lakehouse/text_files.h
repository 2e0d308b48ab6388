#pragma once

#include <string>
#include <vector>

#include "lakehouse/context.h"

namespace sandur::lakehouse {

// CSV or JSON files, whose columns are matched by name.
struct TextSource {
  engine::TextFiles::Format format = engine::TextFiles::Format::kCsv;
  std::vector<std::string> locations;  // absolute; see findFiles
  Properties options;                  // those of text_options.h, with keys in lower case
  std::vector<Field> knownColumns;     // read as these types where the files have them
  bool jsonAsSpark = false;            // fields in alphabetical order, and dates as strings
};

// Reads the files to check them, so that a file which could be misread fails here, with the option that
// settles it.
dialect::PlanPtr readTextFiles(Context& context, TextSource source);

// csv.`location` and json.`location`.
dialect::PlanPtr readTextFiles(Context& context, engine::TextFiles::Format format,
                               const std::string& location, const Properties& options);

}  // namespace sandur::lakehouse
