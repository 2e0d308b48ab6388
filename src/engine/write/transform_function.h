#pragma once

namespace duckdb {
class ExtensionLoader;
}

namespace sandur::engine {

// The function behind applyTransform.
void registerTransformFunction(duckdb::ExtensionLoader& loader);

}  // namespace sandur::engine
