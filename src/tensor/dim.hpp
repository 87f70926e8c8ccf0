#pragma once

#include "solver/length.hpp"
#include "text/span.hpp"

namespace lint::tensor {

using solver::Length;

class DimStore;
struct DimNode;

using DimId = std::uint32_t;
/// Whoever makes dims, by a number of the caller's choice: a layer, for net dicts.
using Owner = std::uint32_t;
inline constexpr std::uint32_t noId = UINT32_MAX;

enum class DimKind : std::uint8_t { None, Batch, Spatial, Feature };

/// The relaxations of RETURNN's `Dim.is_equal`.
struct Match {
    bool anyFeature = false;
    bool sameFeatureSize = false;
    bool sameSpatialSize = false;
    bool featureAsSpatial = false;
    bool broadcast = false;
    bool unsized = false;
    bool undefined = false;
    bool derived = false;
    bool oldBehavior = false;
};

/// A handle of a dim tag. Taken from a tensor, it also carries the true length of that axis, which can differ from
/// the length of its tag once a layer has tied two dims without checking.
class Dim {
public:
    Dim(DimStore& store, DimId id, std::uint32_t extent = noId) : store_(&store), id_(id), extent_(extent) {}

    DimStore& store() const { return *store_; }
    DimId id() const { return id_; }
    const DimNode& node() const;
    /// The representative of all tags that were declared the same.
    Dim root() const;

    const std::string& name() const;
    DimKind kind() const;
    bool isBatch() const { return kind() == DimKind::Batch; }
    bool isSpatial() const { return kind() == DimKind::Spatial; }
    bool isFeature() const { return kind() == DimKind::Feature; }
    /// Made by RETURNN and not by the config's code.
    bool isAuto() const;
    bool isSingleStep() const;
    bool isDynamic() const;
    bool isStatic() const { return !isDynamic(); }
    /// Nothing for a dynamic dim, and for a static one whose size is not known.
    std::optional<std::int64_t> size() const;
    /// Whether RETURNN can tell the size: it is static, or something has given it its lengths.
    bool isSized() const;
    /// A stand-in that RETURNN made for a dynamic axis of a declared shape.
    bool isUndefined() const;
    /// The axes of the tensor that holds the lengths: mostly just the batch.
    std::vector<Dim> sizeDims() const;

    /// The true length of the axis, or else that of the tag.
    Length length() const;
    /// What RETURNN takes the length to be.
    Length tagLength() const;
    Dim withLength(Length length) const;
    /// Fixes the length as it is now, so that later unions leave it alone.
    Dim pinned() const;
    /// This tag on the axis that `axis` stands for.
    Dim onAxisOf(const Dim& axis) const;
    Owner lengthMaker() const;
    /// Who put this tag on an axis that had another one.
    Owner tiedBy() const;

    /// RETURNN's `==`.
    bool operator==(const Dim& other) const;
    bool matches(const Dim& other, const Match& match) const;
    /// Both dynamic, or static with one size. Sizes that are not known are assumed to fit; see `DimStore::doubted`.
    bool hasSizeOf(const Dim& other) const;
    /// For messages: `B`, the config's own `time` or `feature(40)`, and else the size or the length's formula.
    std::string text() const;

private:
    DimStore* store_;
    DimId id_;
    std::uint32_t extent_;
};

using Dims = std::vector<Dim>;

bool contains(const Dims& dims, const Dim& dim);
/// `[B, time, feature(40)]`.
std::string textOf(const Dims& dims);

} // namespace lint::tensor
