#include "torch/tape.hpp"

#include <algorithm>

namespace lint::torch {
namespace {

template <typename Use>
Use withOthers(Use use, const Substitution& replaced, std::int64_t shift) {
    const auto replace = [&](Node& node) { node = replaced.node(node); };
    use.site.module = replaced.module(use.site.module);
    if constexpr (requires { use.at; })
        use.at = static_cast<Node>(static_cast<std::int64_t>(use.at) + shift);
    if constexpr (requires { use.input; })
        replace(use.input);
    if constexpr (requires { use.scores; })
        replace(use.scores);
    if constexpr (requires { use.lengths; })
        replace(use.lengths);
    if constexpr (requires { use.numbers; })
        replace(use.numbers);
    if constexpr (requires { use.mask; })
        replace(use.mask);
    if constexpr (requires { use.versions; })
        replace(use.versions);
    return use;
}

} // namespace

// The interpreter's bound on memory keeps the count far below 2^32.
Node Tape::add(Record record) {
    const Node node = end();
    std::erase(record.inputs, Node::None);
    if (record.memory == Node::None)
        record.memory = node;
    if (record.versions == Node::None)
        record.versions = node;
    records_.push_back(std::move(record));
    return node;
}

void Tape::truncate(Node end) {
    std::erase_if(passes_, [&](const Pass& pass) { return pass.at > end; });
    std::erase_if(derivatives_, [&](const auto& pair) { return pair.first >= end; });
    end = std::max(end, pinned_);
    records_.resize(static_cast<std::size_t>(end));
    std::erase_if(alternatives_, [&](const auto& pair) { return pair.first >= end || pair.second >= end; });
    std::erase_if(regions_, [&](const Region& region) { return region.end > end; });
    clearUses();
}

TapeMark Tape::mark() const {
    const auto sizes = [](const auto&... lists) { return std::vector{lists.size()...}; };
    return {end(), passes_.size(), regions_.size(), derivatives_.size(), std::apply(sizes, uses_)};
}

void Tape::repeat(const TapeMark& from, const TapeMark& to, const Uses& uses, const Substitution& replaced) {
    const std::int64_t shift = static_cast<std::int64_t>(end()) - static_cast<std::int64_t>(from.records);
    const auto shifted = [&](Node node) { return static_cast<Node>(static_cast<std::int64_t>(node) + shift); };
    for (auto at = static_cast<std::size_t>(from.records); at < static_cast<std::size_t>(to.records); ++at) {
        Record& record = records_.emplace_back(records_[at]);
        record.isRepeat = true;
        record.site.module = replaced.module(record.site.module);
        record.memory = replaced.node(record.memory);
        record.versions = replaced.node(record.versions);
        std::ranges::transform(record.inputs, record.inputs.begin(), replaced.node);
        for (Kept& kept : record.kept)
            kept.node = replaced.node(kept.node);
    }
    const std::vector<std::pair<Node, Node>> others(alternatives_.lower_bound(from.records),
                                                    alternatives_.lower_bound(to.records));
    for (const auto& [node, other] : others)
        addAlternative(replaced.node(node), replaced.node(other));
    for (std::size_t at = from.regions; at < to.regions; ++at)
        addRegion({regions_[at].kind, shifted(regions_[at].begin), shifted(regions_[at].end)});
    std::size_t kind = 0;
    const auto repeatUses = [&](auto& list) {
        if constexpr (requires { list.front().site; }) {
            for (std::size_t at = from.uses[kind]; at < to.uses[kind]; ++at)
                list.push_back(withOthers(std::get<std::decay_t<decltype(list)>>(uses)[at], replaced, shift));
        }
        ++kind;
    };
    std::apply([&](auto&... lists) { (repeatUses(lists), ...); }, uses_);
}

Node Tape::nodeOf(const TensorInfo& tensor) {
    if (tensor.node == Node::None)
        return tensor.requiresGrad == Maybe::No ? Node::None : Node::Unknown;
    if (tensor.memory == nullptr || tensor.memory->lastWrite <= tensor.node)
        return tensor.node;
    Record changed = (*this)[tensor.node];
    changed.effect = Effect::Other;
    changed.inputs = {tensor.node, tensor.memory->lastWrite};
    changed.requiresGrad = tensor.requiresGrad;
    changed.kept.clear();
    changed.hasDerivative = true;
    return add(std::move(changed));
}

void Tape::addAlternative(Node node, Node other) {
    const auto [first, last] = alternatives_.equal_range(node);
    if (node != other && other != Node::None &&
        std::none_of(first, last, [&](auto pair) { return pair.second == other; }))
        alternatives_.emplace(node, other);
}

void Tape::walkBack(Node start, python::FunctionRef<bool(Node)> visit) const {
    std::vector<bool> isSeen(records_.size());
    for (std::vector<Node> pending{start}; !pending.empty();) {
        const Node node = pending.back();
        pending.pop_back();
        if (isSeen[static_cast<std::size_t>(node)])
            continue;
        isSeen[static_cast<std::size_t>(node)] = true;
        for (auto [other, last] = alternatives_.equal_range(node); other != last; ++other)
            pending.push_back(other->second);
        if (visit(node))
            pending.insert(pending.end(), (*this)[node].inputs.begin(), (*this)[node].inputs.end());
    }
}

std::vector<bool> Tape::reachedFrom(Node loss) const {
    std::vector<bool> isReached(records_.size());
    walkBack(loss, [&](Node node) {
        const bool takesGradient = (*this)[node].requiresGrad != Maybe::No;
        isReached[static_cast<std::size_t>(node)] = takesGradient;
        return takesGradient;
    });
    return isReached;
}

Span Tape::arrangedAt(Node node) const {
    constexpr int mostSteps = 64;
    std::vector<Node> pending{node};
    for (int step = 0; step < mostSteps && !pending.empty(); ++step) {
        const Record& record = (*this)[pending.back()];
        pending.pop_back();
        if (record.effect == Effect::View || record.effect == Effect::Reshape)
            return record.site.place;
        std::copy_if(record.inputs.rbegin(), record.inputs.rend(), std::back_inserter(pending),
                     [&](Node input) { return (*this)[input].shape.size() == record.shape.size(); });
    }
    return {};
}

Span Tape::typedAt(Node node) const {
    while (true) {
        const Record& record = (*this)[node];
        const auto same = std::ranges::find_if(record.inputs, [&](Node input) {
            return (*this)[input].dtype == record.dtype && (*this)[input].site.place.inUserCode();
        });
        if (same == record.inputs.end())
            return record.site.place;
        node = *same;
    }
}

} // namespace lint::torch
