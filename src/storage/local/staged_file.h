#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "storage/local/posix.h"
#include "storage/object_store.h"

namespace sandur::storage {

// A file that is written under a temporary name, and gets its own once it is on the disk.
class StagedFile final : public ObjectWriter {
 public:
  explicit StagedFile(std::string path);
  ~StagedFile() override;

  void append(std::string_view bytes) override;
  // Replaces what has the name.
  void finish() override;
  PutOutcome finishIfAbsent(std::optional<int64_t> modifiedMillis);

 private:
  void writeOut(std::string_view bytes);
  void flushToDisk(std::optional<int64_t> modifiedMillis);

  std::string path_;
  std::string temporary_;
  Descriptor file_;
  std::string buffer_;
  size_t unstartedBytes_ = 0;  // written, but not yet on their way to the disk
};

}  // namespace sandur::storage
