#pragma once

#include <arrow/record_batch.h>

#include <deque>

#include "serve/connect/python/worker_pool.h"

namespace sandur::connect {

// Gives the jobs of one run to workers, and gives back their results in the jobs' order. It starts with one
// worker, and takes more once the task has proved slow. It holds few jobs and results at a time.
class Dispatch {
 public:
  struct Terms {
    std::shared_ptr<WorkerPool> pool;
    std::shared_ptr<PythonTask> task;
    std::shared_ptr<arrow::Schema> input;
    std::shared_ptr<arrow::Schema> output;
    size_t threads = 1;  // the most workers, for all runs of the task together
    InterruptCheck checkInterrupt;
    // Whether the function iterates over a partition, which is all the jobs that one worker gets.
    bool iterates = false;
    Patience patience;
  };

  explicit Dispatch(Terms terms);
  Dispatch(const Dispatch&) = delete;
  // Ends the workers that do not finish their jobs at once.
  ~Dispatch();

  const Terms& terms() const { return terms_; }
  // How many workers it may use.
  size_t width() const;
  bool isSlow() const;

  void add(arrow::RecordBatchVector rows, bool endsPartition = false);
  // No job follows.
  void finish() { finished_ = true; }
  // Null when all results have been given; unless `all`, also when it has room for another job.
  std::shared_ptr<arrow::RecordBatch> next(bool all);
  // Lets others use the workers until the next job. Only when all results have been given.
  void rest();

 private:
  using Time = std::chrono::steady_clock::time_point;

  struct Job {
    arrow::RecordBatchVector rows;
    bool endsPartition = false;
    int64_t rowCount = 0;
    Time started;
    bool done = false;
    std::deque<std::pair<std::shared_ptr<arrow::RecordBatch>, int64_t>> results;  // each with its bytes
  };

  struct Lane {
    std::unique_ptr<Worker> worker;
    Job* job = nullptr;
    std::optional<int64_t> partition;  // that it is in the middle of
    Time heard;                        // or was given its job
  };

  void assign();
  void startJob(Lane& lane);
  void listen();
  void hear(Lane& lane);
  void leave(Lane& lane, Time deadline);

  Terms terms_;
  std::deque<Job> jobs_;
  size_t started_ = 0;  // the first of the jobs
  std::vector<Lane> lanes_;
  int64_t heldBytes_ = 0;
  bool finished_ = false;
  bool alone_ = false;  // the function wants all rows in one partition
};

}  // namespace sandur::connect
