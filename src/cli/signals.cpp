#include "cli/signals.hpp"

#include <pthread.h>

namespace lint::cli {
namespace {

/// Ends the watcher's wait, and does nothing when others send it.
constexpr int wakeUp = SIGURG;

} // namespace

SignalGate::SignalGate() {
    sigemptyset(&watched_);
    for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, wakeUp})
        sigaddset(&watched_, number);
    ::pthread_sigmask(SIG_BLOCK, &watched_, &previous_);
    watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

SignalGate::~SignalGate() {
    watcher_.request_stop();
    ::pthread_kill(watcher_.native_handle(), wakeUp);
    watcher_.join();
    ::pthread_sigmask(SIG_SETMASK, &previous_, nullptr);
}

void SignalGate::watch(const std::stop_token& stop) {
    for (int number = 0; !stop.stop_requested() && ::sigwait(&watched_, &number) == 0;) {
        if (number == wakeUp)
            continue;
        const auto held = hold();
        sigset_t caught;
        sigemptyset(&caught);
        sigaddset(&caught, number);
        // This returns only where the signal is ignored, as under nohup.
        ::pthread_sigmask(SIG_UNBLOCK, &caught, nullptr);
        std::raise(number);
        ::pthread_sigmask(SIG_BLOCK, &caught, nullptr);
    }
}

} // namespace lint::cli
