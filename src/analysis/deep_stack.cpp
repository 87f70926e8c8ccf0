#include "analysis/deep_stack.hpp"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <exception>
#include <stdexcept>

namespace lint::analysis {
namespace {

constexpr std::size_t smallestStack = std::size_t{1} << 25;

/// Only the pages that are touched take memory. But clusters limit the address space, of which the heap needs most.
std::size_t stackSize() {
    constexpr rlim_t largest = rlim_t{1} << 30;
    constexpr rlim_t share = 16;
    rlimit space{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &space);
    return std::bit_floor(std::clamp<rlim_t>(space.rlim_cur / share, smallestStack, largest));
}

struct Job {
    const std::function<void()>& work;
    std::exception_ptr failure;
};

void* runJob(void* pointer) {
    Job& job = *static_cast<Job*>(pointer);
    try {
        job.work();
    } catch (...) {
        job.failure = std::current_exception();
    }
    return nullptr;
}

bool runWith(std::size_t size, Job& job) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, size);
    pthread_t thread;
    const bool started = pthread_create(&thread, &attributes, runJob, &job) == 0;
    pthread_attr_destroy(&attributes);
    return started && pthread_join(thread, nullptr) == 0;
}

bool isOnDeepStack() {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return false;
    std::size_t size = 0;
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
    return size == stackSize();
}

} // namespace

void runOnDeepStack(const std::function<void()>& work) {
    if (isOnDeepStack())
        return work();
    Job job{work, nullptr};
    for (std::size_t size = stackSize(); !runWith(size, job); size /= 2) {
        if (size <= smallestStack)
            throw std::runtime_error("no thread could be started");
    }
    if (job.failure)
        std::rethrow_exception(job.failure);
}

} // namespace lint::analysis
