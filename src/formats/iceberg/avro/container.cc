#include "formats/iceberg/avro/container.h"

#include "base/error.h"
#include "base/ids.h"

namespace sandur::avro {
namespace {

constexpr std::string_view kFileMagic = "Obj\x01";
constexpr size_t kMarkerBytes = 16;
constexpr size_t kTargetBlockBytes = 64'000;

}  // namespace

FileReader::FileReader(std::string_view bytes) : file_(bytes) {
  if (file_.readFixed(kFileMagic.size()) != kFileMagic) fail(ErrorCode::kCorrupt, "it is not an Avro file");
  size_t keys = 0;
  while (int64_t count = file_.readLong()) {
    if (count < 0) file_.readLong();  // the size in bytes
    for (; count != 0; count += count < 0 ? 1 : -1) {
      if (++keys > kMaxHeaderKeys) {
        fail(ErrorCode::kLimit, "its header is past the limit of {} keys", kMaxHeaderKeys);
      }
      const std::string_view key = file_.readBytes();
      header_[key] = file_.readBytes();
    }
  }
  marker_ = file_.readFixed(kMarkerBytes);
  if (const std::string_view codec = header("avro.codec"); !codec.empty()) codec_ = codecNamed(codec);
  schema_ = parseSchema(header("avro.schema"));
}

std::string_view FileReader::header(std::string_view key) const {
  const auto found = header_.find(key);
  return found == header_.end() ? std::string_view() : found->second;
}

Decoder* FileReader::next() {
  while (leftInBlock_ == 0) {
    if (block_.remaining() != 0) fail(ErrorCode::kCorrupt, "a block holds more than its count of records");
    if (file_.remaining() == 0) return nullptr;
    readBlock();
  }
  --leftInBlock_;
  return &block_;
}

void FileReader::readBlock() {
  const int64_t count = file_.readLong();
  const int64_t size = file_.readLong();
  if (count < 0 || size < 0) fail(ErrorCode::kCorrupt, "a block has a negative size");
  if (size > kMaxBlockBytes) {
    fail(ErrorCode::kLimit, "a block is past the limit of {} MiB", kMaxBlockBytes >> 20);
  }
  if (count > kMaxRecords - records_)
    fail(ErrorCode::kLimit, "it is past the limit of {} records", kMaxRecords);
  const std::string_view stored = file_.readFixed(size);
  if (file_.readFixed(kMarkerBytes) != marker_)
    fail(ErrorCode::kCorrupt, "a block does not end in its marker");
  const std::string_view block = decompress(codec_, stored, kMaxBlockBytes, buffer_);
  inflated_ += block.size();
  if (inflated_ > kMaxInflatedBytes) {
    fail(ErrorCode::kLimit, "it inflates past the limit of {} MiB", kMaxInflatedBytes >> 20);
  }
  block_ = Decoder(block);
  blockSize_ = block.size();
  leftInBlock_ = count;
  records_ += count;
}

FileWriter::FileWriter(std::string_view schemaJson, Codec codec, Properties header)
    : codec_(codec), marker_(randomUuidBytes()) {
  header["avro.schema"] = schemaJson;
  header["avro.codec"] = codecName(codec);
  file_.writeFixed(kFileMagic);
  file_.writeLong(std::ssize(header));
  for (const auto& [key, value] : header) {
    file_.writeBytes(key);
    file_.writeBytes(value);
  }
  file_.writeLong(0);
  file_.writeFixed(marker_);
}

Encoder& FileWriter::next() {
  if (block_.bytes().size() >= kTargetBlockBytes) writeBlock();
  ++recordsInBlock_;
  return block_;
}

void FileWriter::writeBlock() {
  file_.writeLong(recordsInBlock_);
  file_.writeBytes(compress(codec_, block_.bytes()));
  file_.writeFixed(marker_);
  block_.bytes().clear();
  recordsInBlock_ = 0;
}

std::string FileWriter::finish() && {
  if (recordsInBlock_ > 0) writeBlock();
  return std::move(file_.bytes());
}

}  // namespace sandur::avro
