#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "session/statement_context.h"
#include "table/json.h"

namespace sandur::session::streaming {

class Source;

// What spark.readStream says, whichever protocol brought it.
struct SourceRequest {
  std::string format;  // in lower case; empty for a table
  sql::Name table;     // a name, or a format and a location
  std::string path;    // of plain files, absolute
  Properties options;  // with keys in lower case
  std::optional<std::vector<Field>> schema;
  std::function<std::unique_ptr<Source>(SessionState&)> open;  // for a format that the user has defined
};

// Where a stream's rows come from. It deals in stretches: JSON that names some rows, and that the checkpoint
// keeps, so that a batch which is run again has the same ones. It may not outlive its session.
class Source {
 public:
  virtual ~Source() = default;

  // Sources of one kind can go on from each other's stretches.
  virtual std::string kind() const = 0;
  // For progress reports: what it reads, and as JSON how far it has come.
  virtual std::string description() const = 0;
  virtual std::string offset() const = 0;
  // A plan that is not to be run, with the columns of its rows.
  virtual dialect::PlanPtr outline() const = 0;

  // Looks for new rows. Only those that it has seen get into a stretch.
  virtual void refresh() = 0;
  // The stretch that follows those that were passed, if there is one. Unless `limited`, it takes all.
  virtual std::optional<std::string> next(bool limited) = 0;
  // Counts the stretch as read. Throws for one that is another table's.
  virtual void pass(const JsonValue& stretch) = 0;
  // One stretch to pass in place of all that were passed so far.
  virtual std::string summary() const = 0;
  // Plans whose rows together are those of the stretch. They have at least those columns, in any order.
  virtual std::vector<dialect::PlanPtr> read(const JsonValue& stretch) = 0;
};

// These check the options, and find the columns.
std::unique_ptr<Source> openFileSource(SessionState& session, const SourceRequest& request);
std::unique_ptr<Source> openTableSource(StatementContext& context, const Table& table,
                                        const Properties& options);
std::unique_ptr<Source> openRateSource(const Properties& options);

}  // namespace sandur::session::streaming
