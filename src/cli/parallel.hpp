#pragma once

#include "analysis/deep_stack.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

namespace lint::cli {

/// Calls `work(0)` to `work(count - 1)` on up to `jobs` threads, and passes the results to `deliver` in that order,
/// one at a time. Work runs only a little ahead of delivery, which bounds the memory. The first exception ends the run.
template <typename Work, typename Deliver>
void forEachInOrder(std::size_t count, std::size_t jobs, Work work, Deliver deliver) {
    const std::size_t lookAhead = 8 * jobs;
    std::mutex mutex;
    std::condition_variable changed;
    std::map<std::size_t, decltype(work(count))> ready;
    std::size_t started = 0;
    std::size_t delivered = 0;
    std::exception_ptr failure;

    const auto takeTurns = [&] {
        std::unique_lock lock(mutex);
        while (true) {
            changed.wait(lock, [&] { return failure || started < delivered + lookAhead; });
            if (failure || started == count)
                return;
            const std::size_t index = started++;
            try {
                lock.unlock();
                auto result = work(index);
                lock.lock();
                ready.emplace(index, std::move(result));
                for (; !failure && ready.contains(delivered); ++delivered)
                    deliver(std::move(ready.extract(delivered).mapped()));
            } catch (...) {
                if (!lock.owns_lock())
                    lock.lock();
                failure = std::current_exception();
            }
            changed.notify_all();
        }
    };
    const auto run = [&] {
        try {
            analysis::runOnDeepStack(takeTurns);
        } catch (const std::runtime_error&) {
            takeTurns(); // No thread is to be had, which each analysis then reports.
        }
    };
    {
        std::vector<std::jthread> helpers;
        for (std::size_t job = 1; job < std::min(jobs, count); ++job)
            helpers.emplace_back(run);
        run();
    }
    if (failure)
        std::rethrow_exception(failure);
}

} // namespace lint::cli
