#include "rules/pages.hpp"

#include "text/words.hpp"

namespace lint::rules {

std::string pageText(const Rule& rule) {
    std::string text;
    for (const std::string_view line : split(rule.page, '\n')) {
        if (!line.starts_with("<!--"))
            text.append(line) += '\n';
    }
    return text;
}

std::string summaryOf(const Rule& rule) {
    std::string text;
    std::string_view rest = rule.page;
    takeUntil(rest, '\n');
    while (!rest.empty()) {
        const std::string_view line = takeUntil(rest, '\n');
        if (line.empty() && !text.empty())
            break;
        text.append(text.empty() ? "" : " ").append(line);
    }
    return text;
}

std::string descriptionOf(const Rule& rule) {
    constexpr std::string_view heading = "\n## What it checks\n\n";
    const std::size_t start = rule.page.find(heading);
    const std::string_view section = start == std::string_view::npos ? "" : rule.page.substr(start + heading.size());
    return summaryOf(rule) + "\n\n" + std::string(section.substr(0, section.find("\n\n")));
}

std::optional<std::string> checkRuleName(std::string_view name) {
    if (findRule(name) != nullptr)
        return std::nullopt;
    std::vector<std::string_view> names;
    for (const Rule& rule : allRules())
        names.push_back(rule.name);
    const auto meant = closestWord(name, names);
    return "there is no rule " + inQuotes(name) +
           (meant ? "; did you mean " + inQuotes(*meant) + "?" : "; `returnn-lint explain` lists them");
}

} // namespace lint::rules
