#include "serve/connect/streaming/listener_bus.h"

#include "serve/connect/operation.h"

namespace sandur::connect {

void ListenerBus::serve(const std::function<void(proto::ExecutePlanResponse)>& respond,
                        const std::function<void()>& checkCancelled) {
  std::unique_lock lock(mutex_);
  const int64_t own = ++client_;
  served_ = true;
  events_.clear();
  lock.unlock();
  const auto end = [own](ListenerBus* bus) {
    const std::scoped_lock ending(bus->mutex_);
    if (bus->client_ == own) bus->served_ = false;
  };
  const std::unique_ptr<ListenerBus, decltype(end)> guard(this, end);
  proto::ExecutePlanResponse added;
  added.mutable_streaming_query_listener_events_result()->set_listener_bus_listener_added(true);
  respond(std::move(added));
  for (bool goesOn = true; goesOn;) {
    checkCancelled();
    proto::ExecutePlanResponse response;
    auto& events = *response.mutable_streaming_query_listener_events_result()->mutable_events();
    {
      std::unique_lock waiting(mutex_);
      changed_.wait_for(waiting, kGoneCheck, [&] { return client_ != own || !events_.empty(); });
      goesOn = client_ == own;
      if (goesOn || !served_) {
        for (auto& event : std::exchange(events_, {})) *events.Add() = std::move(event);
      }
    }
    if (!events.empty()) respond(std::move(response));
  }
}

void ListenerBus::close() {
  const std::scoped_lock lock(mutex_);
  ++client_;
  served_ = false;
  changed_.notify_all();
}

bool ListenerBus::isServed() {
  const std::scoped_lock lock(mutex_);
  return served_;
}

void ListenerBus::post(session::streaming::Query::Event event, std::string json) {
  using enum session::streaming::Query::Event;
  constexpr size_t kMostWaitingEvents = 10'000;  // as in Spark, later ones are dropped
  const std::scoped_lock lock(mutex_);
  if (!served_ || events_.size() >= kMostWaitingEvents) return;
  auto& posted = events_.emplace_back();
  posted.set_event_json(std::move(json));
  posted.set_event_type(event == kProgress ? proto::QUERY_PROGRESS_EVENT
                        : event == kIdle   ? proto::QUERY_IDLE_EVENT
                                           : proto::QUERY_TERMINATED_EVENT);
  changed_.notify_all();
}

}  // namespace sandur::connect
