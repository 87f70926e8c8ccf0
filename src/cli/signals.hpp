#pragma once

#include <csignal>
#include <mutex>
#include <thread>

namespace lint::cli {

/// Lets a signal end the program only while no file is half written. Make it before any other thread.
class SignalGate {
public:
    SignalGate();
    SignalGate(const SignalGate&) = delete;
    SignalGate& operator=(const SignalGate&) = delete;
    ~SignalGate();

    /// Signals wait for as long as the result lives.
    std::unique_lock<std::mutex> hold() { return std::unique_lock(mutex_); }

private:
    void watch(const std::stop_token& stop);

    std::mutex mutex_;
    sigset_t watched_{};
    sigset_t previous_{};
    std::jthread watcher_;
};

} // namespace lint::cli
