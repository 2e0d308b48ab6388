#include "engine/scan/julian.h"

#include <duckdb/common/vector_operations/unary_executor.hpp>

#include "base/error.h"
#include "engine/errors.h"
#include "table/value_text.h"

namespace sandur::engine {
namespace {

constexpr int64_t kFirstGregorianDay = -141427;  // 1582-10-15
constexpr int64_t kFirstDayOf1900 = -25567;
constexpr int64_t kMicrosPerDay = 86'400'000'000;

int64_t gregorianDay(int64_t day) {
  if (day >= kFirstGregorianDay) return day;
  constexpr int64_t kDaysFromMarchOfYear0 = 719470;  // to 1970-01-01
  constexpr int64_t kDaysInFourYears = 1461;
  const int64_t days = day + kDaysFromMarchOfYear0;
  const int64_t year = floorDiv(4 * days + 3, kDaysInFourYears);
  return daysFromCivil({.year = year, .month = 3, .day = 1}) + days - floorDiv(kDaysInFourYears * year, 4);
}

}  // namespace

void JulianColumn::rebase(duckdb::Vector& stored, duckdb::Vector& result, duckdb::idx_t count) const {
  if (stored.GetType().id() == duckdb::LogicalTypeId::DATE) {
    duckdb::UnaryExecutor::Execute<int32_t, int32_t>(
        stored, result, count, [](int32_t day) { return static_cast<int32_t>(gregorianDay(day)); });
    return;
  }
  duckdb::UnaryExecutor::Execute<int64_t, int64_t>(stored, result, count, [&](int64_t micros) {
    const int64_t day = floorDiv(micros, kMicrosPerDay);
    if (!inUtc && day < kFirstDayOf1900) {
      throwIntoDuck(
          Error(ErrorCode::kUnsupported,
                fmt::format("{} holds timestamps from before 1900 in Spark's legacy calendar, which "
                            "can be read only if the file says that it was written in UTC; rewrite it "
                            "with Spark's rebase modes for writing set to CORRECTED",
                            file)));
    }
    return static_cast<int64_t>(Int128{gregorianDay(day) - day} * kMicrosPerDay + micros);
  });
}

}  // namespace sandur::engine
