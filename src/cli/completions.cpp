#include "cli/completions.hpp"

#include "report/escapes.hpp"

#include <fmt/core.h>

namespace lint::cli {
namespace {

std::string spaced(const std::vector<std::string>& words) {
    std::string text;
    for (const std::string& word : words)
        text += (text.empty() ? "" : " ") + word;
    return text;
}

std::string namesOf(const std::vector<Completable>& items) {
    std::string text;
    for (const Completable& item : items)
        text += (text.empty() ? "" : " ") + item.name;
    return text;
}

std::string bash(const std::vector<Completable>& commands) {
    std::string cases;
    for (const Completable& command : commands) {
        for (const Completable& flag : command.flags) {
            if (flag.takesValue)
                cases += fmt::format("    {}:{}:*) words='{}' ;;\n", command.name, flag.name, spaced(flag.values));
        }
        cases += fmt::format("    {0}:*:-*) words='{1}' ;;\n    {0}:*) words='{2}' ;;\n", command.name,
                             namesOf(command.flags), spaced(command.values));
    }
    return fmt::format(R"sh(_returnn_lint() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} words='{} --help --version'
  ((COMP_CWORD > 1)) && case ${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD - 1]}}:$current in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _returnn_lint returnn-lint
)sh",
                       namesOf(commands), cases);
}

std::string zsh(const std::vector<Completable>& commands) {
    const auto quoted = [](const std::string& help) {
        return report::escaped(help, {{'\'', "'\\''"}, {'[', "\\["}, {']', "\\]"}});
    };
    const auto action = [](const Completable& item) {
        return item.values.empty() ? "_files" : "(" + spaced(item.values) + ")";
    };
    std::string names;
    std::string cases;
    for (const Completable& command : commands) {
        names += fmt::format("    '{}:{}'\n", command.name, quoted(command.help));
        cases += fmt::format("  {}) _arguments \\\n", command.name);
        for (const Completable& flag : command.flags)
            cases += fmt::format("    '*{}[{}]{}' \\\n", flag.name, quoted(flag.help),
                                 flag.takesValue ? ":value:" + action(flag) : "");
        cases += fmt::format("    '*:argument:{}' ;;\n", action(command));
    }
    return fmt::format("#compdef returnn-lint\nif ((CURRENT == 2)); then\n  local -a subcommands=(\n{}  )\n  _describe "
                       "command subcommands\n"
                       "  return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in\n{}esac\n",
                       names, cases);
}

std::string fish(const std::vector<Completable>& commands) {
    const auto quoted = [](const std::string& help) { return report::escaped(help, {{'\'', "\\'"}}); };
    std::string text;
    for (const Completable& command : commands) {
        const std::string inCommand =
            fmt::format("complete -c returnn-lint -n '__fish_seen_subcommand_from {}'", command.name);
        text += fmt::format("complete -c returnn-lint -n __fish_use_subcommand -f -a {} -d '{}'\n", command.name,
                            quoted(command.help));
        if (!command.values.empty())
            text += fmt::format("{} -f -a '{}'\n", inCommand, spaced(command.values));
        for (const Completable& flag : command.flags) {
            const std::string value = !flag.takesValue      ? ""
                                      : flag.values.empty() ? " -r"
                                                            : " -x -a '" + spaced(flag.values) + "'";
            text += fmt::format("{} -l {}{} -d '{}'\n", inCommand, flag.name.substr(2), value, quoted(flag.help));
        }
    }
    return text;
}

} // namespace

std::string completionScript(const std::string& shell, const std::vector<Completable>& commands) {
    return shell == "bash" ? bash(commands) : shell == "zsh" ? zsh(commands) : fish(commands);
}

} // namespace lint::cli
