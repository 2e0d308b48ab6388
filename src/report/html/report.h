#pragma once

#include <mutex>
#include <string>

#include "semantic/query.h"
#include "semantic/steps.h"

// This folder shows a model to people. html/ is the report page, whose front end is in web/: Report answers
// its calls (protocol.h), through server.h or ahead of time for one file. pbip/project.h exports the same
// model as a Power BI project.
namespace sandur::report {

// A model's report, as a web page. Calls may come from any thread, and take turns.
class Report {
 public:
  Report(Session& session, semantic::Model model);

  // A page that holds the answer of every visual. Throws if one fails.
  std::string savedPage(const semantic::OnStep& onStep);

  // A page that asks for its answers through call().
  std::string livePage() const;

  // Takes and returns JSON. A failure is returned too, as {"error": MESSAGE}.
  std::string call(const std::string& name, const std::string& request);

 private:
  Session::State& session_;
  const semantic::Model model_;
  semantic::QueryRunner runner_;
  std::mutex turn_;
};

}  // namespace sandur::report
