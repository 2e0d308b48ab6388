#pragma once

#include <memory>

#include "dialect/functions/values/text_options.h"
#include "formats/files/services.h"

// The options of Spark's readers, with keys in lower case.
namespace sandur::files {

// Throws for an option that is unknown, or that would have an effect in Spark and none here.
void checkReaderOptions(const Properties& options);

// With the settings that bear on them.
std::shared_ptr<const dialect::TextOptions> textOptionsOf(const ReadSettings& settings, Properties options);

}  // namespace sandur::files
