#include "tensor/dim_store.hpp"

#include "tensor/refusal.hpp"

#include <algorithm>

namespace lint::tensor {
namespace {

/// Unions can close a loop of derivations, so every walk along them is bounded.
constexpr int longestWalk = 1000;
constexpr std::size_t mostDims = 2'000'000;

bool sameSize(const DimNode& a, const DimNode& b) {
    return a.size && b.size ? a.size->sameAs(*b.size) : !a.size && !b.size;
}

/// The same for dims that are equal without a union: constants of one value, batch dims, and automatic names.
DimMemo::Key likenessOf(const Dim& dim) {
    const std::hash<std::string> hash;
    if (dim.node().op == DimOp::Constant)
        return hash(dim.tagLength().text());
    if (dim.isBatch())
        return hash(std::string(batchSymbol));
    return dim.isAuto() ? hash(dim.name()) : dim.root().id();
}

} // namespace

Length lengthOf(DimOp op, const Length& left, const Length& right) {
    switch (op) {
    case DimOp::Add:
    case DimOp::AddLeft:
        return left + right;
    case DimOp::Sub:
    case DimOp::SubLeft:
        return left - right;
    case DimOp::Mul:
    case DimOp::MulLeft:
        return left * right;
    case DimOp::CeilDiv:
    case DimOp::CeilDivLeft:
        return ceilDiv(left, right);
    default:
        return floorDiv(left, right);
    }
}

DimStore::DimStore() {
    add({.name = "global batch", .kind = DimKind::Batch, .length = Length::symbol(std::string(batchSymbol))});
    add({.name = "single-step", .kind = DimKind::Spatial, .size = 1});
}

Dim DimStore::add(DimNode node) {
    if (nodes_.size() >= mostDims)
        throw NotKnown("more than 2,000,000 dims");
    node.owner = owner_;
    if (node.derivedFrom != noId)
        node.isAuto = nodes_[node.derivedFrom].isAuto;
    nodes_.push_back(std::move(node));
    return {*this, static_cast<DimId>(nodes_.size() - 1)};
}

Dim DimStore::makeAuto(DimKind kind, std::string name, std::optional<Length> size, Span origin) {
    if (size && !size->isKnown())
        size = unknownSize();
    return add({.name = std::move(name), .kind = kind, .size = std::move(size), .isAuto = true, .origin = origin});
}

Dim DimStore::constant(std::int64_t value, DimKind kind) {
    if (const auto found = constants_.find({value, kind}); found != constants_.end())
        return {*this, found->second};
    const std::string prefix = kind == DimKind::None ? "unnamed_dim_" : "unnamed_spatial_dim_";
    const Dim dim = add(
        {.name = prefix + std::to_string(value), .kind = kind, .size = value, .isAuto = true, .op = DimOp::Constant});
    constants_[{value, kind}] = dim.id();
    return dim;
}

Length DimStore::unknownSize() {
    return Length::symbol("size" + std::to_string(++unknownSizes_));
}

Dim DimStore::alias(const Dim& dim, DimKind kind, int matchPriority) {
    const Dim copy = add({.name = dim.name(),
                          .kind = kind,
                          .size = dim.node().size,
                          .origin = dim.node().origin,
                          .matchPriority = matchPriority,
                          .sameAs = root(dim.id())});
    return dim.isDynamic() && dim.isSized() ? copy.onAxisOf(dim) : copy;
}

DimNode& DimStore::edit(DimId id) {
    beforeChange();
    return nodes_.at(id);
}

void DimStore::locate(const Dim& dim, Span where) {
    DimNode& node = nodes_[dim.id()];
    if (node.left != noId)
        node.origin = node.origin.orElse(where);
}

std::vector<DimMemo::Entry> DimStore::recall(const Dim& dim, const Dim& operand) const {
    const std::vector<DimId>& roots = nodes_[root(operand.id())].operandRoots;
    std::vector<DimMemo::Key> keys(roots.begin(), roots.end());
    keys.insert(keys.end(), {likenessOf(operand), likenessOf(operand.root())});
    return nodes_[root(dim.id())].memo.candidates(keys);
}

void DimStore::remember(DimOp op, const Dim& dim, const Dim& operand, const Dim& result) {
    std::vector<DimId>& roots = nodes_[root(operand.id())].operandRoots;
    if (roots.empty())
        roots.push_back(root(operand.id()));
    nodes_[root(dim.id())].memo.add({op, operand.id(), result.id(), roots.front(), likenessOf(operand)});
}

DimId DimStore::root(DimId id) const {
    for (DimId next = nodes_.at(id).sameAs; next != noId; next = nodes_.at(id).sameAs)
        id = next;
    return id;
}

std::uint32_t DimStore::addExtent(Extent extent) {
    extents_.push_back(std::move(extent));
    return static_cast<std::uint32_t>(extents_.size() - 1);
}

DimId DimStore::derivedBase(DimId id) const {
    DimId base = root(id);
    DimId at = base;
    for (int step = 0; step < longestWalk && nodes_[at].derivedFrom != noId; ++step) {
        at = root(nodes_[at].derivedFrom);
        if (sameSize(nodes_[at], nodes_[root(id)]))
            base = at;
    }
    return base;
}

std::vector<DimId> DimStore::ancestry(DimId id) const {
    std::vector<DimId> found{root(id)};
    for (std::size_t next = 0; next < found.size() && next < longestWalk; ++next) {
        const DimNode& node = nodes_[found[next]];
        for (const DimId parent : {node.left != noId ? node.left : node.derivedFrom, node.right}) {
            if (parent != noId && std::ranges::find(found, root(parent)) == found.end())
                found.push_back(root(parent));
        }
    }
    std::ranges::sort(found);
    return found;
}

void DimStore::complete(DimId id, int depth, int& budget) {
    DimNode& node = nodes_[root(id)];
    if (node.sized || node.size || node.left == noId)
        return;
    if (depth > longestWalk || --budget < 0) {
        node.tainted = true;
        return;
    }
    complete(node.left, depth + 1, budget);
    complete(node.right, depth + 1, budget);
    std::vector<DimId> sizeDims;
    std::vector<Length> lengths;
    for (const DimId operand : {node.left, node.right}) {
        const DimNode& part = nodes_[root(operand)];
        node.tainted = node.tainted || part.tainted;
        if (!part.sized && !part.size && part.kind != DimKind::Batch)
            return;
        lengths.push_back(part.size.value_or(part.length));
        for (const DimId axis : part.sizeDims) {
            if (std::ranges::none_of(sizeDims, [&](DimId had) { return Dim(*this, had) == Dim(*this, axis); }))
                sizeDims.push_back(axis);
        }
    }
    node.sized = true;
    node.sizeDims = std::move(sizeDims);
    node.length = lengthOf(node.op, lengths[0], lengths[1]);
}

const DimNode& DimStore::completed(DimId id) {
    int budget = 4 * longestWalk;
    complete(id, 0, budget);
    return nodes_[root(id)];
}

void DimStore::define(const Dim& dim, const Dims& sizeDims, Length length) {
    if (dim.isSized())
        return;
    DimNode& node = edit(root(dim.id()));
    node.sized = true;
    node.length = std::move(length);
    node.sizeDims.clear();
    for (const Dim& axis : sizeDims)
        node.sizeDims.push_back(axis.isBatch() ? batch().id() : axis.id());
}

void DimStore::deriveFrom(const Dim& dim, const Dim& base) {
    const DimId id = root(dim.id());
    if (nodes_[id].derivedFrom == noId && root(base.id()) != id)
        edit(id).derivedFrom = base.id();
}

void DimStore::taint(const Dim& dim) {
    if (!dim.isBatch() && !nodes_[root(dim.id())].tainted)
        edit(root(dim.id())).tainted = true;
}

/// The dim that is known, or that is computed from others, represents both, unless it is computed from the other.
bool DimStore::shouldBeRoot(const Dim& dim, const Dim& other) {
    const auto mine = ancestry(dim.id());
    const auto theirs = ancestry(other.id());
    if (std::ranges::binary_search(theirs, root(dim.id())))
        return true;
    if (std::ranges::binary_search(mine, root(other.id())))
        return false;
    if (dim.isSized() != other.isSized())
        return dim.isSized();
    if (dim.isUndefined() != other.isUndefined())
        return other.isUndefined();
    return dim.root().node().op != DimOp::None && other.root().node().op == DimOp::None;
}

void DimStore::join(DimId loser, DimId winner) {
    beforeChange();
    DimNode& from = nodes_[loser];
    DimNode& to = nodes_[winner];
    if (!to.sized && !to.size && to.kind != DimKind::Batch) {
        to.sized = from.sized;
        to.size = from.size;
        to.sizeDims = from.sized || from.sizeDimsGiven ? from.sizeDims : to.sizeDims;
        to.sizeDimsGiven = to.sizeDimsGiven || from.sizeDimsGiven;
        to.length = from.length;
    }
    to.tainted = to.tainted || from.tainted;
    to.memo.absorb(from.memo);
    to.operandRoots.insert(to.operandRoots.end(), from.operandRoots.begin(), from.operandRoots.end());
    from.operandRoots.clear();
    from.op = DimOp::None;
    from.left = from.right = from.derivedFrom = noId;
    from.isAuto = to.isAuto;
    from.sameAs = winner;
}

void DimStore::declareSame(const Dim& dim, const Dim& other) {
    if (dim.isSingleStep() || other.isSingleStep())
        throw Refusal(Refusal::Kind::Shape, "single_step_dim cannot stand for an axis");
    const DimId mine = root(dim.id());
    const DimId theirs = root(other.id());
    if (mine == theirs)
        return;
    if (dim.isSized() && other.isSized() && !dim.hasSizeOf(other))
        throw Refusal(Refusal::Kind::Shape, "the dims " + dim.text() + " and " + other.text() +
                                                " are declared to be the same, but their sizes differ");
    if (mine == batch().id() || (theirs != batch().id() && shouldBeRoot(dim, other)))
        join(theirs, mine);
    else
        join(mine, theirs);
}

void DimStore::adopt(const Dim& dim, const Dim& other) {
    if (root(dim.id()) != root(other.id()) && !dim.isBatch() && !dim.isSingleStep() && !other.isSingleStep())
        join(root(dim.id()), root(other.id()));
}

} // namespace lint::tensor
