#include "serve/connect/python/runs.h"

#include <arrow/array.h>
#include <arrow/c/bridge.h>
#include <arrow/compare.h>
#include <arrow/scalar.h>

#include <algorithm>
#include <ranges>

#include "serve/connect/plan/arrow_status.h"

namespace sandur::connect {
namespace {

using BatchPtr = std::shared_ptr<arrow::RecordBatch>;

class JobRun : public dialect::BatchRun {
 public:
  JobRun(const dialect::BatchCall& call, Dispatch::Terms terms, const RunOptions& options)
      : call_(call), options_(options), dispatch_(std::move(terms)) {}

  void put(ArrowArray* rows) final {
    if (rows != nullptr) {
      const BatchPtr batch = checked(arrow::ImportRecordBatch(rows, dispatch_.terms().input));
      if (batch->num_rows() > 0) add(batch);
      return;
    }
    addLast();
    dispatch_.finish();
    ended_ = true;
  }

  bool take(ArrowArray* results) final {
    const BatchPtr batch = next();
    if (batch) check(arrow::ExportRecordBatch(*batch, results));
    return batch != nullptr;
  }

 protected:
  virtual void add(const BatchPtr& rows) = 0;
  virtual void addLast() = 0;
  virtual BatchPtr next() { return dispatch_.next(ended_); }

  const dialect::BatchCall& call_;
  const RunOptions options_;
  Dispatch dispatch_;
  bool ended_ = false;
};

// Answers each batch before it takes the next. The workers share one that takes long.
class RowRun final : public JobRun {
 public:
  using JobRun::JobRun;

 private:
  int64_t jobsFor(int64_t rows) const {
    const PythonTask& task = *dispatch_.terms().task;
    const auto width = static_cast<int64_t>(dispatch_.width());
    if (task.rows == 0) return options_.rowByRow ? width : 1;
    // What a job must take, for its messages and pandas' own work to count for little.
    const int64_t leastMicros = options_.rowByRow ? 1000 : 5000;
    return dispatch_.isSlow() ? std::clamp<int64_t>(rows * task.micros / task.rows / leastMicros, 1, width)
                              : 1;
  }

  void add(const BatchPtr& rows) override {
    const int64_t count = rows->num_rows();
    const int64_t jobs = jobsFor(count);
    const int64_t size = std::min((count + jobs - 1) / jobs, options_.batchRows);
    for (int64_t first = 0; first < count; first += size) dispatch_.add({rows->Slice(first, size)});
  }

  void addLast() override {}

  BatchPtr next() override {
    if (call_.form != dialect::BatchCall::Form::kScalar) return dispatch_.next(true);
    arrow::RecordBatchVector parts;
    while (BatchPtr part = dispatch_.next(true)) parts.push_back(std::move(part));
    if (!dispatch_.terms().iterates) dispatch_.rest();
    if (parts.empty()) return nullptr;
    return parts.size() == 1 ? parts[0] : checked(arrow::ConcatenateRecordBatches(parts));
  }
};

// A job is one batch of a worker's partition. Few rows are instead cut into as many partitions as the user
// has asked for.
class PartitionRun final : public JobRun {
 public:
  using JobRun::JobRun;

 private:
  void add(const BatchPtr& rows) override {
    held_.push_back(rows);
    heldRows_ += rows->num_rows();
    const int64_t batches = std::clamp<int64_t>(call_.partitions, 1, dispatch_.width());
    streams_ |= heldRows_ > batches * options_.batchRows;
    while (streams_ && heldRows_ >= options_.batchRows) dispatch_.add(cut(options_.batchRows));
  }

  void addLast() override {
    if (streams_ || heldRows_ == 0) {
      if (!streams_ || heldRows_ > 0) dispatch_.add(cut(heldRows_));
      return;
    }
    const int64_t rows = heldRows_;
    const int64_t partitions = std::clamp<int64_t>(call_.partitions, 1, rows);
    for (int64_t i = 0; i < partitions; ++i)
      dispatch_.add(cut((i + 1) * rows / partitions - i * rows / partitions), true);
  }

  arrow::RecordBatchVector cut(int64_t count) {
    arrow::RecordBatchVector rows;
    heldRows_ -= count;
    while (count > 0) {
      BatchPtr& first = held_.front();
      rows.push_back(first->Slice(0, count));
      count -= rows.back()->num_rows();
      first = first->Slice(rows.back()->num_rows());
      if (first->num_rows() == 0) held_.pop_front();
    }
    return rows;
  }

  std::deque<BatchPtr> held_;
  int64_t heldRows_ = 0;
  bool streams_ = false;
};

// A job is one group.
class GroupRun final : public JobRun {
 public:
  using JobRun::JobRun;

 private:
  bool isInGroup(const arrow::RecordBatch& rows, int64_t row) const {
    const auto options = arrow::EqualOptions::Defaults().nans_equal(true).signed_zeros_equal(true);
    for (int i = 0; i < call_.keys; ++i) {
      if (!arrow::ArrayRangeEquals(*group_[0]->column(i), *rows.column(i), 0, 1, row, options)) return false;
    }
    return true;
  }

  void add(const BatchPtr& rows) override {
    for (int64_t first = 0; first < rows->num_rows();) {
      if (!group_.empty() && !isInGroup(*rows, first)) addLast();
      group_.push_back(rows->Slice(first));
      const auto rest = std::views::iota(first + 1, rows->num_rows());
      const int64_t others =
          std::ranges::partition_point(rest, [&](int64_t row) { return isInGroup(*rows, row); }) -
          rest.begin();
      group_.back() = rows->Slice(first, others + 1);
      first += others + 1;
    }
  }

  void addLast() override {
    if (!group_.empty()) dispatch_.add(std::exchange(group_, {}));
  }

  arrow::RecordBatchVector group_;
};

class NumberedRun final : public JobRun {
 public:
  NumberedRun(const dialect::BatchCall& call, Dispatch::Terms terms, int64_t count)
      : JobRun(call, std::move(terms), {}), count_(count) {}

 private:
  void add(const BatchPtr& /*rows*/) override {}

  void addLast() override {
    for (int64_t i = 0; i < count_; ++i) {
      const auto number = checked(arrow::MakeArrayFromScalar(arrow::Int64Scalar(i), 1));
      dispatch_.add({arrow::RecordBatch::Make(dispatch_.terms().input, 1, {number})});
    }
  }

  int64_t count_;
};

}  // namespace

std::unique_ptr<dialect::BatchRun> startNumberedRun(const dialect::BatchCall& call, Dispatch::Terms terms,
                                                    int64_t count) {
  return std::make_unique<NumberedRun>(call, std::move(terms), count);
}

std::unique_ptr<dialect::BatchRun> startRun(const dialect::BatchCall& call, Dispatch::Terms terms,
                                            const RunOptions& options) {
  using enum dialect::BatchCall::Form;
  if (call.partitions > 0) terms.threads = std::min<size_t>(terms.threads, call.partitions);
  if (call.form == kScalar || call.form == kTable)
    return std::make_unique<RowRun>(call, std::move(terms), options);
  if (call.form != kPartitions) return std::make_unique<GroupRun>(call, std::move(terms), options);
  return std::make_unique<PartitionRun>(call, std::move(terms), options);
}

}  // namespace sandur::connect
