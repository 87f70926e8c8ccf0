#include "returnn/history.hpp"

#include "text/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace lint::returnn::facts {
namespace {

std::vector<Period> periodsWith(std::string_view section, std::string_view key, std::string_view word = {}) {
    std::vector<Period> periods;
    for (const Line& line : linesOf(File::Returnn, section, key)) {
        if (word.empty() || hasWord(line.rest, word))
            periods.push_back(line.period);
    }
    return periods;
}

std::vector<Period> periodsOfParameter(const Subject& subject) {
    std::vector<Period> periods;
    std::map<std::string_view, std::vector<Line>> signatures; // Each version of a class has much the same bases.
    for (const Line& type : linesOf(File::Returnn, sectionOf(subject.family), subject.owner)) {
        const std::vector<std::string_view> fields = split(type.rest, '\t');
        for (const std::string_view owner : split(fields.at(2), ' ')) {
            if (hasWord(fields.at(3), fmt::format("{}.{}", owner, subject.name)))
                continue;
            if (!signatures.contains(owner))
                signatures[owner] = linesOf(File::Returnn, "signatures", owner);
            for (Line line : signatures[owner]) {
                const Period both{std::max(type.period.since, line.period.since),
                                  std::min(type.period.until, line.period.until)};
                if (takeUntil(line.rest, '\t') == subject.name && both.since < both.until &&
                    (subject.kind == Subject::Kind::Parameter || !takeUntil(line.rest, '\t').empty()))
                    periods.push_back(both);
            }
        }
    }
    return periods;
}

} // namespace

std::vector<Period> periodsOf(const Subject& subject) {
    switch (subject.kind) {
    case Subject::Kind::Module:
        return periodsWith("modules", subject.name);
    case Subject::Kind::Name: {
        std::vector<Period> periods = periodsWith("modules", subject.owner, subject.name);
        std::ranges::copy(periodsWith("modules", fmt::format("{}.{}", subject.owner, subject.name)),
                          std::back_inserter(periods));
        return periods;
    }
    case Subject::Kind::Class:
        return periodsWith(sectionOf(subject.family), subject.name);
    case Subject::Kind::Parameter:
    case Subject::Kind::Default:
        return periodsOfParameter(subject);
    case Subject::Kind::Optimizer:
        return periodsWith("optimizers", subject.name);
    case Subject::Kind::Behavior:
        return periodsWith("behavior", subject.name);
    }
    return {};
}

std::optional<Release> firstWithBehavior(int version) {
    const std::vector<Period> periods = periodsWith("behavior", std::to_string(version));
    return periods.empty() ? std::nullopt : std::optional(periods.front().since);
}

} // namespace lint::returnn::facts
