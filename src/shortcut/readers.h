#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shortcut/directory.h"
#include "shortcut/to_delta/schema_translation.h"

namespace sandur::shortcut {

// Which readers a reader feature shuts out, and how to do without it.
std::string readersLostTo(std::string_view feature, const SchemaTranslation& translation);

// The same for all that a shortcut uses, its layout and types included. Empty when every reader can read it.
std::vector<std::string> readerLimits(const Options& options, const SchemaTranslation& translation,
                                      const Schema& schema);

// Which of Fabric's readers will see the shortcut, and what keeps the others from it.
std::string readersInFabric(const Directory& directory, const Shortcut& shortcut,
                            const SchemaTranslation& translation);

}  // namespace sandur::shortcut
