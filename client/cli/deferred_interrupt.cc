#include "client/cli/deferred_interrupt.h"

#include <semaphore.h>

#include <atomic>

namespace hopwave::cli {
namespace {

// A handler may post to a semaphore, but not run a stop's callbacks. A thread does that for it.
sem_t wake_watcher;
std::atomic<int> deferred_signal = 0;

void Defer(int number) {
  deferred_signal = number;
  sem_post(&wake_watcher);
}

}  // namespace

DeferredInterrupt::DeferredInterrupt() {
  sem_init(&wake_watcher, 0, 0);
  watcher_ = std::thread([this] {
    while (sem_wait(&wake_watcher) != 0) continue;
    stop_.request_stop();
  });
  for (size_t i = 0; i < kSignals.size(); ++i) {
    earlier_handlers_[i] = signal(kSignals[i], Defer);
    if (earlier_handlers_[i] == SIG_IGN) signal(kSignals[i], SIG_IGN);
  }
}

DeferredInterrupt::~DeferredInterrupt() {
  for (size_t i = 0; i < kSignals.size(); ++i) signal(kSignals[i], earlier_handlers_[i]);
  sem_post(&wake_watcher);
  watcher_.join();
  if (const int number = deferred_signal.exchange(0)) raise(number);
}

}  // namespace hopwave::cli
