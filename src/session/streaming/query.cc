#include "session/streaming/query.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/ids.h"
#include "session/names/catalogs.h"

namespace sandur::session::streaming {
namespace {

constexpr size_t kMostProgressReports = 100;
constexpr int64_t kMillisBetweenIdleReports = 10'000;
constexpr std::chrono::milliseconds kShortestPoll{10};
constexpr std::chrono::milliseconds kLongestPoll{250};
constexpr std::chrono::milliseconds kGiveUpCheck{50};

}  // namespace

std::unique_ptr<SessionState> sessionBeside(SessionState& owner, SessionOptions options) {
  auto session = std::make_unique<SessionState>(std::move(options), &owner);
  session->settings = owner.settings;
  session->views = owner.views;
  session->globalViews = owner.globalViews;
  session->unsharedGlobalViews = owner.unsharedGlobalViews;
  session->userFunctions = owner.userFunctions;
  session->temporaryFunctions = owner.temporaryFunctions;
  session->variables = owner.variables;
  Catalogs& catalogs = session->catalogs();
  if (const sql::Name current = owner.catalogs().current(); current != catalogs.current())
    catalogs.use(catalogs.resolveNamespace(current));
  return session;
}

Query::Query(std::unique_ptr<SessionState> session, StreamRequest request, std::string name, Trigger trigger)
    : trigger_(trigger),
      sink_(request.sink),
      batches_(std::make_unique<Batches>(std::move(session), std::move(request))),
      names_{batches_->streamId(), randomUuid(), std::move(name)} {}

Query::~Query() {
  stop();
  if (thread_.joinable()) thread_.join();
}

Query::Status Query::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

std::vector<std::string> Query::recentProgress() const {
  const std::scoped_lock lock(mutex_);
  return {progress_.begin(), progress_.end()};
}

void Query::start(Listener listener) {
  listener_ = std::move(listener);
  thread_ = std::thread(&Query::run, this);
}

void Query::stop() {
  const std::scoped_lock lock(mutex_);
  stopping_ = true;
  if (batches_) batches_->interrupt();
  changed_.notify_all();
}

bool Query::awaitEnd(const GivesUp& givesUp) {
  std::unique_lock lock(mutex_);
  return await(lock, [] { return false; }, givesUp);
}

bool Query::awaitFirstTrigger(const GivesUp& givesUp) {
  std::unique_lock lock(mutex_);
  return await(lock, [&] { return triggersEnded_ > 0; }, givesUp);
}

bool Query::awaitAllAvailable(const GivesUp& givesUp) {
  std::unique_lock lock(mutex_);
  hurried_ = trigger_.intervalMillis == 0;
  changed_.notify_all();
  return await(lock, [&, begun = triggersBegun_] { return lastIdleTrigger_ > begun; }, givesUp);
}

bool Query::await(std::unique_lock<std::mutex>& lock, const std::function<bool()>& isDone,
                  const GivesUp& givesUp) {
  while (status_.isActive && !isDone()) {
    lock.unlock();
    const bool gaveUp = givesUp();
    lock.lock();
    if (gaveUp) return false;
    changed_.wait_for(lock, kGiveUpCheck, [&] { return !status_.isActive || isDone(); });
  }
  return true;
}

void Query::run() {
  std::optional<std::string> cause;
  try {
    batches_->resume(names_.runId);
    runTriggers();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCancelled) cause = error.what();
  } catch (const std::exception& error) {
    cause = error.what();
  }
  std::exchange(sink_, nullptr)->close();
  std::unique_lock lock(mutex_);
  std::unique_ptr<Batches> ended = std::move(batches_);
  lock.unlock();
  ended.reset();
  lock.lock();
  status_ = {.message = cause ? "Terminated with exception: " + *cause : "Stopped", .isActive = false};
  if (cause) {
    status_.failure = errorOfClass(
        "STREAM_FAILED"_class,
        fmt::format("Query {}[id = {}, runId = {}] terminated with exception: {}",
                    names_.name.empty() ? "" : names_.name + " ", names_.id, names_.runId, *cause));
  }
  listener_(Event::kTerminated, endEventOf(names_, status_.failure));
  changed_.notify_all();
}

void Query::runTriggers() {
  const int64_t interval = trigger_.intervalMillis;
  for (std::chrono::milliseconds poll = kShortestPoll;;) {
    const bool ran = trigger();
    if (trigger_.kind == Trigger::Kind::kOnce || (trigger_.kind == Trigger::Kind::kAvailableNow && !ran))
      return;
    std::chrono::milliseconds wait = ran ? std::chrono::milliseconds(0) : poll;
    poll = ran ? kShortestPoll : std::min(poll * 2, kLongestPoll);
    // As in Spark, triggers fall on the multiples of their interval.
    if (interval > 0)
      wait = std::chrono::milliseconds((times_.start / interval + 1) * interval - nowMillis());
    if (!pause(wait, interval > 0 ? "Waiting for next trigger" : "Waiting for data to arrive")) return;
  }
}

// Whether it ran a batch.
bool Query::trigger() {
  std::unique_lock lock(mutex_);
  const int64_t number = ++triggersBegun_;
  status_.isTriggerActive = true;
  hurried_ = false;
  lock.unlock();

  times_ = {.previous = times_.start, .start = nowMillis()};
  if (number == 1 || trigger_.kind == Trigger::Kind::kInterval) batches_->refresh();
  const BatchReport report = batches_->runNext(trigger_.kind != Trigger::Kind::kOnce, [&] {
    times_.found = nowMillis();
    const std::scoped_lock begins(mutex_);
    status_.message = "Processing new data";
    status_.isDataAvailable = true;
  });
  if (number == 1 && !report.ran && trigger_.kind == Trigger::Kind::kInterval) batches_->awaitRows();
  times_.end = nowMillis();
  if (!report.ran) times_.found = times_.end;

  lock.lock();
  if (report.ran || times_.end - reportedMillis_ >= kMillisBetweenIdleReports) {
    reportedMillis_ = times_.end;
    progress_.push_back(progressOf(names_, report, times_));
    listener_(report.ran ? Event::kProgress : Event::kIdle,
              report.ran ? fmt::format(R"({{"progress":{}}})", progress_.back()) : startEventOf(names_));
    if (progress_.size() > kMostProgressReports) progress_.pop_front();
  }
  status_.isTriggerActive = false;
  status_.isDataAvailable = report.ran;
  if (!report.ran) {
    status_.message = "Waiting for data to arrive";
    lastIdleTrigger_ = number;
  }
  triggersEnded_ = number;
  changed_.notify_all();
  return report.ran;
}

// False if the run is to end.
bool Query::pause(std::chrono::milliseconds time, std::string message) {
  std::unique_lock lock(mutex_);
  if (time.count() > 0) status_.message = std::move(message);
  changed_.wait_for(lock, time, [&] { return stopping_ || hurried_; });
  return !stopping_;
}

}  // namespace sandur::session::streaming
