#pragma once

#include <chrono>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace lint::cli {

using OwnedFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Standard output, or the file of `--output-file`. Throws `project::Error` where it cannot be written.
class Output {
public:
    explicit Output(const std::string& path = {});

    void write(std::string_view text);
    std::FILE* stream() const { return file_ ? file_.get() : stdout; }

private:
    std::string name_;
    OwnedFile file_{nullptr, std::fclose};
};

/// Decides `--color`, with `NO_COLOR` and `FORCE_COLOR` behind it.
bool wantsColour(std::string_view choice, std::FILE* stream);

/// Writes to standard error.
void tell(std::string_view text);
/// Writes one line to standard error, in the program's name.
void complain(std::string_view problem);

/// A bar on standard error. It shows only on a terminal, and only once a run has taken a while.
class Progress {
public:
    explicit Progress(std::size_t total);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() { hide(); }

    void advance();
    /// Clears the line for other output.
    void hide();

private:
    std::size_t total_;
    std::size_t done_ = 0;
    bool enabled_;
    bool shown_ = false;
    std::chrono::steady_clock::time_point nextDrawing_;
};

} // namespace lint::cli
