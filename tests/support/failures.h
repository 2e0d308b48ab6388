#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string_view>

#include "base/error.h"

namespace sandur {

inline testing::AssertionResult failsWith(ErrorCode code, std::string_view words,
                                          const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.code() == code && std::string_view(error.what()).find(words) != std::string_view::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "code " << static_cast<int>(error.code()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace sandur
