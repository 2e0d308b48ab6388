#include "cli/interrupts.h"

#include <atomic>
#include <csignal>

namespace sandur::cli {
namespace {

std::atomic<Session*> interruptedSession = nullptr;
std::atomic<bool> interruptPending = false;

void onInterrupt(int number) {
  Session* session = interruptedSession;
  if (session != nullptr && !interruptPending.exchange(true)) {
    session->interrupt();
    return;
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

Interrupts::Interrupts(Session& session) {
  interruptedSession = &session;
  // Without SA_RESTART, so that the shell's wait for a key ends.
  struct sigaction action = {};
  action.sa_handler = onInterrupt;
  sigaction(SIGINT, &action, nullptr);
}

Interrupts::~Interrupts() {
  std::signal(SIGINT, SIG_DFL);
  interruptedSession = nullptr;
}

bool Interrupts::clear() { return interruptPending.exchange(false); }

}  // namespace sandur::cli
