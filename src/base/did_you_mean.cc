#include "base/did_you_mean.h"

#include "base/edit_distance.h"

namespace sandur {

std::string didYouMean(std::string_view name, const std::vector<std::string>& known) {
  constexpr size_t kLongestName = 255;
  if (name.size() > kLongestName) return "";
  // Two letters in the wrong order count as two slips.
  size_t allowed = name.size() < 4 ? name.size() / 2 : std::max<size_t>(2, name.size() / 4);
  const std::string* nearest = nullptr;
  for (const std::string& candidate : known) {
    if (candidate == name || candidate.size() > name.size() + allowed) continue;
    const size_t distance = editDistance(name, candidate);
    if (distance > allowed || (nearest != nullptr && distance == allowed)) continue;
    nearest = &candidate;
    allowed = distance;
  }
  return nearest == nullptr ? "" : " (did you mean " + *nearest + "?)";
}

}  // namespace sandur
