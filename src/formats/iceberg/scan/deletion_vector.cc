#include "formats/iceberg/scan/deletion_vector.h"

#include "base/error.h"
#include "table/big_endian.h"
#include "table/json.h"

namespace sandur::iceberg {
namespace {

constexpr std::string_view kPuffinMagic = "PFA1";
constexpr int kRowPositionFieldId = 2147483645;

void writeBlobDescription(JsonWriter& out, const DataFile& vector) {
  out.beginObject().key("type").string("deletion-vector-v1");
  out.key("fields").beginArray().number(kRowPositionFieldId).endArray();
  out.key("snapshot-id").number(-1).key("sequence-number").number(-1);
  out.key("offset").number(*vector.contentOffset).key("length").number(*vector.contentSize);
  out.key("properties").beginObject().key("referenced-data-file").string(*vector.referencedDataFile);
  out.key("cardinality").string(std::to_string(vector.recordCount)).endObject().endObject();
}

std::string puffinFooter(const std::vector<DataFile>& vectors) {
  JsonWriter out;
  out.beginObject().key("blobs").array(vectors,
                                       [&](const DataFile& vector) { writeBlobDescription(out, vector); });
  out.key("properties").beginObject().key("created-by").string("Sandur").endObject().endObject();
  const std::string payload = out.take();
  std::string footer = std::string(kPuffinMagic) + payload;
  appendBigEndian32(footer, __builtin_bswap32(static_cast<uint32_t>(payload.size())));
  footer.append(sizeof(uint32_t), '\0');  // the flags
  return footer.append(kPuffinMagic);
}

}  // namespace

Bitmap readDeletionVector(const Table& table, const DataFile& vector) {
  const std::string location = table.resolvePath(vector.path);
  Bitmap rows = readVectorBlob(*table.store, location, vector.contentOffset.value_or(-1),
                               vector.contentSize.value_or(-1));
  if (rows.cardinality() != vector.recordCount) {
    failVector(location, fmt::format("it has {} rows, and its manifest says {}", rows.cardinality(),
                                     vector.recordCount));
  }
  return rows;
}

std::vector<DataFile> writeDeletionVectors(storage::ObjectStore& store, const std::string& location,
                                           const std::vector<NewVector>& vectors) {
  std::string bytes(kPuffinMagic);
  std::vector<DataFile> written;
  for (const auto& [dataFile, rows] : vectors) {
    const std::string blob = encodeVectorBlob(rows);
    written.push_back({.content = FileContent::kPositionDeletes,
                       .format = FileFormat::kPuffin,
                       .path = location,
                       .specId = dataFile->specId,
                       .partition = dataFile->partition,
                       .recordCount = static_cast<int64_t>(rows.cardinality()),
                       .referencedDataFile = dataFile->path,
                       .contentOffset = std::ssize(bytes),
                       .contentSize = std::ssize(blob)});
    bytes += blob;
  }
  bytes += puffinFooter(written);
  for (DataFile& file : written) file.sizeInBytes = std::ssize(bytes);
  store.put(location, bytes);
  return written;
}

}  // namespace sandur::iceberg
