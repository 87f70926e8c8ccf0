#include "report/memory.hpp"

#include "model/budget.hpp"
#include "report/json.hpp"
#include "report/shapes.hpp"
#include "report/table.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace lint::report {
namespace {

using model::Bytes;
using model::bytesText;
using model::MemoryReport;
using model::MemoryShare;
using model::MemoryUse;

/// The modules by their names, where the numbered members of one container count as one.
struct MemoryNode {
    std::string name;
    std::vector<std::string> members; ///< The numbers, where it stands for such members.
    MemoryShare share;
    std::vector<MemoryNode> children;

    void add(std::string_view module, const MemoryShare& own) {
        MemoryNode* node = this;
        share += own;
        bool isInBlock = false;
        for (const std::string_view part : split(module, '.')) {
            // Within a block, the members of a container are steps of their own.
            const bool isNumber = part.find_first_not_of("0123456789") == std::string_view::npos;
            const std::string_view key = isNumber && !isInBlock ? "" : part;
            auto found = std::ranges::find(node->children, key, &MemoryNode::name);
            node = found != node->children.end() ? &*found : &node->children.emplace_back(MemoryNode{std::string(key)});
            node->share += own;
            if (key.empty() && std::ranges::count(node->members, part) == 0)
                node->members.emplace_back(part);
            isInBlock = isInBlock || isNumber;
        }
    }

    std::string title() const {
        return !name.empty() ? name : members.size() == 1 ? members.front() : fmt::format("all {}", members.size());
    }
};

std::string amountCell(Bytes bytes) {
    return bytes > 0 ? bytesText(bytes) : "";
}

/// The depth is bounded by the interpreter's limit on calls, under which the names were listed.
void addMemoryRows(Table& table, const MemoryNode& node, std::size_t depth, Bytes whole) {
    constexpr double widthOfBar = 20;
    constexpr double leastShare = 0.02;
    const MemoryShare& share = node.share;
    const auto bar = static_cast<std::size_t>(std::round(widthOfBar * share.total() / std::max(whole, 1.0)));
    table.add({std::string(2 * depth, ' ') + node.title(), amountCell(share.parameters), amountCell(share.gradients),
               amountCell(share.optimizer), amountCell(share.activations), std::string(bar, '#')});
    std::vector<const MemoryNode*> children;
    for (const MemoryNode& child : node.children) {
        if (child.share.total() >= leastShare * whole)
            children.push_back(&child);
    }
    std::ranges::stable_sort(children, std::greater(), [](const MemoryNode* each) { return each->share.total(); });
    for (const MemoryNode* child : children)
        addMemoryRows(table, *child, depth + 1, whole);
}

std::string moduleShares(const MemoryUse& use) {
    MemoryNode root{"model"};
    for (const auto& [module, share] : use.modules)
        root.add(module, share);
    constexpr auto right = Table::Align::Right;
    Table table({{"module"},
                 {"parameters", right},
                 {"gradients", right},
                 {"optimizer", right},
                 {"activations", right},
                 {"share"}});
    addMemoryRows(table, root, 0, root.share.total());
    return table.text();
}

std::string choiceText(const MemoryReport& memory) {
    const std::string batch = model::batchText(memory.use.batch);
    switch (memory.choice) {
    case MemoryReport::Choice::Worst:
        return fmt::format("The largest batch that the config allows has {}.\n", batch);
    case MemoryReport::Choice::Ordinary:
        return fmt::format("Nothing bounds the length of {}, so an ordinary one is assumed.\nA full batch has {}.\n",
                           inQuotes(memory.leadingKey), batch);
    case MemoryReport::Choice::Guessed:
        return fmt::format("The config does not tell how large a batch gets; name one with --batch-size.\n"
                           "This batch has {}.\n",
                           batch);
    case MemoryReport::Choice::Given:
        break;
    }
    return fmt::format("The batch has {}.\n", batch);
}

std::string peakText(const MemoryUse& use) {
    std::string text = fmt::format("Peak: {}{}", use.gaps.isEmpty() ? "" : "at least ", bytesText(use.peak));
    if (use.buckets > 0)
        text += fmt::format(", with {} for the buckets of DistributedDataParallel", bytesText(use.buckets));
    text += ".\n";
    for (const std::string& gap :
         {use.gaps.parameters, use.gaps.optimizer, use.gaps.step != use.gaps.parameters ? use.gaps.step : ""})
        text += gap.empty() ? "" : fmt::format("A part is missing, as {}.\n", gap);
    if (use.guessesDTypes)
        text += "The dtype of some tensors is not known. They count as 16-bit, and may take twice that.\n";
    return text;
}

std::string growthText(const MemoryReport& memory) {
    constexpr auto right = Table::Align::Right;
    Table table({{"length of " + inQuotes(memory.leadingKey), right}, {"sequences", right}, {"peak", right}});
    const auto add = [&](const model::MemoryBatch& batch, Bytes peak) {
        table.add(
            {withSeparators(batch.lengths.at(memory.leadingKey)), withSeparators(batch.sequences), bytesText(peak)});
    };
    add(memory.use.batch, memory.use.peak);
    for (const auto& [batch, peak] : memory.growth)
        add(batch, peak);
    return table.text();
}

std::string fitText(const MemoryReport& memory, const model::MemoryFit& fit, Bytes gpu) {
    std::string text =
        fmt::format("Of {}, tensors can have {}. The rest is left for the CUDA context and the allocator.\n",
                    bytesText(gpu), bytesText(fit.usable));
    const std::string sequences = counted(static_cast<std::size_t>(fit.sequences), "such sequence");
    if (fit.sequences == 0)
        text += "Not even one such sequence fits.\n";
    else if (fit.isBoundByMaxSeqs)
        text += fmt::format("Any batch_size fits, since max_seqs allows only {}.\n", sequences);
    else if (fit.sequences == model::budget.batchSize)
        text += fmt::format("Even {} fit. Larger batches were not tried.\n", sequences);
    else if (memory.leadingKey.empty())
        text += fmt::format("The largest max_seqs that fits is {}.\n", fit.sequences);
    else
        text += fmt::format("The largest batch_size that fits is {} for {}, which is {}.\n", fit.sequences * fit.length,
                            inQuotes(memory.leadingKey), sequences);
    if (fit.tooLong)
        text +=
            fmt::format("With the config's own batch_size, a batch no longer fits once {} has a length of about {}.\n",
                        inQuotes(memory.leadingKey), *fit.tooLong);
    return text;
}

Json amountJson(Bytes bytes, bool isKnown = true) {
    constexpr Bytes most = 0x1p63;
    return isKnown && bytes < most ? Json(static_cast<std::int64_t>(bytes)) : Json();
}

Json shareJson(const MemoryShare& share, const MemoryUse& use) {
    const bool hasGradients = use.gaps.parameters.empty() && use.wasFollowed;
    return {{"parameters", amountJson(share.parameters, use.gaps.parameters.empty())},
            {"gradients", amountJson(share.gradients, hasGradients)},
            {"optimizer", amountJson(share.optimizer, hasGradients && use.gaps.optimizer.empty())},
            {"activations", amountJson(share.activations, hasGradients && use.gaps.step.empty())}};
}

Json batchJson(const model::MemoryBatch& batch) {
    return {{"sequences", batch.sequences}, {"lengths", batch.lengths}};
}

} // namespace

MemoryShare shareOf(const MemoryUse& use, std::string_view module) {
    MemoryShare sum;
    for (const auto& [name, share] : use.modules) {
        if (module.empty() || name == module || (name.starts_with(module) && name[module.size()] == '.'))
            sum += share;
    }
    return sum;
}

std::string memoryText(const MemoryReport& memory) {
    std::string text = fmt::format("{}\n{}\n{}", choiceText(memory), moduleShares(memory.use), peakText(memory.use));
    if (!memory.isTraining)
        text += "Each tensor counts up to its last use. Variables that hold one for longer raise the peak.\n";
    if (!memory.growth.empty())
        text += "\n" + growthText(memory);
    if (memory.fit && memory.gpu)
        text += "\n" + fitText(memory, *memory.fit, *memory.gpu);
    return text;
}

std::string memoryJson(const std::optional<MemoryReport>& given) {
    MemoryReport memory = given.value_or(MemoryReport());
    if (!given)
        memory.use.gaps.parameters = "there is no model";
    const MemoryUse& use = memory.use;
    constexpr std::array choices{"given", "worst", "ordinary", "guessed"};
    Json json{{"version", 1}, {"batch", given ? batchJson(use.batch) : Json()}, {"bytes", shareJson(use.total, use)}};
    if (given)
        json["batch"]["choice"] = choices.at(static_cast<std::size_t>(memory.choice));
    json["bytes"]["buckets"] = amountJson(use.buckets, use.gaps.parameters.empty() && use.wasFollowed);
    json["bytes"]["peak"] = amountJson(use.peak, use.gaps.isEmpty());
    json["bytes"]["peak_at_least"] = amountJson(use.surePeak);
    json["growth"] = Json::array();
    for (const auto& [batch, peak] : memory.growth)
        json["growth"].push_back({{"batch", batchJson(batch)}, {"peak", amountJson(peak)}});
    json["fit"] = !memory.fit ? Json()
                              : Json{{"usable", amountJson(memory.fit->usable)},
                                     {"key", memory.leadingKey},
                                     {"sequences", memory.fit->sequences},
                                     {"batch_size", memory.fit->sequences * memory.fit->length},
                                     {"too_long", orNull(memory.fit->tooLong)}};
    json["modules"] = Json::object();
    for (const auto& [module, share] : use.modules)
        json["modules"][module] = shareJson(share, use);
    return dump(json, 1) + "\n";
}

} // namespace lint::report
