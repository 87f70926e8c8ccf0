#pragma once

#include "python/object/classes.hpp"
#include "torch/dtype.hpp"
#include "torch/size.hpp"

namespace lint::torch {

class Library;

enum class Device : std::uint8_t { Cpu, Cuda, Unknown };
enum class Maybe : std::uint8_t { No, Yes, Unknown };
/// How the elements lie in memory, which decides whether `view` works.
enum class Layout : std::uint8_t { Contiguous, Strided, Unknown };

/// Known numbers in row-major order, of the kind that the dtype asks for. Null where they are not known.
using Elements = std::shared_ptr<const std::vector<Value>>;
inline constexpr std::int64_t mostElements = 256;

/// Names a record of the `Tape`.
enum class Node : std::uint32_t { None, Unknown };

/// What a tensor shares with its views.
struct Memory {
    std::size_t changes = 0;          ///< Counts those in place.
    std::size_t lastWithGradient = 0; ///< The last of them that brought in a gradient.
    Node lastWrite = Node::None;      ///< The last of them that brought in other tensors.
    Node origin = Node::None;         ///< The record that made it.
};

/// How many elements of a mask are set. It holds for the views of that mask that have all of its elements.
struct MaskCount {
    Size count;
    Size among;
    std::shared_ptr<Memory> memory;
    /// Whether it is set on the padding of sequences, or else on their frames. Nothing for a mask of other positions.
    std::optional<bool> marksPadding;
};

/// All that is known of a tensor.
struct TensorInfo {
    Shape shape;
    DType dtype = DType::Float32;
    Device device = Device::Cpu;
    Maybe requiresGrad = Maybe::No;
    Elements elements;
    /// Its values are labels from 0 up to this, and any of them may occur.
    std::optional<Size> classes;
    /// Set where the rank is not known. `shape` then holds the last axes.
    const python::Unknown* open = nullptr;
    Span madeAt; ///< The operation that made it.
    Layout layout = Layout::Contiguous;
    std::vector<std::int64_t> strides;          ///< Only for `Layout::Strided`.
    bool isLeaf = true;                         ///< No gradient flows from it to another tensor.
    bool isNumber = false;                      ///< It stands for a Python number among the operands.
    std::shared_ptr<const MaskCount> maskCount; ///< Read it through masks.hpp.
    /// `elements` and `classes` hold only as long as its count of changes equals `seenChanges`.
    std::shared_ptr<Memory> memory;
    std::size_t seenChanges = 0;
    Node node = Node::None; ///< Read it through `Tape::nodeOf`.

    std::size_t rank() const { return shape.size(); }
    /// Counted from the end, where 1 is the last axis.
    const Size& last(std::size_t back = 1) const { return shape.at(shape.size() - back); }
    void forgetContent() {
        elements = nullptr;
        classes.reset();
        maskCount = nullptr;
    }
};

/// A `torch.Tensor`, or an instance of a subclass such as `Parameter`.
class TensorObject final : public python::Instance {
public:
    TensorObject(Library& library, python::Class& type, TensorInfo info);

    Library& library() const { return library_; }
    const TensorInfo& info() const;
    /// What a `World` lists where the tensor has changed.
    const python::Mutable& state() const { return state_; }
    /// For changes that a branch undoes.
    TensorInfo& edit();
    /// After a change in place. Its views forget their content too.
    void overwrite(Elements elements = nullptr);

    std::string repr() const override;
    Value blankCopy(Interpreter& in) const override;
    std::optional<Value> attribute(Interpreter& in, python::Name name, Span where) override;
    std::optional<bool> equals(const Value& other) const override { return other.object() == this; }
    std::vector<Value> parts() const override { return {}; }
    std::optional<Value> joined(Interpreter& in, const Value& other, const python::Unknown& why) override;

private:
    class State final : public python::Mutable {
    public:
        State(Library& library, TensorInfo info) : info(std::move(info)), library_(library) {}
        bool isStale() const { return info.seenChanges != info.memory->changes; }
        const TensorInfo& current() const;
        mutable TensorInfo info;

    private:
        std::unique_ptr<Mutable> snapshot(Interpreter& in) const override;
        void swapContent(Mutable& other) override;
        bool mergeContent(Interpreter& in, const Mutable& other, const python::Unknown& why) override;

        Library& library_;
    };

    Library& library_;
    mutable State state_;
};

/// Null for anything but a tensor.
inline const TensorInfo* tensorIn(const Value& value) {
    const auto* tensor = value.as<TensorObject>();
    return tensor != nullptr ? &tensor->info() : nullptr;
}

/// A NumPy array: one with plain numbers, or one of `torch._arrays`, which keeps a tensor.
inline bool isArray(const Value& value) {
    return value.object() != nullptr && value.typeName() == "ndarray";
}

/// Such as `[3, 17, 80]` or `[..., 512]`.
std::string shapeText(const TensorInfo& tensor);

} // namespace lint::torch
