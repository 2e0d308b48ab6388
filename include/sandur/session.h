#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sandur/error.h"
#include "sandur/result.h"

// Sandur's public C++ API. Open a Session on a lakehouse, run Spark SQL in it, and read each Result
// (result.h) as text or as Arrow. error.h has the one exception. These headers need only the standard
// library.
namespace sandur {

struct SessionOptions {
  // A folder, or an abfss:// or s3:// address. Nothing is created there until something is written.
  std::string lakehouse = ".";
  // Spark's properties, such as spark.sql.catalog.prod.warehouse.
  std::map<std::string, std::string, std::less<>> settings;
  // Receives remarks that are neither results nor errors, such as a shortcut that could not follow.
  std::function<void(std::string_view)> onNotice;
  // If set, the session reaches only the lakehouse, the warehouses in `settings`, and these locations. Nor
  // can its statements read the secrets among `settings`.
  std::optional<std::vector<std::string>> allowedLocations;
  // Files that such a session may not reach wherever they lie, such as the one that `settings` came from.
  std::vector<std::string> barredFiles;
};

// One user's view of a lakehouse: settings, the current namespace and temporary views. Use it from one
// thread at a time, but for interrupt() and progress(). Every failure is a sandur::Error.
class Session {
 public:
  explicit Session(SessionOptions options = {});
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();

  // Runs one statement. A change is committed, and on its shortcuts, when this returns; a query runs as
  // its result is read. Running another statement ends the result of the one before. After kConflict
  // nothing has changed, and the statement may be run again; after kCommitUnknown, look at the table first.
  Result sql(std::string_view statement);

  // Runs statements separated by semicolons, in order, and stops at the first error. That error
  // has a position: its own, or else the start of its statement. The statements before it stay committed.
  void script(std::string_view text, const std::function<void(Result&)>& onResult);

  // Makes the running statement fail with kCancelled. Safe in any thread and in a signal handler.
  void interrupt() noexcept;

  // How much of the running statement is done, from 0 to 1; negative when that is unknown.
  double progress() const;

  // The internals, for Sandur's own front ends.
  struct State;
  State& state() { return *state_; }

 private:
  std::shared_ptr<State> state_;
};

}  // namespace sandur
