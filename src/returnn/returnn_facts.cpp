#include "returnn/returnn_facts.hpp"

#include "text/words.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <string>

namespace lint::embedded {
std::string_view returnnFacts(); // The text of returnn_facts.txt; see scripts/cmake/embed.cmake.
}

// A process that checks one config needs few of the facts, so each part is read on first use.
namespace lint::config::facts {
namespace {

std::string_view section(std::string_view name) {
    static const auto sections = [] {
        std::vector<std::pair<std::string_view, std::string_view>> found;
        for (std::string_view rest = embedded::returnnFacts(); !rest.empty();) {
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
    }();
    return std::ranges::find(sections, name, [](const auto& entry) { return entry.first; })->second;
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

std::vector<Record> readRecords(std::string_view sectionName) {
    std::vector<Record> records;
    for (std::string_view rest = section(sectionName); !rest.empty();) {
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
    LazyTable(std::string_view sectionName, T (*parse)(const Record&))
        : records_(readRecords(sectionName)), parse_(parse), values_(records_.size()), parsed_(records_.size()) {}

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

Class parseClass(const Record& record) {
    static const LazyTable<std::vector<Parameter>> signatures("signatures", parseSignature);
    std::string_view rest = record.body;
    Class result{.name = record.name, .pythonName = takeUntil(rest, '\t'), .bases = split(takeUntil(rest, '\t'), ' ')};
    for (const std::string_view id : split(takeUntil(rest, '\t'), ' ')) {
        const std::vector<Parameter>& own = *signatures.find(id);
        result.parameters.insert(result.parameters.end(), own.begin(), own.end());
    }
    result.open = rest == "open";
    return result;
}

const LazyTable<Class>& tableOf(Family family) {
    static const std::array<LazyTable<Class>, 4> tables{
        {{"layer", parseClass}, {"loss", parseClass}, {"cell", parseClass}, {"dataset", parseClass}}};
    return tables.at(static_cast<std::size_t>(family));
}

const LazyTable<std::vector<std::string_view>>& modules() {
    static const LazyTable<std::vector<std::string_view>> table(
        "modules", [](const Record& record) { return split(record.body, ' '); });
    return table;
}

} // namespace

const Parameter* Class::parameter(std::string_view parameterName) const {
    const auto found = std::ranges::find(parameters, parameterName, &Parameter::name);
    return found == parameters.end() ? nullptr : &*found;
}

std::span<const Class> classes(Family family) {
    return tableOf(family).all();
}

const Class* findClass(Family family, std::string_view name) {
    return tableOf(family).find(name);
}

std::span<const std::string_view> namesIn(std::string_view module) {
    const auto* names = modules().find(module);
    return names == nullptr ? std::span<const std::string_view>() : *names;
}

bool hasName(std::string_view module, std::string_view name) {
    return std::ranges::binary_search(namesIn(module), name);
}

bool hasModule(std::string_view module) {
    return findByName(modules().records(), module) != nullptr;
}

std::vector<std::string_view> moduleNames() {
    std::vector<std::string_view> names;
    for (const Record& record : modules().records())
        names.push_back(record.name);
    return names;
}

std::string_view moduleForAlias(std::string_view oldName) {
    static const std::vector<Record> aliases = readRecords("aliases");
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

std::span<const GlobalOption> globalOptions() {
    static const auto options = [] {
        std::vector<GlobalOption> all;
        for (Record record : readRecords("options"))
            all.push_back({record.name, takeUntil(record.body, '\t'), record.body});
        return all;
    }();
    return options;
}

const GlobalOption* findGlobalOption(std::string_view name) {
    const auto options = globalOptions();
    return findByName(options, name);
}

int latestBehaviorVersion() {
    const auto records = readRecords("versions");
    return std::stoi(std::string(std::ranges::find(records, "behavior", &Record::name)->body));
}

std::string_view returnnVersion() {
    const std::vector<Record> versions = readRecords("versions");
    return findByName(versions, "returnn")->body;
}

} // namespace lint::config::facts
