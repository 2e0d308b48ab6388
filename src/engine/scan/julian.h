#pragma once

#include <duckdb/common/types/vector.hpp>
#include <string>

namespace sandur::engine {

// A column of dates or timestamps whose writer counted the days before 1582 in the Julian calendar.
struct JulianColumn {
  std::string file;
  bool inUtc = false;

  // Gives each value the count of the Gregorian day of the same name. Outside UTC, the
  // writer's offsets before 1900 differ too, so such a timestamp is refused.
  void rebase(duckdb::Vector& stored, duckdb::Vector& result, duckdb::idx_t count) const;

  bool operator==(const JulianColumn& other) const = default;
};

}  // namespace sandur::engine
