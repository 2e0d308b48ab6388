#pragma once

#include <memory>

#include "engine/engine.h"

// The Parquet work that lower layers ask for. Each call runs on a connection of its own.
namespace sandur::engine {

std::shared_ptr<iceberg::DeleteReader> makeDeleteReader(std::shared_ptr<Database> database);
std::shared_ptr<delta::CheckpointIo> makeCheckpointIo(std::shared_ptr<Database> database);
std::shared_ptr<shortcut::DataFiles> makeDataFiles(std::shared_ptr<Database> database);

// The columns in a Parquet file's footer. The id is 0 where there is none.
std::vector<Field> readFooterColumns(Database& database, const std::string& path);

}  // namespace sandur::engine
