#include "session/streaming/progress.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/clock.h"
#include "base/json_string.h"
#include "base/utf8.h"
#include "table/value_text.h"

namespace sandur::session::streaming {
namespace {

void addRowCounts(JsonWriter& json, int64_t rows, const TriggerTimes& times) {
  const auto perSecond = [&](int64_t millis) {
    return fmt::format("{:.1f}",
                       static_cast<double>(rows) * 1000 / static_cast<double>(std::max<int64_t>(millis, 1)));
  };
  json.key("numInputRows").number(rows);
  json.key("inputRowsPerSecond").raw(times.previous == 0 ? "0.0" : perSecond(times.start - times.previous));
  json.key("processedRowsPerSecond").raw(perSecond(times.end - times.start));
}

void beginWithNames(JsonWriter& json, const QueryNames& names) {
  json.beginObject().key("id").string(names.id).key("runId").string(names.runId).key("name");
  if (names.name.empty()) {
    json.raw("null");
  } else {
    json.string(names.name);
  }
}

}  // namespace

std::string startEventOf(const QueryNames& names) {
  JsonWriter json;
  beginWithNames(json, names);
  return json.key("timestamp")
      .string(formatTimestamp(nowMillis(), 3) + "Z")
      .key("jobTags")
      .raw("[]")
      .endObject()
      .take();
}

std::string endEventOf(const QueryNames& names, const std::optional<Error>& failure) {
  JsonWriter json;
  beginWithNames(json, names);
  json.key("exception").raw(failure ? quoteJson(replaceInvalidUtf8(failure->what())) : "null");
  return json.key("errorClassOnException")
      .raw(failure ? quoteJson(failure->errorClass()) : "null")
      .endObject()
      .take();
}

std::string progressOf(const QueryNames& names, const BatchReport& report, const TriggerTimes& times) {
  JsonWriter json;
  beginWithNames(json, names);
  json.key("timestamp").string(formatTimestamp(times.start, 3) + "Z");
  json.key("batchId").number(report.number).key("batchDuration").number(times.end - times.start);
  int64_t rows = 0;
  for (const BatchReport::Input& input : report.inputs) rows += input.rows;
  addRowCounts(json, rows, times);
  json.key("durationMs").beginObject();
  if (report.ran) json.key("addBatch").number(times.end - times.found);
  json.key("latestOffset").number(times.found - times.start);
  json.key("triggerExecution").number(times.end - times.start).endObject();
  if (report.watermarkMillis) {
    json.key("eventTime").beginObject();
    json.key("watermark").string(formatTimestamp(*report.watermarkMillis, 3) + "Z").endObject();
  }
  json.key("stateOperators")
      .raw("[]")
      .key("sources")
      .array(report.inputs, [&](const BatchReport::Input& input) {
        json.beginObject().key("description").string(replaceInvalidUtf8(input.description));
        json.key("startOffset")
            .raw(input.start)
            .key("endOffset")
            .raw(input.end)
            .key("latestOffset")
            .raw("null");
        addRowCounts(json, input.rows, times);
        json.endObject();
      });
  json.key("sink").beginObject().key("description").string(replaceInvalidUtf8(report.sink));
  return json.key("numOutputRows").number(report.outputRows).endObject().endObject().take();
}

}  // namespace sandur::session::streaming
