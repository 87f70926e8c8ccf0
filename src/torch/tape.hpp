#pragma once

#include "torch/uses.hpp"

#include <map>
#include <tuple>

namespace lint::torch {

/// What an operation does to the numbers of its first input, as far as a reader of the tape asks.
enum class Effect : std::uint8_t {
    Other,
    Parameter,   ///< It has no input, and makes a `torch.nn.Parameter` or another tensor that asks for a gradient.
    View,        ///< The same numbers in the same memory, perhaps with other axes.
    Reshape,     ///< The same numbers in the same order, with another shape.
    Copy,        ///< They mean the same afterwards, as after a cast or dropout.
    Elementwise, ///< Of two operands, which are broadcast.
    Layer,       ///< A linear map or a convolution.
    Softmax,
    LogSoftmax,
    Sigmoid,
    Exp,
    Log,
};

/// A tensor that autograd keeps for the derivative of an operation.
struct Kept {
    Node node = Node::None;
    bool isCertain = false; ///< It is this very tensor, in every release, and no copy.
};

/// One operation, and the tensor that it made.
struct Record {
    Site site;
    Effect effect = Effect::Other;
    std::optional<std::uint8_t> axis; ///< Of a softmax.
    std::vector<Node> inputs;
    Shape shape;
    bool isOpen = false; ///< Its rank is not known.
    DType dtype = DType::Unknown;
    Maybe requiresGrad = Maybe::No;
    Node memory = Node::None; ///< The record that made the memory in which it lies.
    /// The record with which it certainly shares PyTorch's count of changes in place.
    Node versions = Node::None;
    Device device = Device::Cpu;
    std::vector<Kept> kept;
    bool hasDerivative = true;
    bool isConditional = false; ///< It ran under a condition that is not known.
    bool isHeld = false;        ///< Its memory stays until the step has returned, as that of the batch does.
    bool isRepeat = false;      ///< An earlier block has made one like it, at the same place in the code.
};

/// One call of `backward`.
struct Pass {
    Node loss = Node::None;
    Node at = Node::None; ///< Where the tape ended then.
    Maybe freesGraph = Maybe::Yes;
    std::vector<Node> nodes; ///< Those that the gradient certainly reached, in order.
};

/// Records for which autograd does not keep tensors in the usual way.
struct Region {
    enum class Kind : std::uint8_t {
        Recomputed, ///< What they keep is dropped, and they all run again when the backward pass gets there.
        Transient,  ///< What they make is kept by nobody, and is made again where it is needed.
        Offloaded,  ///< What they keep goes elsewhere.
    };
    Kind kind = Kind::Recomputed;
    Node begin = Node::None;
    Node end = Node::None;
};

template <typename... Kinds>
using ListsOf = std::tuple<std::vector<Kinds>...>;
using Uses =
    ListsOf<LabelUse, BlankUse, ScoreUse, ShortLengths, SequenceAxes, ModelessDropout, Dropping, Noise, TrainCall,
            StatisticsUpdate, InvertedMask, PaddingRead, DeviceClash, VersionClash, Write, Overwrite>;

/// How long each list of the tape is at one moment.
struct TapeMark {
    Node records = Node::None;
    std::size_t passes = 0;
    std::size_t regions = 0;
    std::size_t derivatives = 0;
    std::vector<std::size_t> uses;
};

/// What takes the place of each node and module where a part of the tape is repeated.
struct Substitution {
    python::FunctionRef<Node(Node)> node;
    python::FunctionRef<const python::Object*(const python::Object*)> module;
};

/// The operations that have run, in their order, and the uses of tensors that they have noted. Whatever asks where a
/// tensor came from reads this. A `Checkpoint` that rolls back takes its part with it, through `truncate`.
class Tape {
public:
    Node add(Record record);
    const Record& operator[](Node node) const { return records_.at(static_cast<std::size_t>(node)); }
    Node end() const { return static_cast<Node>(records_.size()); }
    void truncate(Node end);
    /// The record of its present content, which may have been changed through another view of its memory.
    Node nodeOf(const TensorInfo& tensor);
    /// After a branch, the tensor of `node` may also be that of `other`.
    void addAlternative(Node node, Node other);
    bool hasAlternative(Node node) const { return alternatives_.contains(node); }
    void hold(Node node) { records_.at(static_cast<std::size_t>((*this)[node].memory)).isHeld = true; }

    void addPass(Pass pass) { passes_.push_back(std::move(pass)); }
    const std::vector<Pass>& passes() const { return passes_; }
    void addRegion(Region region) { regions_.push_back(region); }
    const std::vector<Region>& regions() const { return regions_; }
    /// `function` runs when a backward pass reaches the node.
    void addDerivative(Node node, const Value& function) { derivatives_.emplace_back(node, function); }
    const std::vector<std::pair<Node, Value>>& derivatives() const { return derivatives_; }

    /// Visits the records from which `start` may be computed, each once, and goes behind those for which `visit` holds.
    void walkBack(Node start, python::FunctionRef<bool(Node)> visit) const;
    /// By node: whether a gradient flows to it from the loss. It errs towards more ways.
    std::vector<bool> reachedFrom(Node loss) const;
    /// The last operation that moved, added or removed the tensor's axes.
    Span arrangedAt(Node node) const;
    /// The operation that chose its dtype.
    Span typedAt(Node node) const;

    template <typename Use>
    void note(Use use) {
        std::get<std::vector<Use>>(uses_).push_back(std::move(use));
    }
    template <typename Use>
    const std::vector<Use>& uses() const {
        return std::get<std::vector<Use>>(uses_);
    }
    void clearUses() { uses_ = {}; }

    TapeMark mark() const;
    /// Adds the records, regions and uses between two marks once more. `uses` are those that the marks count.
    void repeat(const TapeMark& from, const TapeMark& to, const Uses& uses, const Substitution& replaced);
    const Uses& allUses() const { return uses_; }
    /// Spares the records and regions so far from `truncate`, so that they can be repeated after it.
    void pin() { pinned_ = end(); }

private:
    std::deque<Record> records_{Record(), Record{.isOpen = true, .requiresGrad = Maybe::Unknown}};
    std::multimap<Node, Node> alternatives_;
    std::vector<Pass> passes_;
    std::vector<Region> regions_;
    std::vector<std::pair<Node, Value>> derivatives_;
    Uses uses_;
    Node pinned_ = Node::None;
};

} // namespace lint::torch
