#include "report/differences.hpp"

#include "report/legend.hpp"
#include "report/shapes.hpp"
#include "report/table.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace lint::report {
namespace {

using Sides = std::pair<const analysis::LayerInfo*, const analysis::LayerInfo*>;

/// Numbered blocks that differ in the same way share one.
struct Difference {
    std::string name;
    std::string aspect;
    std::string first;
    std::string second;
    std::size_t count = 1;
};

std::string withoutNumbers(std::string_view name) {
    std::string pattern;
    for (const std::string_view part : split(name, '.')) {
        pattern += pattern.empty() ? "" : ".";
        pattern += part.find_first_not_of("0123456789") == std::string_view::npos ? "*" : part;
    }
    return pattern;
}

std::string countText(const std::optional<std::int64_t>& count) {
    return count ? withSeparators(*count) : "?";
}

std::string totalOf(const analysis::Model& model) {
    std::int64_t total = 0;
    for (const analysis::LayerInfo& layer : model.layers) {
        if (layer.built && (!layer.parameters || __builtin_add_overflow(total, *layer.parameters, &total)))
            return "?";
    }
    return withSeparators(total);
}

class Differences {
public:
    void add(const std::string& name, const std::string& aspect, const std::string& first, const std::string& second) {
        if (first == second)
            return;
        const auto [known, isNew] = index_.try_emplace({withoutNumbers(name), aspect, first, second}, rows.size());
        if (isNew) {
            rows.push_back({name.empty() ? "model" : name, aspect, first, second});
        } else {
            rows[known->second].name = known->first[0];
            ++rows[known->second].count;
        }
    }

    void compare(const analysis::LayerInfo& first, const analysis::LayerInfo& second, Legend& legend) {
        add(first.name, "class", first.className, second.className);
        if (shapeText(first.shape) != shapeText(second.shape))
            add(first.name, "shape", legend.shapeText(first.shape), legend.shapeText(second.shape));
        add(first.name, "dtype", dtypeText(first.shape), dtypeText(second.shape));
        add(first.name, "parameters", countText(first.parameters), countText(second.parameters));
    }

    std::vector<Difference> rows;

private:
    std::map<std::vector<std::string>, std::size_t> index_;
};

std::vector<Difference> differencesOf(const analysis::Model& first, const analysis::Model& second, Legend& legend) {
    std::map<std::string_view, Sides> byName;
    std::vector<std::string_view> order;
    for (const analysis::Model* model : {&first, &second}) {
        for (const analysis::LayerInfo& layer : model->layers) {
            const auto [entry, isNew] = byName.try_emplace(layer.name);
            (model == &first ? entry->second.first : entry->second.second) = &layer;
            if (isNew)
                order.push_back(layer.name);
        }
    }
    Differences found;
    for (const std::string_view name : order) {
        const auto [one, other] = byName.at(name);
        if (one != nullptr && other != nullptr) {
            found.compare(*one, *other, legend);
            continue;
        }
        // What lies inside a part that one variant lacks needs no line of its own.
        const analysis::LayerInfo& only = one != nullptr ? *one : *other;
        const auto parent = byName.find(only.scope);
        const std::string kind = only.className.empty() ? "there" : only.className;
        if (parent == byName.end() || (parent->second.first != nullptr && parent->second.second != nullptr))
            found.add(only.name, "class", one != nullptr ? kind : "absent", one != nullptr ? "absent" : kind);
    }
    return found.rows;
}

} // namespace

std::string differenceTable(const NamedModel& first, const NamedModel& second) {
    Legend legend(first.model, second.model);
    const std::vector<Difference> rows = differencesOf(first.model, second.model, legend);
    if (rows.empty())
        return "No class, shape, dtype or number of parameters differs.\n";
    Table table({{first.model.isCode ? "module" : "layer"}, {""}, {"first"}, {"second"}});
    for (const Difference& row : rows)
        table.add({row.count > 1 ? fmt::format("{} ({} times)", row.name, row.count) : row.name, row.aspect, row.first,
                   row.second});
    table.add({"total", "parameters", totalOf(first.model), totalOf(second.model)});
    return fmt::format("first:  {}\nsecond: {}\n\n{}", printable(first.name), printable(second.name),
                       table.fitted() + legend.takeText());
}

} // namespace lint::report
