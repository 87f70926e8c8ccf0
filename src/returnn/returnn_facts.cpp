#include "returnn/returnn_facts.hpp"

#include "text/words.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <string>

namespace lint::embedded {
std::string_view returnnFacts(); // The text of returnn_facts.txt; see scripts/cmake/embed.cmake.
std::string_view miniReturnnFacts();
} // namespace lint::embedded

// A process that checks one config needs few of the facts, so each part is read on first use.
namespace lint::config::facts {
namespace {

using Sections = std::vector<std::pair<std::string_view, std::string_view>>;

Sections sectionsOf(std::string_view rest) {
    Sections found;
    while (!rest.empty()) {
        const std::string_view line = takeUntil(rest, '\n');
        if (!line.starts_with('['))
            continue;
        if (!found.empty())
            found.back().second.remove_suffix(line.size() + 1 + rest.size());
        found.emplace_back(line.substr(1, line.size() - 2), rest);
        if (line == "[modules]") // The last and by far the largest.
            break;
    }
    return found;
}

/// Empty where the engine has no such section.
template <Engine engine = Engine::Returnn>
std::string_view section(std::string_view name) {
    static const Sections sections =
        sectionsOf(engine == Engine::Mini ? embedded::miniReturnnFacts() : embedded::returnnFacts());
    const auto found = std::ranges::find(sections, name, &Sections::value_type::first);
    return found != sections.end() ? found->second : "";
}

template <typename Range>
auto findByName(Range& sorted, std::string_view name) -> decltype(&sorted[0]) {
    const auto found = std::lower_bound(sorted.begin(), sorted.end(), name,
                                        [](const auto& entry, std::string_view key) { return entry.name < key; });
    return found != sorted.end() && found->name == name ? &*found : nullptr;
}

bool hasWord(std::string_view words, std::string_view word) {
    while (!words.empty()) {
        if (takeUntil(words, ' ') == word)
            return true;
    }
    return false;
}

/// The first field of a line, and the rest of it together with the indented lines below.
struct Record {
    std::string_view name;
    std::string_view body;
};

std::vector<Record> readRecords(std::string_view text) {
    std::vector<Record> records;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view start = rest;
        std::string_view line = takeUntil(rest, '\n');
        const std::string_view name = takeUntil(line, '\t');
        while (rest.starts_with('\t'))
            takeUntil(rest, '\n');
        std::string_view body = start.substr(0, start.size() - rest.size() - 1);
        body.remove_prefix(std::min(name.size() + 1, body.size()));
        records.push_back({name, body});
    }
    return records;
}

/// Sorted records, each of which is turned into a `T` when it is first asked for.
template <typename T>
class LazyTable {
public:
    LazyTable(std::string_view text, T (*parse)(const Record&))
        : records_(readRecords(text)), parse_(parse), values_(records_.size()), parsed_(records_.size()) {}

    const std::vector<Record>& records() const { return records_; }

    const T* find(std::string_view name) const {
        const Record* record = findByName(records_, name);
        return record == nullptr ? nullptr : &at(static_cast<std::size_t>(record - records_.data()));
    }

    std::span<const T> all() const {
        for (std::size_t index = 0; index < records_.size(); ++index)
            at(index);
        return values_;
    }

private:
    const T& at(std::size_t index) const {
        std::call_once(parsed_[index], [&] { values_[index] = parse_(records_[index]); });
        return values_[index];
    }

    std::vector<Record> records_;
    T (*parse_)(const Record&);
    mutable std::vector<T> values_;
    mutable std::vector<std::once_flag> parsed_;
};

std::vector<Parameter> parseSignature(const Record& record) {
    std::vector<Parameter> parameters;
    const std::string_view owner = record.name.substr(0, record.name.find('#'));
    for (std::string_view line : split(record.body, '\n')) {
        line.remove_prefix(1);
        parameters.push_back({takeUntil(line, '\t'), takeUntil(line, '\t'), takeUntil(line, '\t'), owner});
    }
    return parameters;
}

template <Engine engine>
Class parseClass(const Record& record) {
    static const LazyTable<std::vector<Parameter>> signatures(section<engine>("signatures"), parseSignature);
    std::string_view rest = record.body;
    Class result{.name = record.name, .pythonName = takeUntil(rest, '\t'), .bases = split(takeUntil(rest, '\t'), ' ')};
    for (const std::string_view id : split(takeUntil(rest, '\t'), ' ')) {
        const std::vector<Parameter>& own = *signatures.find(id);
        result.parameters.insert(result.parameters.end(), own.begin(), own.end());
    }
    result.open = rest == "open";
    return result;
}

template <Engine engine>
const LazyTable<Class>& tableOf(Family family) {
    static const std::array<LazyTable<Class>, 4> tables{{{section<engine>("layer"), parseClass<engine>},
                                                         {section<engine>("loss"), parseClass<engine>},
                                                         {section<engine>("cell"), parseClass<engine>},
                                                         {section<engine>("dataset"), parseClass<engine>}}};
    return tables.at(static_cast<std::size_t>(family));
}

const LazyTable<Class>& tableOf(Family family, Engine engine) {
    return engine == Engine::Mini ? tableOf<Engine::Mini>(family) : tableOf<Engine::Returnn>(family);
}

using ModuleTable = LazyTable<std::vector<std::string_view>>;

template <Engine engine>
const ModuleTable& modules() {
    static const ModuleTable table(section<engine>("modules"),
                                   [](const Record& record) { return split(record.body, ' '); });
    return table;
}

const ModuleTable& modules(Engine engine) {
    return engine == Engine::Mini ? modules<Engine::Mini>() : modules<Engine::Returnn>();
}

template <Engine engine>
std::span<const GlobalOption> optionsOf() {
    static const auto options = [] {
        std::vector<GlobalOption> all;
        for (Record record : readRecords(section<engine>("options")))
            all.push_back({record.name, takeUntil(record.body, '\t'), record.body});
        return all;
    }();
    return options;
}

} // namespace

const Parameter* Class::parameter(std::string_view parameterName) const {
    const auto found = std::ranges::find(parameters, parameterName, &Parameter::name);
    return found == parameters.end() ? nullptr : &*found;
}

std::span<const Class> classes(Family family, Engine engine) {
    return tableOf(family, engine).all();
}

const Class* findClass(Family family, std::string_view name, Engine engine) {
    return tableOf(family, engine).find(name);
}

std::span<const std::string_view> namesIn(std::string_view module, Engine engine) {
    const auto* names = modules(engine).find(module);
    return names == nullptr ? std::span<const std::string_view>() : *names;
}

bool hasName(std::string_view module, std::string_view name, Engine engine) {
    return std::ranges::binary_search(namesIn(module, engine), name);
}

bool hasModule(std::string_view module, Engine engine) {
    return findByName(modules(engine).records(), module) != nullptr;
}

std::vector<std::string_view> moduleNames(Engine engine) {
    std::vector<std::string_view> names;
    for (const Record& record : modules(engine).records())
        names.push_back(record.name);
    return names;
}

std::string_view moduleForAlias(std::string_view oldName) {
    static const std::vector<Record> aliases = readRecords(section("aliases"));
    const Record* alias = findByName(aliases, oldName);
    return alias == nullptr ? "" : alias->body;
}

std::span<const std::string_view> optimizerNames() {
    static const std::vector<std::string_view> names = split(section("optimizers"), '\n');
    return names;
}

bool GlobalOption::hasGetter(std::string_view getter) const {
    return hasWord(getters, getter);
}

bool GlobalOption::hasReader(std::string_view reader) const {
    return hasWord(readers, reader);
}

std::span<const GlobalOption> globalOptions(Engine engine) {
    return engine == Engine::Mini ? optionsOf<Engine::Mini>() : optionsOf<Engine::Returnn>();
}

const GlobalOption* findGlobalOption(std::string_view name, Engine engine) {
    const auto options = globalOptions(engine);
    return findByName(options, name);
}

int latestBehaviorVersion() {
    const auto records = readRecords(section("versions"));
    return std::stoi(std::string(std::ranges::find(records, "behavior", &Record::name)->body));
}

std::string_view returnnVersion() {
    const std::vector<Record> versions = readRecords(section("versions"));
    return findByName(versions, "returnn")->body;
}

} // namespace lint::config::facts
