#pragma once

#include <grpcpp/support/status.h>

#include <deque>
#include <mutex>

#include "serve/connect/protocol.h"

namespace sandur::connect {

// Turns errors into statuses, and keeps for FetchErrorDetails what a status has no room for. Thread-safe.
class ErrorReports {
 public:
  // The status that makes PySpark raise the exception which Spark's own error would give.
  grpc::Status statusOf(const Error& error);
  // Gives the details of an error once, if it is among the latest.
  void fetch(const std::string& id, proto::FetchErrorDetailsResponse& response);

 private:
  std::string keep(proto::FetchErrorDetailsResponse::Error details);

  std::mutex mutex_;
  std::deque<std::pair<std::string, proto::FetchErrorDetailsResponse::Error>> latest_;
};

}  // namespace sandur::connect
