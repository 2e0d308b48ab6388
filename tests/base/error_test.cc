#include "base/error.h"

#include <gtest/gtest.h>

namespace sandur {
namespace {

TEST(Error, KeepsItsFieldsUnderOtherWords) {
  const Error cause = errorOfClass("SCHEMA_NOT_FOUND"_class, "no sales").at({3, 14});
  try {
    failReworded(cause, "In a view: {}.", cause.what());
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(), "In a view: [SCHEMA_NOT_FOUND] no sales (line 3, column 14).");
    EXPECT_EQ(error.code(), ErrorCode::kNotFound);
    EXPECT_EQ(error.sqlState(), "42704");
    EXPECT_EQ(error.position().value().column, 14);
    EXPECT_STREQ(error.at({1, 1}).what(), error.what());
  }
}

TEST(Error, TakesNoFieldFromItsWords) {
  const Error error(ErrorCode::kBadValue, "[SCHEMA_NOT_FOUND] is a value (line 9, column 9)");
  EXPECT_EQ(error.errorClass(), "");
  EXPECT_FALSE(error.at({}).position());
  EXPECT_EQ(error.at({2, 5}).position().value().line, 2);
}

}  // namespace
}  // namespace sandur
