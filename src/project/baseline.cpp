#include "project/baseline.hpp"

#include "project/disk.hpp"
#include "text/paths.hpp"
#include "text/unicode.hpp"

#include <nlohmann/json.hpp>

#include <tuple>

namespace lint::project {

using nlohmann::json;

bool Baseline::Key::operator<(const Key& other) const {
    return std::tie(rule, layer, code) < std::tie(other.rule, other.layer, other.code);
}

Baseline::Baseline(const std::string& path) : folder_(folderOf(path)) {}

Baseline Baseline::parse(std::string_view text, const std::string& path) {
    try {
        const json document = json::parse(text);
        if (document.at("version") != 1)
            throw Error(path + ": this release reads only version 1 of the baseline");
        Baseline baseline(path);
        for (const json& entry : document.at("findings").get_ref<const json::array_t&>()) {
            const auto field = [&](const char* name) { return entry.at(name).get<std::string>(); };
            baseline.counts_[field("file")][{field("rule"), field("layer"), field("code")}] +=
                entry.at("count").get_ref<const json::number_unsigned_t&>();
        }
        return baseline;
    } catch (const json::exception& error) {
        throw Error(path + " is no baseline: " + error.what());
    }
}

std::string Baseline::text() const {
    // A line for each entry, in sorted order, so that changes are easy to review and to merge.
    std::string entries;
    for (const auto& [file, counts] : counts_) {
        for (const auto& [key, count] : counts) {
            entries += entries.empty() ? "\n  " : ",\n  ";
            entries += "{\"file\": " + json(file).dump() + ", \"rule\": " + json(key.rule).dump() +
                       ", \"layer\": " + json(key.layer).dump() + ", \"code\": " + json(key.code).dump() +
                       ", \"count\": " + std::to_string(count) + "}";
        }
    }
    return R"({"version": 1, "findings": [)" + entries + "\n]}\n";
}

bool Baseline::isBaseline(std::string_view text) {
    const json document = json::parse(text, nullptr, false);
    return document.contains("version") && document.contains("findings") && !document.contains("summary");
}

void Baseline::renew(const std::string& config, const analysis::Analysis& analysis,
                     const std::function<bool(std::string_view)>& wasLookedFor) {
    std::map<Key, std::size_t> fresh;
    for (const Finding& finding : analysis.findings)
        ++fresh[keyOf(finding, analysis.sources)];
    auto& listed = counts_[nameOf(config)];
    std::erase_if(listed, [&](const auto& entry) { return wasLookedFor(entry.first.rule); });
    fresh.merge(listed);
    listed = std::move(fresh);
}

void Baseline::forget(const std::function<bool(const std::string&)>& isGone) {
    // A name with an escape in it cannot be looked up.
    std::erase_if(counts_, [&](const auto& entry) {
        return entry.first.find('\\') == std::string::npos && isGone(absolutePath(entry.first, folder_));
    });
}

Baseline::Effect Baseline::hideKnown(const std::string& config, analysis::Analysis& analysis) const {
    const auto listed = counts_.find(nameOf(config));
    if (listed == counts_.end())
        return {};
    auto left = listed->second;
    Effect effect;
    effect.hidden = std::erase_if(analysis.findings, [&](const Finding& finding) {
        std::size_t& count = left[keyOf(finding, analysis.sources)];
        return count > 0 && count-- > 0;
    });
    for (const auto& [key, count] : left)
        effect.stale += count;
    return effect;
}

Baseline::Key Baseline::keyOf(const Finding& finding, const SourceSet& sources) {
    return {finding.rule, printable(finding.layer.value_or("")), markedCode(finding, sources)};
}

std::string Baseline::nameOf(const std::string& config) const {
    return printable(relativePath(config, folder_));
}

} // namespace lint::project
