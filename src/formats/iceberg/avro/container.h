#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/strings.h"
#include "formats/iceberg/avro/codec.h"
#include "formats/iceberg/avro/decoder.h"
#include "formats/iceberg/avro/encoder.h"

// As much of Avro as manifests need, written by hand because decoding them is the hot path of planning. Start
// here, at "Object Container Files" of Avro's specification; decoder.h and encoder.h are its "Binary
// Encoding".
//
// Errors say what is wrong with "it"; the caller names the file.
namespace sandur::avro {

inline constexpr size_t kMaxBlockBytes = size_t{128} << 20;     // as stored, and inflated
inline constexpr size_t kMaxInflatedBytes = size_t{512} << 20;  // of all the blocks of a file
inline constexpr int64_t kMaxRecords = 2'000'000;
inline constexpr size_t kMaxHeaderKeys = 10'000;

// Reads bytes that outlive it. Throws kCorrupt, kLimit, or kUnsupported for a codec.
class FileReader {
 public:
  explicit FileReader(std::string_view bytes);

  const Schema& schema() const { return *schema_; }
  // The value of a key in the header; empty when there is none.
  std::string_view header(std::string_view key) const;

  // A decoder at the start of the next record, which the caller must consume; null after the last.
  Decoder* next();
  // The inflated size of the block that was read last.
  size_t blockSize() const { return blockSize_; }

 private:
  void readBlock();

  Decoder file_;
  std::map<std::string_view, std::string_view> header_;
  std::shared_ptr<const Schema> schema_;
  Codec codec_ = Codec::kNull;
  std::string_view marker_;
  std::string buffer_;
  Decoder block_;
  size_t blockSize_ = 0;
  int64_t leftInBlock_ = 0;
  int64_t records_ = 0;
  size_t inflated_ = 0;
};

class FileWriter {
 public:
  FileWriter(std::string_view schemaJson, Codec codec, Properties header);

  // An encoder for exactly one more record.
  Encoder& next();
  std::string finish() &&;

 private:
  void writeBlock();

  Codec codec_;
  std::string marker_;
  Encoder file_;
  Encoder block_;
  int64_t recordsInBlock_ = 0;
};

}  // namespace sandur::avro
