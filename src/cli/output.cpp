#include "cli/output.hpp"

#include "project/disk.hpp"
#include "text/unicode.hpp"

#include <fmt/core.h>

#include <unistd.h>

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

Progress::Progress(std::size_t total)
    : total_(total), enabled_(isTerminal(stderr)), nextDrawing_(std::chrono::steady_clock::now() + 500ms) {}

void Progress::advance() {
    ++done_;
    const auto now = std::chrono::steady_clock::now();
    if (!enabled_ || now < nextDrawing_ || done_ >= total_)
        return;
    constexpr std::size_t width = 30;
    tell(fmt::format("\r[{:<{}}] {} of {} files", std::string(width * done_ / total_, '#'), width, done_, total_));
    shown_ = true;
    nextDrawing_ = now + 50ms;
}

void Progress::hide() {
    if (shown_)
        tell("\r\x1b[K");
    shown_ = false;
}

} // namespace lint::cli
