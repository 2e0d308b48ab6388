#pragma once

#include <duckdb/function/aggregate_function.hpp>
#include <duckdb/main/client_context.hpp>
#include <memory>

#include "engine/native/memory_account.h"

// For aggregates whose groups each hold a container, in memory that counts against the limit.
namespace sandur::engine {

struct AccountBinding final : duckdb::FunctionData {
  explicit AccountBinding(std::shared_ptr<MemoryAccount> memory) : memory(std::move(memory)) {}
  explicit AccountBinding(duckdb::ClientContext& context)
      : memory(std::make_shared<MemoryAccount>(*context.db)) {}
  duckdb::unique_ptr<FunctionData> Copy() const override { return duckdb::make_uniq<AccountBinding>(memory); }
  bool Equals(const FunctionData& /*other*/) const override { return true; }

  std::shared_ptr<MemoryAccount> memory;
};

// DuckDB moves a state as plain bytes, so it holds a bare pointer, which is null until a value comes.
template <typename Container>
struct AccountedState {
  struct Held {
    explicit Held(std::shared_ptr<MemoryAccount> account) : memory(std::move(account)), values(memory.get()) {
      memory->take(sizeof *this);
    }
    Held(const Held&) = delete;
    Held& operator=(const Held&) = delete;
    ~Held() { memory->giveBack(sizeof *this); }

    std::shared_ptr<MemoryAccount> memory;
    Container values;
  };

  Container& open(const duckdb::AggregateInputData& data) {
    if (held == nullptr) held = new Held(data.bind_data->Cast<AccountBinding>().memory);
    return held->values;
  }

  Held* held;
};

struct AccountedOperation {
  template <typename State>
  static void Initialize(State& state) {
    state.held = nullptr;
  }
  template <typename State>
  static void Destroy(State& state, duckdb::AggregateInputData&) {
    delete state.held;
  }
  static bool IgnoreNull() { return true; }
};

}  // namespace sandur::engine
