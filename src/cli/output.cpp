#include "cli/output.hpp"

#include "project/disk.hpp"
#include "text/unicode.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <cstdlib>

namespace lint::cli {
namespace {

using namespace std::chrono_literals;

std::string_view environment(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

bool isTerminal(std::FILE* stream) {
    return ::isatty(::fileno(stream)) != 0 && environment("TERM") != "dumb";
}

} // namespace

Output::Output(const std::string& path) : name_(path.empty() ? "standard output" : path) {
    if (path.empty())
        return;
    file_.reset(std::fopen(path.c_str(), "wb"));
    if (!file_)
        throw project::systemError("write", path);
}

void Output::write(std::string_view text) {
    if (!text.empty() &&
        (std::fwrite(text.data(), 1, text.size(), stream()) != text.size() || std::fflush(stream()) != 0))
        throw project::systemError("write", name_);
}

bool wantsColour(std::string_view choice, std::FILE* stream) {
    if (choice != "auto")
        return choice == "always";
    return environment("NO_COLOR").empty() && (!environment("FORCE_COLOR").empty() || isTerminal(stream));
}

void tell(std::string_view text) {
    if (!text.empty())
        std::fwrite(text.data(), 1, text.size(), stderr);
}

void complain(std::string_view problem) {
    tell("returnn-lint: " + printable(problem) + "\n");
}

Progress::Progress(std::string activity) : activity_(std::move(activity)) {
    if (isTerminal(stderr))
        painter_ = std::jthread([this](const std::stop_token& stop) { keepDrawing(stop); });
}

void Progress::keepDrawing(const std::stop_token& stop) {
    // Signals are for the threads that know whether a file is being written.
    sigset_t all;
    sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
    const auto start = std::chrono::steady_clock::now();
    std::condition_variable_any never;
    std::unique_lock lock(mutex_);
    for (auto pause = 500ms; !never.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); }); pause = 100ms) {
        if (isHidden_)
            continue;
        constexpr std::size_t width = 30;
        const std::string state = total_ == 0
                                      ? activity_
                                      : fmt::format("[{:<{}}] {} of {} files", std::string(width * done_ / total_, '#'),
                                                    width, done_, total_);
        tell(fmt::format("\r{}, {} s\x1b[K", state, (std::chrono::steady_clock::now() - start) / 1s));
        isShown_ = true;
    }
}

void Progress::count(std::size_t total) {
    const std::scoped_lock lock(mutex_);
    total_ = total;
    done_ = 0;
    isHidden_ = false;
}

void Progress::advance() {
    const std::scoped_lock lock(mutex_);
    ++done_;
    isHidden_ = false;
}

void Progress::hide() {
    const std::scoped_lock lock(mutex_);
    if (isShown_)
        tell("\r\x1b[K");
    isShown_ = false;
    isHidden_ = true;
}

} // namespace lint::cli
