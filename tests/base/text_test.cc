#include <gtest/gtest.h>

#include "base/base64.h"
#include "base/json_string.h"
#include "base/murmur3.h"
#include "base/percent.h"
#include "base/utf8.h"

namespace sandur {
namespace {

TEST(Utf8, CountsAndCutsByCodePoint) {
  const std::string text = "a\u00e9\u20ac\U0001F600";
  EXPECT_EQ(characterCount(text), 4);
  EXPECT_EQ(toCodePoints(text), U"a\u00e9\u20ac\U0001F600");
  EXPECT_EQ(firstCodePoints(text, 3), "a\u00e9\u20ac");
  EXPECT_EQ(firstCodePoints(text, 0), "");
  EXPECT_EQ(firstCodePoints(text, SIZE_MAX), text);
}

// The example of The Unicode Standard, 3.9.
TEST(Utf8, ReplacesMaximalSubparts) {
  EXPECT_EQ(replaceInvalidUtf8("\x61\xF1\x80\x80\xE1\x80\xC2\x62\x80\x63\x80\xBF\x64"),
            "a\uFFFD\uFFFD\uFFFDb\uFFFDc\uFFFD\uFFFDd");
}

TEST(Percent, EncodesAllButWhatIsKept) {
  EXPECT_EQ(percentEncode("a/b c+%\u00e9", "/"), "a/b%20c%2B%25%C3%A9");
  std::string bytes;
  for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
  EXPECT_EQ(percentDecode(percentEncode(bytes, "-+")), bytes);
}

TEST(Percent, LeavesWhatIsNoEscape) {
  EXPECT_EQ(percentDecode("%%41%2f+%zz%-1%2541%4"), "%A/+%zz%-1%41%4");
  EXPECT_FALSE(startsWithPercentEscape("a41"));
}

// The vectors of RFC 4648, 10.
TEST(Base64, Pads) {
  EXPECT_EQ(encodeBase64(""), "");
  EXPECT_EQ(encodeBase64("foob"), "Zm9vYg==");
  EXPECT_EQ(decodeBase64("Zm9vYmE="), "fooba");
}

TEST(JsonString, EscapesOnlyWhatItMust) {
  EXPECT_EQ(quoteJson("a\"\\/\n\x1F\u00e9"), "\"a\\\"\\\\/\\n\\u001F\u00e9\"");
}

TEST(Murmur3, GivesIcebergsAndSparksValues) {
  EXPECT_EQ(murmur3("iceberg"), 1210000089U);                        // the spec's Appendix B
  EXPECT_EQ(murmur3("Spark", 42, Murmur3Tail::kSpark), 228093765U);  // SELECT hash('Spark')
}

}  // namespace
}  // namespace sandur
