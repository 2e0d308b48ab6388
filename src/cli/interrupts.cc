#include "cli/interrupts.h"

#include <sys/time.h>

#include <atomic>
#include <csignal>

namespace sandur::cli {
namespace {

std::atomic<Session*> interruptedSession = nullptr;
std::atomic<bool> interruptPending = false;

// DuckDB forgets an interrupt that comes just before a query starts, so it is repeated until clear().
void repeatInterrupt(bool on) {
  const timeval period{0, on ? 50'000 : 0};
  const itimerval timer{period, period};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

void onTimer(int /*number*/) {
  if (Session* session = interruptedSession; session != nullptr && interruptPending) session->interrupt();
}

void onInterrupt(int number) {
  Session* session = interruptedSession;
  if (session != nullptr && !interruptPending.exchange(true)) {
    session->interrupt();
    repeatInterrupt(true);
    return;
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

Interrupts::Interrupts(Session& session) {
  interruptedSession = &session;
  std::signal(SIGALRM, onTimer);
  // Without SA_RESTART, so that the shell's wait for a key ends.
  struct sigaction action = {};
  action.sa_handler = onInterrupt;
  sigaction(SIGINT, &action, nullptr);
}

Interrupts::~Interrupts() {
  std::signal(SIGINT, SIG_DFL);
  interruptedSession = nullptr;
  clear();
}

bool Interrupts::clear() {
  repeatInterrupt(false);
  return interruptPending.exchange(false);
}

}  // namespace sandur::cli
