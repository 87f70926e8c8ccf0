#include "returnn/returnn_facts.hpp"

#include "returnn/fact_lines.hpp"
#include "syntax/ast.hpp"
#include "text/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

namespace lint::returnn::facts {
namespace {

/// Each fact is worked out when it is first asked for, and then stays where it is.
template <typename T>
class Memo {
public:
    template <typename Make>
    const T& get(Edition edition, std::string_view name, const Make& make) {
        const std::scoped_lock lock(mutex_);
        auto& values = values_[{edition.engine, edition.release}];
        const auto found = values.find(syntax::Name(name));
        return found != values.end() ? found->second : values.emplace(name, make()).first->second;
    }

private:
    std::mutex mutex_;
    std::map<std::pair<Engine, Release>, syntax::NameTable<T>> values_;
};

/// Those that hold for the edition: all of the section, or those with one key. RETURNN's are followed by TensorFlow's.
std::vector<Line> linesAt(Edition edition, std::string_view section, std::optional<std::string_view> key = {}) {
    const auto read = [&](File file) { return key ? linesOf(file, section, *key) : allLines(file, section); };
    if (edition.engine == Engine::Mini)
        return read(File::Mini);
    std::vector<Line> lines = read(File::Returnn);
    std::erase_if(lines, [&](const Line& line) { return !line.period.contains(edition.release); });
    std::ranges::copy(read(File::TensorFlow), std::back_inserter(lines));
    return lines;
}

std::vector<std::string_view> sorted(std::vector<std::string_view> names) {
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
}

std::vector<std::string_view> keysAt(Edition edition, std::string_view section) {
    std::vector<std::string_view> keys;
    std::ranges::transform(linesAt(edition, section), std::back_inserter(keys), &Line::key);
    return sorted(std::move(keys));
}

char markOf(std::string_view name) {
    return name.empty() ? '\0' : static_cast<char>(name.front() + 7 * name.back() + 31 * name.size());
}

/// On the day of a change, both its old and its new line hold. A parameter is then taken if either takes it, and
/// needed only if both need it.
void addParameters(Class& result, std::string_view owner, std::string_view filled, Edition edition) {
    for (Line line : linesAt(edition, "signatures", owner)) {
        Parameter parameter{takeUntil(line.rest, '\t'), takeUntil(line.rest, '\t'), line.rest, owner};
        const auto isIn = [&](std::string_view list) {
            return !list.empty() && hasWord(list, fmt::format("{}.{}", owner, parameter.name));
        };
        if (isIn(result.withheld))
            continue;
        if (isIn(filled))
            parameter.defaultValue = "...";
        const auto known = std::ranges::find(result.parameters, parameter.name, &Parameter::name);
        if (known == result.parameters.end()) {
            result.parameters.push_back(parameter);
            result.marks += markOf(parameter.name);
        } else if (known->owner == owner && known->defaultValue.empty()) {
            *known = parameter;
        }
    }
}

std::optional<Class> readClass(Family family, std::string_view name, Edition edition) {
    std::optional<Class> result;
    for (Line line : linesAt(edition, sectionOf(family), name)) {
        Class& type = result ? *result : result.emplace(Class{.family = family, .name = line.key});
        type.pythonName = takeUntil(line.rest, '\t');
        type.bases = split(takeUntil(line.rest, '\t'), ' ');
        const std::string_view chain = takeUntil(line.rest, '\t');
        type.withheld = takeUntil(line.rest, '\t');
        const std::string_view filled = takeUntil(line.rest, '\t');
        type.open = type.open || line.rest == "open";
        for (const std::string_view owner : split(chain, ' '))
            addParameters(type, owner, filled, edition);
    }
    return result;
}

void addWord(std::string& words, std::string_view word) {
    if (!hasWord(words, word))
        words += fmt::format("{}{}", words.empty() ? "" : " ", word);
}

std::vector<GlobalOption> readOptions(Edition edition) {
    std::vector<GlobalOption> options;
    for (Line line : linesAt(edition, "options")) {
        if (options.empty() || options.back().name != line.key)
            options.push_back({line.key});
        addWord(options.back().readers, takeUntil(line.rest, '\t'));
        for (const std::string_view getter : split(line.rest, ' '))
            addWord(options.back().getters, getter);
    }
    return options;
}

} // namespace

bool Parameter::hasPlainDefault() const {
    return defaultValue == "True" || defaultValue == "False" || defaultValue.find_first_of("'-0123456789") == 0;
}

const Parameter* Class::parameter(std::string_view parameterName) const {
    const char mark = markOf(parameterName);
    for (std::size_t at = marks.find(mark); at != std::string::npos; at = marks.find(mark, at + 1)) {
        if (parameters[at].name == parameterName)
            return &parameters[at];
    }
    return nullptr;
}

std::string_view sectionOf(Family family) {
    constexpr std::array<std::string_view, 4> sections{"layer", "loss", "cell", "dataset"};
    return sections.at(static_cast<std::size_t>(family));
}

std::span<const Class> classes(Family family, Edition edition) {
    static Memo<std::vector<Class>> memo;
    return memo.get(edition, sectionOf(family), [&] {
        std::vector<Class> all;
        for (const std::string_view name : keysAt(edition, sectionOf(family)))
            all.push_back(*findClass(family, name, edition));
        return all;
    });
}

const Class* findClass(Family family, std::string_view name, Edition edition) {
    static std::array<Memo<std::optional<Class>>, 4> memos;
    const std::optional<Class>& found =
        memos.at(static_cast<std::size_t>(family)).get(edition, name, [&] { return readClass(family, name, edition); });
    return found ? &*found : nullptr;
}

std::span<const std::string_view> namesIn(std::string_view module, Edition edition) {
    static Memo<std::vector<std::string_view>> memo;
    return memo.get(edition, module, [&] {
        std::vector<std::string_view> names;
        for (const Line& line : linesAt(edition, "modules", module))
            std::ranges::copy(split(line.rest, ' '), std::back_inserter(names));
        return std::ranges::count(names, "*") > 0 ? std::vector<std::string_view>() : sorted(std::move(names));
    });
}

bool hasName(std::string_view module, std::string_view name, Edition edition) {
    return std::ranges::binary_search(namesIn(module, edition), name);
}

bool hasModule(std::string_view module, Edition edition) {
    return !linesAt(edition, "modules", module).empty();
}

std::vector<std::string_view> moduleNames(Edition edition) {
    return keysAt(edition, "modules");
}

std::string_view moduleForAlias(std::string_view oldName) {
    const std::vector<Line> lines = linesAt({}, "aliases", oldName);
    return lines.empty() ? "" : lines.front().rest;
}

std::span<const std::string_view> optimizerNames(Edition edition) {
    static Memo<std::vector<std::string_view>> memo;
    return memo.get(edition, "", [&] { return keysAt(edition, "optimizers"); });
}

bool GlobalOption::hasGetter(std::string_view getter) const {
    return hasWord(getters, getter);
}

bool GlobalOption::hasReader(std::string_view reader) const {
    return hasWord(readers, reader);
}

std::span<const GlobalOption> globalOptions(Edition edition) {
    static Memo<std::vector<GlobalOption>> memo;
    return memo.get(edition, "", [&] { return readOptions(edition); });
}

const GlobalOption* findGlobalOption(std::string_view name, Edition edition) {
    const auto options = globalOptions(edition);
    const auto found = std::ranges::lower_bound(options, name, {}, &GlobalOption::name);
    return found != options.end() && found->name == name ? &*found : nullptr;
}

int latestBehaviorVersion(Edition edition) {
    static Memo<int> memo;
    return memo.get(edition, "", [&] { return static_cast<int>(keysAt(edition, "behavior").size()); });
}

} // namespace lint::returnn::facts
