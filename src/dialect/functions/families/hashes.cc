// Digests of bytes, and Spark's hashes of values.
#include <libdeflate.h>
#include <openssl/evp.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cmath>

#include "base/ids.h"
#include "base/murmur3.h"
#include "base/strings.h"
#include "dialect/functions/definition.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

Value hexDigest(const EVP_MD* algorithm, std::string_view bytes) {
  unsigned char digest[EVP_MAX_MD_SIZE];
  unsigned size = 0;
  if (EVP_Digest(bytes.data(), bytes.size(), digest, &size, algorithm, nullptr) != 1) {
    fail(ErrorCode::kUnsupported, "the digest {} is not supported by this OpenSSL",
         EVP_MD_get0_name(algorithm));
  }
  return valueOf(formatHex({reinterpret_cast<const char*>(digest), size}));
}

Value sha2(Row& row) {
  switch (row.integer(1)) {
    case 224: return hexDigest(EVP_sha224(), row.text(0));
    case 0:
    case 256: return hexDigest(EVP_sha256(), row.text(0));
    case 384: return hexDigest(EVP_sha384(), row.text(0));
    case 512: return hexDigest(EVP_sha512(), row.text(0));
    default: return {};
  }
}

using ByteHash = int64_t (*)(std::string_view bytes, int64_t seed);

int64_t sparkMurmur(std::string_view bytes, int64_t seed) {
  return static_cast<int32_t>(murmur3(bytes, static_cast<uint32_t>(seed), Murmur3Tail::kSpark));
}

int64_t xxHash(std::string_view bytes, int64_t seed) {
  return static_cast<int64_t>(XXH64(bytes.data(), bytes.size(), seed));
}

// Big-endian two's complement, without bytes that only repeat the sign.
std::string shortestBytes(Int128 value) {
  std::string bytes(1, static_cast<char>(value));
  while (value != static_cast<int8_t>(value)) bytes.insert(bytes.begin(), static_cast<char>(value >>= 8));
  return bytes;
}

int64_t hashValue(ByteHash hash, const Value& value, const Type& type, int64_t seed) {
  if (value.isNull()) return seed;
  const auto ofNumber = [&](auto number) {
    return hash({reinterpret_cast<const char*>(&number), sizeof number}, seed);
  };
  // One NaN and one zero.
  const auto canonical = [&] {
    return value.isNan() ? std::numeric_limits<double>::quiet_NaN() : value.asDouble() + 0.0;
  };
  switch (type.kind) {
    case kBoolean: return ofNumber(int32_t{value.asBool()});
    case kByte:
    case kShort:
    case kInt:
    case kDate:
    case kYearMonthInterval: return ofNumber(static_cast<int32_t>(value.asInt()));
    case kTime: return ofNumber(value.asInt() * 1000);  // Spark holds nanoseconds
    case kFloat: return ofNumber(static_cast<float>(canonical()));
    case kDouble: return ofNumber(canonical());
    case kDecimal:
      return type.precision <= 18 ? ofNumber(static_cast<int64_t>(value.asDecimal()))
                                  : hash(shortestBytes(value.asDecimal()), seed);
    case kString:
    case kFixed:
    case kBinary: return hash(value.asString(), seed);
    case kUuid: return hash(formatUuid(value.asString()), seed);
    case kStruct:
    case kMap:
    case kList:
      for (size_t i = 0; i < value.items().size(); ++i)
        seed = hashValue(hash, value.items()[i], itemType(type, i), seed);
      return seed;
    default: return ofNumber(value.asInt());
  }
}

template <ByteHash kHash>
Value hashArguments(Row& row) {
  int64_t hash = 42;
  for (size_t i = 0; i < row.size(); ++i) hash = hashValue(kHash, row.value(i), row.type(i), hash);
  return valueOf(hash);
}

ExprPtr resolveHash(FunctionCall& call) {
  for (const ExprPtr& arg : call.args) {
    if (holdsKind(arg->type, kMap) && !call.context.modes.hashesMaps)
      call.mismatch("DATATYPE_MISMATCH.HASH_MAP_TYPE"_class,
                    "a map has no hash, unless spark.sql.legacy.allowHashOnMapType is true");
    if (holdsKind(arg->type, kVariant))
      call.mismatch("DATATYPE_MISMATCH.HASH_VARIANT_TYPE"_class, "a variant has no hash; cast it first");
    if (holdsKind(arg->type, kCalendarInterval) || holdsKind(arg->type, kGeometry) ||
        holdsKind(arg->type, kGeography))
      call.unsupported("of " + sqlTypeName(arg->type));
  }
  return call.kernel(call.result);
}

constexpr Definition kHashes[] = {
    {"md5", "binary -> string", Op::kMd5},
    {"sha sha1", "binary -> string", [](Row& r) { return hexDigest(EVP_sha1(), r.text(0)); }},
    {"sha2", "binary, int -> string", sha2},
    {"crc32", "binary -> bigint",
     [](Row& r) { return valueOf(libdeflate_crc32(0, r.text(0).data(), r.text(0).size())); }},
    {"hash", "any, any... -> int", resolveHash, hashArguments<sparkMurmur>, kTakesNulls},
    {"xxhash64", "any, any... -> bigint", resolveHash, hashArguments<xxHash>, kTakesNulls},
};

}  // namespace

Family hashFamily() { return kHashes; }

}  // namespace sandur::dialect
