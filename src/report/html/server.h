#pragma once

#include <functional>
#include <string>

#include "report/html/report.h"

namespace sandur::report {

// Serves the live page on loopback until the process ends. Port 0 takes a free one.
void serve(Report& report, int port, const std::function<void(const std::string& address)>& onListening);

}  // namespace sandur::report
