#include "core/base/interrupt.hpp"

#include <atomic>

#include "core/base/error.hpp"

namespace referee::inline core {
namespace {

constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};
std::atomic<int> pending_signal = 0;

}  // namespace

InterruptGuard::InterruptGuard() {
  struct sigaction recording_action{};
  recording_action.sa_handler = [](int signal_number) { pending_signal = signal_number; };
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals.at(i), nullptr, &previous_.at(i));
    // Under nohup a signal is ignored on purpose.
    if (previous_.at(i).sa_handler != SIG_IGN) sigaction(kSignals.at(i), &recording_action, nullptr);
  }
}

InterruptGuard::~InterruptGuard() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals.at(i), &previous_.at(i), nullptr);
}

void InterruptGuard::throw_if_interrupted() {
  if (pending_signal != 0)
    throw make_retryable_error("os.interrupted",
                               fmt::format("interrupted by signal {}", pending_signal.load()),
                               "run the command again");
}

void reraise_if_interrupted() {
  if (pending_signal != 0) static_cast<void>(std::raise(pending_signal));
}

}  // namespace referee::inline core
