#include "base/ids.h"

#include <unistd.h>

#include <chrono>

#include "base/error.h"
#include "base/strings.h"

namespace sandur {
namespace {

void fillRandom(void* buffer, size_t size) {
  if (getentropy(buffer, size) != 0) fail(ErrorCode::kInternal, "the system gives no random bytes");
}

}  // namespace

std::string randomUuidBytes() {
  std::string bytes(16, '\0');
  fillRandom(bytes.data(), bytes.size());
  bytes[6] = static_cast<char>((bytes[6] & 0x0F) | 0x40);
  bytes[8] = static_cast<char>((bytes[8] & 0x3F) | 0x80);
  return bytes;
}

std::string formatUuid(std::string_view bytes) {
  std::string text = formatHex(bytes);
  for (const size_t at : {8, 13, 18, 23}) text.insert(std::min(at, text.size()), "-");
  return text;
}

std::optional<std::string> parseUuid(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '-');
  auto bytes = parseHex(digits);
  if (!bytes || bytes->size() != 16 || !equalsIgnoreCase(formatUuid(*bytes), text)) return std::nullopt;
  return bytes;
}

std::string randomUuid() { return formatUuid(randomUuidBytes()); }

std::string timeOrderedUuid() {
  using namespace std::chrono;
  const auto micros = duration_cast<microseconds>(system_clock::now().time_since_epoch()).count();
  // 48 bits of milliseconds, the version, and 12 bits of their fraction.
  const auto head = static_cast<uint64_t>((micros / 1000) << 16 | 0x7000 | micros % 1000 * 4);
  std::string bytes = randomUuidBytes();
  for (size_t i = 0; i < 8; ++i) bytes[i] = static_cast<char>(head >> (56 - 8 * i));
  return formatUuid(bytes);
}

int64_t randomId() {
  uint64_t bits = 0;
  fillRandom(&bits, sizeof bits);
  return static_cast<int64_t>((bits >> 1) | 1);
}

}  // namespace sandur
