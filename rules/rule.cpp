#include "rules/rule.hpp"

#include "python/value/value.hpp"
#include "text/source.hpp"
#include "text/words.hpp"

#include <algorithm>

namespace lint::rules {

Finding& Reporter::add(Severity severity, Span span, std::string message) {
    return findings_.emplace_back(Finding{.rule = std::string(rule_),
                                          .severity = severity,
                                          .span = span.orElse({0, 0, 0}),
                                          .message = std::move(message)});
}

const Rule* findRule(std::string_view name) {
    const auto rules = allRules();
    const auto found = std::ranges::find(rules, name, &Rule::name);
    return found == rules.end() ? nullptr : &*found;
}

void suggest(Finding& finding, const SourceSet& sources, Span written, std::string_view word,
             const std::vector<std::string_view>& candidates) {
    const std::vector<std::string> close = closestWords(word, candidates);
    if (!close.empty())
        finding.help = didYouMean(close);
    if (close.size() != 1)
        return;
    const std::string& meant = close[0];
    // Only a name or a plain literal can be respelt: a computed string has no place that holds the word.
    const std::string_view text = sources.text(written);
    const bool literal = text.size() == word.size() + 2 && (text[0] == '"' || text[0] == '\'');
    if (text.substr(literal ? 1 : 0, literal ? word.size() : text.size()) != word || word.empty() ||
        meant.find_first_of("\"'\\\r\n") != std::string::npos)
        return;
    const Span place = literal ? Span{written.file, written.begin + 1, written.end - 1} : written;
    finding.fix = Fix{"replace with " + inQuotes(meant), {{place, meant}}, false};
}

void labelCalls(Finding& finding, const python::CallSite* calls) {
    constexpr int most = 3;
    for (int shown = 0; calls != nullptr && shown < most; calls = calls->caller, ++shown)
        finding.label(calls->span, "in this call of " + std::string(calls->function));
}

} // namespace lint::rules
