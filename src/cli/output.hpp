#pragma once

#include <cstdio>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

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

/// A line on standard error that says what is under way. It shows only on a terminal, and only once a run has taken a
/// while.
class Progress {
public:
    /// `activity` is such as "analysing the model".
    explicit Progress(std::string activity);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() { hide(); }

    /// From now on it is a bar for so many files.
    void count(std::size_t total);
    void advance();
    /// Clears the line for other output, until the next `count` or `advance`.
    void hide();

private:
    void keepDrawing(const std::stop_token& stop);

    std::string activity_;
    std::size_t total_ = 0;
    std::size_t done_ = 0;
    bool isHidden_ = false;
    bool isShown_ = false;
    std::mutex mutex_;
    std::jthread painter_;
};

} // namespace lint::cli
