#include "config/job.hpp"

#include "text/paths.hpp"
#include "text/words.hpp"

#include <algorithm>

namespace lint::config {
namespace {

/// As a shell splits them, with quotes but without any expansion.
std::vector<std::string> wordsOf(std::string_view script) {
    std::vector<std::string> words;
    char quote = 0;
    bool isInWord = false;
    for (const char c : script) {
        if (quote == 0 && std::string_view(" \t\r\n").find(c) != std::string_view::npos) {
            isInWord = false;
            continue;
        }
        if (!std::exchange(isInWord, true))
            words.emplace_back();
        if (quote == 0 ? c == '"' || c == '\'' : c == quote)
            quote = quote == 0 ? c : '\0';
        else
            words.back() += c;
    }
    return words;
}

std::string withoutComments(std::string_view script) {
    std::string text;
    for (const std::string_view line : split(script, '\n')) {
        if (!trimmed(line).starts_with('#'))
            text.append(line).append("\n");
    }
    return text;
}

std::string_view fileName(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

} // namespace

JobCommand jobCommandFor(const std::string& configPath, const FileSystem& files) {
    const std::string folder = folderOf(absolutePath(configPath, files.workingFolder()));
    auto script = files.read(absolutePath("rnn.sh", folder));
    if (!script)
        script = files.read(absolutePath("../work/rnn.sh", folder));
    const std::vector<std::string> words = wordsOf(withoutComments(script.value_or("")));
    const auto program = std::ranges::find(words, "rnn.py", fileName);
    if (program == words.end())
        return {};
    JobCommand command{.returnnRoot = folderOf(absolutePath(*program, folder))};
    for (auto word = words.begin(); word != program; ++word) {
        if (word->starts_with('/') && fileName(*word).starts_with("python"))
            command.interpreter = absolutePath(*word, folder);
    }
    for (auto word = std::ranges::find(program, words.end(), fileName(configPath), fileName);
         word != words.end() && word + 1 != words.end(); ++word) {
        if (word->starts_with("++"))
            command.overrides.emplace_back(word->substr(2), word[1]);
    }
    return command;
}

std::string jobAliasFor(const std::string& configPath, const FileSystem& files) {
    constexpr std::string_view prefix = "ALIAS: ";
    const std::string folder = folderOf(absolutePath(configPath, files.workingFolder()));
    if (fileName(folder) != "output" && fileName(folder) != "work")
        return {};
    const std::string info = files.read(absolutePath("../info", folder)).value_or("");
    for (const std::string_view line : split(info, '\n')) {
        if (line.starts_with(prefix))
            return std::string(trimmed(line.substr(prefix.size())));
    }
    return {};
}

} // namespace lint::config
