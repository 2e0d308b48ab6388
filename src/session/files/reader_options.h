#pragma once

#include <memory>

#include "dialect/functions/values/text_options.h"
#include "session/context.h"

// The options of Spark's readers, with keys in lower case.
namespace sandur::session {

// Throws for an option that is unknown, or that would have an effect in Spark and none here.
void checkReaderOptions(const Properties& options);

// With the session's settings that bear on them.
std::shared_ptr<const dialect::TextOptions> textOptionsOf(Context& context, Properties options);

}  // namespace sandur::session
