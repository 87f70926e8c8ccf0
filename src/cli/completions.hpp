#pragma once

#include <string>
#include <vector>

namespace lint::cli {

/// What a shell needs to know of a flag or a command.
struct Completable {
    std::string name;
    std::string help;
    bool takesValue = false;
    std::vector<std::string> values; ///< Where there are none, a value is a path.
    std::vector<Completable> flags;
};

/// `shell` is bash, zsh or fish.
std::string completionScript(const std::string& shell, const std::vector<Completable>& commands);

} // namespace lint::cli
