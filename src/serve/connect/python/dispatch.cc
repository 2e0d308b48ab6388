#include "serve/connect/python/dispatch.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <poll.h>

#include <algorithm>

#include "base/utf8.h"
#include "serve/connect/plan/arrow_status.h"
#include "serve/connect/plan/types.h"
#include "serve/connect/python/questions.h"

namespace sandur::connect {
namespace {

// A worker takes about a second to start, which a quick task is not worth.
constexpr int64_t kSlowTaskMicros = 100'000;
// Of the results that wait for those of an earlier job.
constexpr int64_t kMostHeldBytes = 64 << 20;
constexpr int64_t kJobBytes = 1024;
constexpr std::chrono::milliseconds kTimeToFinishJob{200};

int64_t microsSince(std::chrono::steady_clock::time_point time) {
  return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - time)
      .count();
}

}  // namespace

Dispatch::Dispatch(Terms terms) : terms_(std::move(terms)) { ++terms_.task->runs; }

Dispatch::~Dispatch() {
  --terms_.task->runs;
  const Time deadline = std::chrono::steady_clock::now() + kTimeToFinishJob;
  for (Lane& lane : lanes_) {
    try {
      leave(lane, deadline);
    } catch (const Error&) {
      lane.worker.reset();
    }
  }
}

void Dispatch::leave(Lane& lane, Time deadline) {
  const InterruptCheck checkTime = [&] {
    if (std::chrono::steady_clock::now() > deadline)
      fail(ErrorCode::kCancelled, "the worker is still at work");
  };
  Worker& worker = *lane.worker;
  if (worker.isBroken()) return;
  // After a failure or a cancellation, even the loading of a function may be what never ends.
  while (!jobs_.empty() && worker.hasStarted() && worker.isBusy()) {
    checkTime();
    worker.receive(checkTime);
  }
  if (terms_.iterates && worker.loaded.erase(terms_.task->id) > 0)
    worker.send(Worker::Request::kForget, terms_.task->id, 0, {}, checkTime);
  terms_.pool->giveBack(std::move(lane.worker));
}

void Dispatch::rest() {
  for (Lane& lane : std::exchange(lanes_, {})) terms_.pool->giveBack(std::move(lane.worker));
}

size_t Dispatch::width() const {
  return alone_ ? 1 : std::max<size_t>(terms_.threads / terms_.task->runs, 1);
}

bool Dispatch::isSlow() const {
  int64_t micros = terms_.task->micros;
  for (const Lane& lane : lanes_) micros += lane.job != nullptr ? microsSince(lane.job->started) : 0;
  return micros > kSlowTaskMicros;
}

void Dispatch::add(arrow::RecordBatchVector rows, bool endsPartition) {
  Job& job = jobs_.emplace_back();
  for (const auto& batch : rows) job.rowCount += batch->num_rows();
  job.rows = std::move(rows);
  job.endsPartition = endsPartition;
  heldBytes_ += kJobBytes;
}

std::shared_ptr<arrow::RecordBatch> Dispatch::next(bool all) {
  while (true) {
    assign();
    if (jobs_.empty()) return nullptr;
    Job& first = jobs_.front();
    if (!first.results.empty()) {
      auto [batch, bytes] = std::move(first.results.front());
      first.results.pop_front();
      heldBytes_ -= bytes;
      return batch;
    }
    if (first.done) {
      jobs_.pop_front();
      --started_;
      heldBytes_ -= kJobBytes;
      continue;
    }
    // One job waits for each worker that has none, and one for the next that gets free.
    const size_t working =
        std::ranges::count_if(lanes_, [](const Lane& lane) { return lane.job != nullptr; });
    const size_t waiting = jobs_.size() - started_;
    const bool hasRoom = waiting == 0 || (isSlow() && working + waiting < width());
    if (!all && hasRoom && heldBytes_ < kMostHeldBytes) return nullptr;
    listen();
  }
}

void Dispatch::assign() {
  const auto unemployed = [&] {
    return static_cast<size_t>(std::ranges::count(lanes_, nullptr, &Lane::job));
  };
  while (unemployed() < jobs_.size() - started_ && (lanes_.empty() || (lanes_.size() < width() && isSlow())))
    lanes_.push_back({terms_.pool->take(terms_.task->id)});
  for (Lane& lane : lanes_) {
    Worker& worker = *lane.worker;
    if (worker.isBusy()) continue;
    if (finished_ && lane.partition && started_ == jobs_.size()) add({}, true);
    if (started_ == jobs_.size()) continue;
    if (worker.loaded.try_emplace(terms_.task->id, terms_.task).second) {
      worker.send(Worker::Request::kLoad, terms_.task->id, 0, terms_.task->definition, terms_.checkInterrupt);
    } else {
      startJob(lane);
    }
  }
}

void Dispatch::startJob(Lane& lane) {
  Job& job = jobs_[started_++];
  const auto sink = checked(arrow::io::BufferOutputStream::Create());
  const auto writer = checked(arrow::ipc::MakeStreamWriter(sink, terms_.input));
  for (const auto& batch : std::exchange(job.rows, {})) check(writer->WriteRecordBatch(*batch));
  check(writer->Close());
  if (terms_.iterates && !lane.partition) lane.partition = terms_.task->partitions++;
  lane.job = &job;
  lane.heard = job.started = std::chrono::steady_clock::now();
  lane.worker->send(job.endsPartition ? Worker::Request::kLastRows : Worker::Request::kRows, terms_.task->id,
                    lane.partition.value_or(0), std::string_view(*checked(sink->Finish())),
                    terms_.checkInterrupt);
  if (job.endsPartition) lane.partition.reset();
}

void Dispatch::listen() {
  terms_.checkInterrupt();
  std::vector<pollfd> sockets;
  for (const Lane& lane : lanes_) {
    const bool awaited = lane.worker->isBusy() &&
                         (heldBytes_ < kMostHeldBytes || lane.job == nullptr || lane.job == &jobs_.front());
    sockets.push_back({.fd = awaited ? lane.worker->socket() : -1, .events = POLLIN});
  }
  const bool silent = poll(sockets.data(), sockets.size(), kWorkerTickMillis) <= 0;
  for (size_t i = 0; i < lanes_.size(); ++i) {
    if (sockets[i].revents != 0 || (silent && lanes_[i].worker->isBroken())) {
      hear(lanes_[i]);
    } else if (sockets[i].fd >= 0 && lanes_[i].job != nullptr) {
      terms_.patience.check(lanes_[i].heard);
    }
  }
}

void Dispatch::hear(Lane& lane) {
  const auto [answer, body] = lane.worker->receive(terms_.checkInterrupt);
  if (answer == Worker::Answer::kFailed) {
    fail("PYTHON_EXCEPTION"_class, "The Python function {} failed:\n{}", terms_.task->names,
         replaceInvalidUtf8(body->ToString()));
  }
  lane.heard = std::chrono::steady_clock::now();
  if (answer == Worker::Answer::kProfile) return terms_.pool->addProfile(body->ToString());
  if (answer == Worker::Answer::kParse) {
    const std::string type = typeForWorker(parseSchema(body->ToString())).dump();
    return lane.worker->send(Worker::Request::kType, 0, 0, type, terms_.checkInterrupt);
  }
  // A worker may also answer what its last user asked.
  alone_ |= answer == Worker::Answer::kDoneAlone && lane.worker->loaded.contains(terms_.task->id);
  if (lane.job == nullptr) return;
  if (answer != Worker::Answer::kRows) {
    terms_.task->micros += microsSince(lane.job->started);
    terms_.task->rows += lane.job->rowCount;
    std::exchange(lane.job, nullptr)->done = true;
    return;
  }
  const auto reader =
      checked(arrow::ipc::RecordBatchStreamReader::Open(std::make_shared<arrow::io::BufferReader>(body)));
  // The engine trusts types, offsets and text.
  if (!reader->schema()->Equals(*terms_.output))
    fail(ErrorCode::kBadValue, "{} gave the columns {}", terms_.task->names, reader->schema()->ToString());
  int64_t bytes = body->size();
  for (auto& batch : checked(reader->ToRecordBatches())) {
    const arrow::Status valid = batch->ValidateFull();
    if (!valid.ok())
      fail(ErrorCode::kBadValue, "{} gave a value that its type cannot hold: {}", terms_.task->names,
           valid.message());
    heldBytes_ += bytes;
    lane.job->results.emplace_back(std::move(batch), std::exchange(bytes, 0));
  }
}

}  // namespace sandur::connect
