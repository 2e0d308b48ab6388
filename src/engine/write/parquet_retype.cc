#include "engine/write/parquet_retype.h"

#include <parquet_types.h>
#include <thrift/protocol/TCompactProtocol.h>
#include <zstd.h>

#include <cstring>

#include "base/error.h"

namespace sandur::engine {
namespace {

namespace parquet = duckdb_parquet;
namespace thrift = duckdb_apache::thrift;

constexpr std::string_view kParquetMagic = "PAR1";
constexpr size_t kLengthBytes = sizeof(uint32_t);

std::string_view takeBytes(std::string_view& bytes, size_t count) {
  if (count > bytes.size()) fail(ErrorCode::kInternal, "a Parquet file that was just written ends too early");
  const std::string_view first = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return first;
}

uint32_t leadingLength(std::string_view bytes) {
  uint32_t length = 0;
  std::memcpy(&length, takeBytes(bytes, kLengthBytes).data(), kLengthBytes);
  return length;
}

struct BytesTransport final : thrift::transport::TTransport {
  std::string_view unread;
  std::string written;

  uint32_t read_virt(uint8_t* buffer, uint32_t count) override {
    std::memcpy(buffer, takeBytes(unread, count).data(), count);
    return count;
  }
  void write_virt(const uint8_t* buffer, uint32_t count) override { written.append(buffer, buffer + count); }
};

template <typename Message>
Message takeMessage(std::string_view& bytes) {
  const auto transport = std::make_shared<BytesTransport>();
  transport->unread = bytes;
  thrift::protocol::TCompactProtocol protocol(transport);
  Message message;
  message.read(&protocol);
  bytes = transport->unread;
  return message;
}

std::string encodeMessage(const thrift::TBase& message) {
  const auto transport = std::make_shared<BytesTransport>();
  thrift::protocol::TCompactProtocol protocol(transport);
  message.write(&protocol);
  return std::move(transport->written);
}

size_t zstdChecked(size_t result) {
  if (ZSTD_isError(result) != 0) fail(ErrorCode::kInternal, "zstd failed: {}", ZSTD_getErrorName(result));
  return result;
}

// A column of the file, in the order of its chunks.
struct LeafColumn {
  bool isFixed = false;
  bool isRepeated = false;
};

void retypeSchema(parquet::FileMetaData& footer, const Schema& schema, size_t& next, bool repeated,
                  std::vector<LeafColumn>& leaves) {
  parquet::SchemaElement& element = footer.schema[next++];
  repeated |= element.repetition_type == parquet::FieldRepetitionType::REPEATED;
  for (int i = 0; i < element.num_children; ++i) retypeSchema(footer, schema, next, repeated, leaves);
  if (element.num_children > 0) return;
  const Field* field = element.__isset.field_id ? schema.find(element.field_id) : nullptr;
  leaves.push_back({field != nullptr && field->type.is(TypeKind::kFixed), repeated});
  if (leaves.back().isFixed) {
    element.type = parquet::Type::FIXED_LEN_BYTE_ARRAY;
    element.__set_type_length(field->type.length);
  } else if (field != nullptr && field->type.is(TypeKind::kTimestampTzNs)) {
    element.logicalType.TIMESTAMP.isAdjustedToUTC = true;
  }
}

// A plain value of fixed size has no length before it. `levelRuns` stand before the values.
std::string withoutLengths(std::string_view page, int levelRuns) {
  std::string result;
  for (int i = 0; i < levelRuns; ++i) result += takeBytes(page, kLengthBytes + leadingLength(page));
  while (!page.empty()) result += takeBytes(page, kLengthBytes + leadingLength(page)).substr(kLengthBytes);
  return result;
}

// Returns the chunk's pages as those of a fixed column. Its offsets still count from where it stood.
std::string fixChunk(std::string_view pages, parquet::ColumnMetaData& chunk, const LeafColumn& column) {
  std::string result;
  chunk.type = parquet::Type::FIXED_LEN_BYTE_ARRAY;
  chunk.total_uncompressed_size = 0;
  while (!pages.empty()) {
    auto header = takeMessage<parquet::PageHeader>(pages);
    std::string body(takeBytes(pages, header.compressed_page_size));
    const bool dictionary = header.type == parquet::PageType::DICTIONARY_PAGE;
    if (dictionary || header.data_page_header.encoding == parquet::Encoding::PLAIN) {
      std::string plain(header.uncompressed_page_size, '\0');
      zstdChecked(ZSTD_decompress(plain.data(), plain.size(), body.data(), body.size()));
      plain = withoutLengths(plain, dictionary ? 0 : column.isRepeated ? 2 : 1);
      body.resize(ZSTD_compressBound(plain.size()));
      body.resize(zstdChecked(
          ZSTD_compress(body.data(), body.size(), plain.data(), plain.size(), ZSTD_CLEVEL_DEFAULT)));
      header.uncompressed_page_size = static_cast<int32_t>(plain.size());
      header.compressed_page_size = static_cast<int32_t>(body.size());
    }
    const std::string encoded = encodeMessage(header);
    result += encoded + body;
    chunk.total_uncompressed_size += static_cast<int64_t>(encoded.size()) + header.uncompressed_page_size;
    if (dictionary)
      chunk.data_page_offset = chunk.dictionary_page_offset + static_cast<int64_t>(result.size());
  }
  chunk.total_compressed_size = static_cast<int64_t>(result.size());
  chunk.statistics = {};  // DuckDB cuts long bounds, which a fixed value cannot be
  return result;
}

std::string readRange(storage::ObjectReader& reader, int64_t offset, int64_t size) {
  std::string bytes(size, '\0');
  reader.read(offset, bytes.data(), bytes.size());
  return bytes;
}

parquet::FileMetaData readFooter(storage::ObjectReader& reader) {
  const auto end = static_cast<int64_t>(reader.info().size - kParquetMagic.size() - kLengthBytes);
  const uint32_t length = leadingLength(readRange(reader, end, kLengthBytes));
  const std::string bytes = readRange(reader, end - length, length);
  std::string_view unread = bytes;
  return takeMessage<parquet::FileMetaData>(unread);
}

}  // namespace

bool needsRetyping(const std::vector<Field>& columns) {
  bool needed = false;
  forEachField(columns, [&](const Field& field) {
    needed |= field.id != 0 && (field.type.is(TypeKind::kFixed) || field.type.is(TypeKind::kTimestampTzNs));
  });
  return needed;
}

int64_t retypeParquet(storage::ObjectStore& store, const std::string& from, const std::string& to,
                      const std::vector<Field>& columns) {
  const auto reader = store.open(from);
  parquet::FileMetaData footer = readFooter(*reader);
  std::vector<LeafColumn> leaves;
  size_t next = 0;
  retypeSchema(footer, {.fields = columns}, next, false, leaves);

  const auto writer = store.create(to);
  int64_t size = 0;
  const auto put = [&](std::string_view bytes) {
    writer->append(bytes);
    size += static_cast<int64_t>(bytes.size());
  };
  put(kParquetMagic);
  for (parquet::RowGroup& group : footer.row_groups) {
    group.__set_file_offset(size);
    group.total_byte_size = 0;
    for (size_t i = 0; i < leaves.size(); ++i) {
      parquet::ColumnMetaData& chunk = group.columns[i].meta_data;
      const int64_t start =
          chunk.__isset.dictionary_page_offset ? chunk.dictionary_page_offset : chunk.data_page_offset;
      std::string pages = readRange(*reader, start, chunk.total_compressed_size);
      if (leaves[i].isFixed) pages = fixChunk(pages, chunk, leaves[i]);
      chunk.dictionary_page_offset += size - start;
      chunk.data_page_offset += size - start;
      group.total_byte_size += chunk.total_uncompressed_size;
      put(pages);
    }
    group.__set_total_compressed_size(size - group.file_offset);
  }
  const std::string encoded = encodeMessage(footer);
  const auto length = static_cast<uint32_t>(encoded.size());
  put(encoded);
  put({reinterpret_cast<const char*>(&length), kLengthBytes});
  put(kParquetMagic);
  writer->finish();
  return size;
}

}  // namespace sandur::engine
