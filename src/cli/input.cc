#include "cli/input.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "base/error.h"

namespace sandur::cli {
namespace {

constexpr size_t kMaxTextBytes = size_t{512} << 20;

[[noreturn]] void failToRead(const std::string& path) {
  fail(ErrorCode::kIo, "Cannot read {}: {}", path, std::generic_category().message(errno));
}

}  // namespace

std::string readTextFile(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> opened(path == "-" ? nullptr : std::fopen(path.c_str(), "rb"),
                                                     std::fclose);
  FILE* file = path == "-" ? stdin : opened.get();
  if (file == nullptr) failToRead(path);
  std::string text;
  std::array<char, size_t{1} << 16> buffer{};
  while (std::feof(file) == 0) {
    const size_t count = std::fread(buffer.data(), 1, buffer.size(), file);
    if (std::ferror(file) != 0) failToRead(path);
    for (const char c : std::string_view(buffer.data(), count)) {
      if (c == '\n' && text.ends_with('\r')) text.pop_back();
      text += c;
    }
    if (text.size() > kMaxTextBytes) {
      fail(ErrorCode::kLimit, "{} is past the limit of {} MiB; split it", path, kMaxTextBytes >> 20);
    }
  }
  return text;
}

}  // namespace sandur::cli
