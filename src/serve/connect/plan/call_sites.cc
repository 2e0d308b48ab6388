#include "serve/connect/plan/call_sites.h"

namespace sandur::connect {

sql::ExprPtr CallSites::marked(sql::ExprPtr expr, const proto::Expression& source) {
  constexpr size_t kMostSites = 20'000;
  constexpr size_t kLongestText = 1000;
  if (!source.common().origin().has_python_origin() || expr->position.column != 0) return expr;
  const auto& origin = source.common().origin().python_origin();
  const CallSite site{origin.fragment(), origin.call_site()};
  if (!numbers_.contains(site)) {
    if (sites_.size() == kMostSites || site.fragment.size() + site.place.size() > kLongestText) return expr;
    sites_.push_back(std::make_shared<const CallSite>(site));
    numbers_[site] = static_cast<int>(sites_.size());
  }
  auto copy = std::make_shared<sql::Expr>(*expr);
  copy->position.column = numbers_.at(site);
  return copy;
}

std::exception_ptr CallSites::placed(const Error& error) const {
  const SqlPosition position = error.position().value_or(SqlPosition{});
  if (position.line > 0 && error.code() != ErrorCode::kSyntax)
    return std::make_exception_ptr(PlacedError(error, nullptr));
  if (position.line > 0 || position.column < 1 || position.column > std::ssize(sites_))
    return std::make_exception_ptr(error);
  return std::make_exception_ptr(PlacedError(error, sites_[position.column - 1]));
}

}  // namespace sandur::connect
