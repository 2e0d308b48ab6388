#include "base/json_string.h"
#include "serve/connect/python/data_sources.h"

// DataSourceStreamReader and SimpleDataSourceStreamReader. Their offsets are JSON, which a stretch holds as
// text.
namespace sandur::connect {
namespace {

class PythonStream final : public session::streaming::Source {
 public:
  PythonStream(session::SessionState& session, DataSource source)
      : session_(session),
        source_(std::move(source)),
        questioner_(workersOf(session), fmt::format("The Python data source {}", source_.name),
                    "PYTHON_STREAMING_DATA_SOURCE_RUNTIME_ERROR"_class) {}

  std::string kind() const override { return "python " + toLower(source_.name); }
  std::string description() const override { return fmt::format("PythonMicroBatchStream[{}]", source_.name); }
  std::string offset() const override { return passed_ ? quoteJson(*passed_) : "null"; }
  dialect::PlanPtr outline() const override { return dialect::values(Rows{source_.schema.fields}); }

  // The batch before is in the sink by now.
  void refresh() override {
    if (!start_) open();
    const nlohmann::json answer = ask("latest_offset", {{"offset", passed_.value_or(*start_)},
                                                        {"commits", std::exchange(wasRead_, false)}});
    latest_ =
        answer["offset"].is_string() ? std::optional(answer["offset"].get<std::string>()) : std::nullopt;
  }

  std::optional<std::string> next(bool /*limited*/) override {
    if (!latest_ || latest_ == passed_) return std::nullopt;
    return stretchOf(passed_.value_or(*start_), *latest_);
  }

  void pass(const JsonValue& stretch) override {
    passed_ = std::string(stretch.at("to").asString());
    latest_.reset();
  }

  std::string summary() const override { return passed_ ? stretchOf(*passed_, *passed_) : "null"; }

  // The rows are stored, since a batch may look at them more than once.
  std::vector<dialect::PlanPtr> read(const JsonValue& stretch) override {
    const nlohmann::json parts = ask("stream_partitions", {{"start", stretch.at("from").asString()},
                                                           {"end", stretch.at("to").asString()}});
    const auto reader = std::make_shared<const SourceReader>(session_, source_, parts);
    wasRead_ = true;
    return {dialect::scan(session_.engine.materialize(rowsOfReader(reader, session_.functions())))};
  }

 private:
  static std::string stretchOf(const std::string& from, const std::string& to) {
    return fmt::format(R"({{"from":{},"to":{}}})", quoteJson(from), quoteJson(to));
  }

  void open() {
    const nlohmann::json known = passed_ ? nlohmann::json(*passed_) : nlohmann::json();
    start_ = ask("open_stream", {{"offset", known}})["offset"].get<std::string>();
  }

  nlohmann::json ask(std::string_view what, nlohmann::json question) {
    question.update(source_.facts);
    return askIn(session_, questioner_, what, std::move(question));
  }

  session::SessionState& session_;
  DataSource source_;
  Questioner questioner_;
  std::optional<std::string> start_;  // of this run, once the reader is open
  std::optional<std::string> passed_;
  std::optional<std::string> latest_;
  bool wasRead_ = false;  // and the reader has yet to hear that
};

}  // namespace

std::unique_ptr<session::streaming::Source> openPythonStream(session::SessionState& session,
                                                             const proto::Read::DataSource& read) {
  std::optional<DataSource> source = DataSource::toRead(session, read);
  return source ? std::make_unique<PythonStream>(session, std::move(*source)) : nullptr;
}

}  // namespace sandur::connect
