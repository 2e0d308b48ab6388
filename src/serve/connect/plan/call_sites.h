#pragma once

#include <exception>
#include <map>
#include <memory>
#include <vector>

#include "serve/connect/protocol.h"
#include "sql/ast.h"

// Where in the client's program an expression was made, for getQueryContext() of its errors.
namespace sandur::connect {

struct CallSite {
  std::string fragment;  // such as __add__
  std::string place;     // file:line

  auto operator<=>(const CallSite& other) const = default;
};

// An error that has a query context: its position in SQL text, or else `site`.
struct PlacedError : Error {
  PlacedError(const Error& error, std::shared_ptr<const CallSite> at) : Error(error), site(std::move(at)) {}

  std::shared_ptr<const CallSite> site;
};

// Those of a session. A position without a line has the number of one as its column.
class CallSites {
 public:
  // `expr` with the position of the call that made `source`, unless it has one already.
  sql::ExprPtr marked(sql::ExprPtr expr, const proto::Expression& source);
  // The error, as a PlacedError if it has a place in a query.
  std::exception_ptr placed(const Error& error) const;

 private:
  std::map<CallSite, int> numbers_;
  std::vector<std::shared_ptr<const CallSite>> sites_;
};

}  // namespace sandur::connect
