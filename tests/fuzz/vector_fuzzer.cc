// Takes its input as a Puffin blob, and as the payload of one, which no checksum shields.
#include "formats/iceberg/scan/deletion_vector.h"
#include "fuzzing.h"

using namespace sandur;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes = fuzz::bytesOf(data, size);
  fuzz::mayRefuse([&] { decodeVectorBlob(bytes, "input"); });
  fuzz::mayRefuse([&] {
    const Bitmap rows = decodeVectorPayload(bytes, "input");
    const Bitmap again = decodeVectorBlob(encodeVectorBlob(rows), "output");
    fuzz::require(again.cardinality() == rows.cardinality() && again.isSubset(rows));
  });
  return 0;
}
