#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "semantic/model.h"
#include "semantic/steps.h"
#include "session/session_state.h"

// The steps of `model init`.
namespace sandur::semantic {

struct ColumnProfile {
  std::string name;
  Type type;
  int64_t values = 0;    // rows where it is not NULL
  int64_t distinct = 0;  // 0 for the types that are never keys or categories
  int64_t spanDays = 0;  // of a date or timestamp
};

struct TableProfile {
  int64_t rows = 0;
  std::vector<ColumnProfile> columns;  // the plain ones
};

struct DraftMetric {
  std::string name;
  std::string label;
  std::string dataset;
  std::string function;  // count, sum or avg
  std::string column;    // empty for count
  int decimals = 0;
};

struct Draft {
  Model model;                                   // its metrics are below, since they are not yet parsed
  std::map<std::string, TableProfile> profiles;  // by source
  std::vector<double> matchedShares;             // for each relationship, of the rows that have a key
  std::vector<DraftMetric> metrics;

  const TableProfile& profileOf(const std::string& dataset) const {
    return profiles.at(model.dataset(dataset).source);
  }
};

// Adds the table as a dataset, and reads it once for its profile.
void addDataset(session::SessionState& session, Draft& draft, const std::string& name,
                const std::string& source);
// A table that plays several roles gets a dataset for each.
void addRelationships(session::SessionState& session, Draft& draft, const OnStep& onStep);
void addMetrics(Draft& draft);
void addPage(Draft& draft);

// Whether one of the name's words is among these.
bool hasWord(const std::string& name, std::initializer_list<std::string_view> words);
bool looksLikeId(const std::string& name);

}  // namespace sandur::semantic
