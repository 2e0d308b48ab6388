// Takes its input as a script of Spark SQL, and as the name of a type.
#include "fuzzing.h"
#include "sql/parser.h"

using namespace sandur;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = fuzz::bytesOf(data, size);
  sql::isComplete(text);
  fuzz::mayRefuse([&] { sql::parseType(text); });
  fuzz::mayRefuse([&] {
    sql::ScriptParser script(text);
    while (script.next()) {
    }
  });
  return 0;
}
