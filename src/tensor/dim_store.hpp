#pragma once

#include "tensor/dim_memo.hpp"

#include <deque>
#include <functional>

namespace lint::tensor {

struct DimNode {
    std::string name;
    DimKind kind = DimKind::None;
    /// A constant, or a symbol where the size is static but not known. Nothing for a dynamic dim.
    std::optional<Length> size;
    bool isAuto = false;
    bool undefined = false;
    Span origin; ///< Where the config writes the dim, or the int that it was made from.
    DimId derivedFrom = noId;
    int matchPriority = 0;
    DimOp op = DimOp::None;
    DimId left = noId;
    DimId right = noId;
    Owner owner = noId;
    DimId sameAs = noId;

    // The rest counts only on a root.
    bool sized = false;
    bool tainted = false; ///< A layer that could not be analysed may have sized it, or declared it the same as others.
    std::vector<DimId> sizeDims;
    bool sizeDimsGiven = false; ///< By `dyn_size_ext`, which says what shape the lengths will have but gives none.
    Span endedBy;               ///< The loop that finds the lengths as it runs, if one does.
    Length length;
    DimMemo memo;
    std::vector<DimId> operandRoots; ///< The present and former roots under which memos know it as an operand.
};

/// All dim tags of one analysis, and the unions among them.
class DimStore {
public:
    struct Extent {
        Length length;
        Owner maker = noId;
        Owner tiedBy = noId;
    };

    /// The state of all dims at one time.
    class Snapshot {
        friend DimStore;
        explicit Snapshot(std::deque<DimNode> nodes) : nodes_(std::move(nodes)) {}
        std::deque<DimNode> nodes_;
    };

    /// A callback that belongs to one store: copying or assigning the store leaves it alone.
    class Hook {
    public:
        Hook() = default;
        Hook(const Hook& /*other*/) {}
        Hook& operator=(const Hook& /*other*/) { return *this; } // NOLINT(cert-oop54-cpp): nothing is assigned
        ~Hook() = default;
        Hook& operator=(std::function<void()> callback) {
            callback_ = std::move(callback);
            return *this;
        }
        void operator()() const {
            if (callback_)
                callback_();
        }

    private:
        std::function<void()> callback_;
    };

    DimStore();

    /// Called before an existing dim changes, so that a branch can take its snapshot only then. Adding a dim is no
    /// change. Nor is filling a cache: what follows from the present state stays true until that state changes.
    Hook beforeChange;

    Snapshot snapshot() const;
    /// Exchanges the present state with the snapshot's, without calling the hook. Dims that are newer than the
    /// snapshot stay as they are, so every id remains valid.
    void swap(Snapshot& snapshot);
    /// Keeps what holds both now and in the snapshot. Dims in which the two differ are tainted.
    void merge(const Snapshot& snapshot);

    Dim batch() { return {*this, 0}; }
    Dim singleStep() { return {*this, 1}; }
    Dim add(DimNode node);
    /// A dim as RETURNN makes it for a layer. A size is static; without one the dim is dynamic and not yet sized.
    Dim makeAuto(DimKind kind, std::string name, std::optional<Length> size = std::nullopt, Span origin = {});
    Dim constant(std::int64_t value, DimKind kind = DimKind::None);
    /// A new symbol for a static size that is not known.
    Length unknownSize();
    /// Another handle of the same tag, as `Dim.copy` makes it.
    Dim alias(const Dim& dim, DimKind kind, int matchPriority);

    /// RETURNN's `declare_same_as`. Throws a `Refusal` where two known sizes differ.
    void declareSame(const Dim& dim, const Dim& other);
    /// Makes `dim` stand for `other` whatever their sizes, to go on after a fault.
    void adopt(const Dim& dim, const Dim& other);
    /// Gives a dynamic dim its lengths, unless it has some.
    void define(const Dim& dim, const Dims& sizeDims, Length length);
    void deriveFrom(const Dim& dim, const Dim& base);
    void taint(const Dim& dim);
    /// Notes where the config first writes a result of dim math.
    void locate(const Dim& dim, Span where);

    /// The earlier results of dim math on `dim` whose operand may equal `operand`, oldest first.
    std::vector<DimMemo::Entry> recall(const Dim& dim, const Dim& operand) const;
    void remember(DimOp op, const Dim& dim, const Dim& operand, const Dim& result);

    /// Whether a comparison since `clearDoubt` rested on a size or a union that is not known.
    bool doubted() const { return doubted_; }
    void doubt() { doubted_ = true; }
    void clearDoubt() { doubted_ = false; }
    /// From behavior_version 16, dims of the config's own match by identity alone.
    bool strictEquality() const { return strictEquality_; }
    void setStrictEquality(bool strict) { strictEquality_ = strict; }
    /// Whom new dims and lengths are booked to.
    void setOwner(Owner owner) { owner_ = owner; }
    Owner owner() const { return owner_; }

    std::size_t size() const { return nodes_.size(); }
    const DimNode& node(DimId id) const { return nodes_.at(id); }
    /// The node, to be changed.
    DimNode& edit(DimId id);
    DimId root(DimId id) const;
    /// The root, after sizing it from its operands where dim math made it and they have their sizes.
    const DimNode& completed(DimId id);
    const Extent& extent(std::uint32_t index) const { return extents_.at(index); }
    std::uint32_t addExtent(Extent extent);
    /// The furthest ancestor along "derived from" that has the same size.
    DimId derivedBase(DimId id) const;
    /// The roots of the dim and of all that it was computed from, sorted.
    std::vector<DimId> ancestry(DimId id) const;

private:
    bool shouldBeRoot(const Dim& dim, const Dim& other);
    void join(DimId loser, DimId winner);
    void complete(DimId id, int depth, int& budget);

    std::deque<DimNode> nodes_; // A deque, so that a name outlives later additions.
    std::vector<Extent> extents_;
    std::map<std::pair<std::int64_t, DimKind>, DimId> constants_;
    unsigned unknownSizes_ = 0;
    Owner owner_ = noId;
    bool strictEquality_ = false;
    bool doubted_ = false;
};

/// The name of the batch size in formulas.
inline constexpr std::string_view batchSymbol = "B";

/// The value of `left op right`, for the operations that a node can hold.
Length lengthOf(DimOp op, const Length& left, const Length& right);

} // namespace lint::tensor
