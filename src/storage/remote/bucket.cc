#include "storage/remote/bucket.h"

#include <algorithm>
#include <ctime>
#include <iomanip>
#include <sstream>

#include "base/clock.h"
#include "base/strings.h"

namespace sandur::storage {
namespace {

// Retry-After holds seconds, or a time such as "Mon, 01 Jan 2024 00:00:00 GMT" (RFC 9110, 10.2.3).
std::chrono::milliseconds waitAskedBy(std::string_view header) {
  if (const auto seconds = parseNumber<uint32_t>(trim(header))) return std::chrono::seconds(*seconds);
  std::tm time{};
  std::istringstream text{std::string(trim(header))};
  text.imbue(std::locale::classic());
  if (!(text >> std::get_time(&time, "%a, %d %b %Y %H:%M:%S"))) return {};
  return std::chrono::milliseconds(std::max<int64_t>(::timegm(&time) * 1000 - nowMillis(), 0));
}

}  // namespace

RequestFailure::RequestFailure(int status, std::string code, bool expired, std::string_view retryAfterHeader)
    : status(status), code(std::move(code)), expired(expired), retryAfter(waitAskedBy(retryAfterHeader)) {}

// S3's guide to conditional writes asks for a retry after 409 ConditionalRequestConflict.
bool RequestFailure::isTransient() const {
  return status == kNoAnswer || status == 408 || status == 429 || (status >= 500 && status != 501) ||
         code == "RequestTimeout" || code == "ConditionalRequestConflict";
}

bool RequestFailure::isMissingBucket() const {
  return code == "NoSuchBucket" || code == "ContainerNotFound" || code == "FilesystemNotFound" ||
         code == "WorkspaceNotFound";
}

}  // namespace sandur::storage
