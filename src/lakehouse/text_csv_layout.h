#pragma once

#include <string>
#include <vector>

#include "lakehouse/text_readers.h"

namespace sandur::lakehouse {

struct CsvLayout {
  std::string delimiter;
  int64_t skip = 0;                 // the lines above the header
  std::vector<std::string> header;  // as many empty cells as there are columns, where the file has no header
  bool spaced = false;              // a space follows each delimiter

  bool operator==(const CsvLayout&) const = default;
};

// With `tidy`, a title above the header is passed over, with a notice.
CsvLayout findCsvLayout(Context& context, const std::string& path, const Properties& options, bool tidy);

// Reads `width` columns of text below the title, and guesses nothing.
ReaderCall csvRows(const std::vector<std::string>& paths, const Properties& options, const CsvLayout& layout,
                   size_t width);

}  // namespace sandur::lakehouse
