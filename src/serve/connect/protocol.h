#pragma once

#include <spark/connect/base.pb.h>

#include <string>
#include <string_view>

#include "base/error.h"

namespace sandur::connect {

namespace proto = spark::connect;

// Parses a message that may nest as deeply as Spark allows, which is far past protobuf's default.
void parseMessage(std::string_view bytes, google::protobuf::Message& message);

// Refuses the member of a oneof that `message` holds, by its name. `number` is that member's, or 0 for none.
[[noreturn]] void failUnsupported(const google::protobuf::Message& message, int number);

}  // namespace sandur::connect
