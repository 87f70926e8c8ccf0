#pragma once

#include "python/branch/world.hpp"
#include "torch/autocast.hpp"
#include "torch/binding.hpp"
#include "torch/tape.hpp"

namespace lint::torch {

struct Entry;

/// PyTorch, torchaudio and librosa, for one interpreter. It must live for as long as that runs code.
class Library {
public:
    explicit Library(Interpreter& in);
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;

    Value module(std::string_view name);
    /// Without `madeAt`, it counts as made by the operation under way.
    Value makeTensor(TensorInfo info);
    Value makeTensor(TensorInfo info, python::Class& type);

    /// Puts a tensor on the tape, as made by the operation under way.
    Node record(const TensorInfo& tensor, Record record);
    /// To be called when a `Checkpoint` has begun, so that it rolls back the library's own state too.
    void joinCheckpoint();

    bool isGradEnabled() const { return gradMode() != Maybe::No; }
    Maybe gradMode() const;
    void setGradEnabled(bool isEnabled) { isGradEnabled_.edit(in_) = isEnabled; }
    Autocast autocast() const;
    void setAutocast(Autocast state) { autocast_.edit(in_) = state; }
    /// Autocast casts each weight once. By its record, the dtype and the mode.
    std::map<std::tuple<Node, DType, Maybe>, Value> castWeights;
    /// The methods of `Tensor` that have been called, by their names.
    syntax::NameTable<std::pair<const Entry*, std::vector<Overload>>> methods;
    /// Of the job's Python. Nothing where that is not known.
    std::optional<Version> version() { return Version::parse(versionText()); }
    /// Whether the job's PyTorch certainly has no such name in a module, or in `Tensor`.
    bool lacks(std::string_view owner, std::string_view name);
    python::Raised missing(std::string_view owner, std::string_view name);
    /// What `Module.train` was last told.
    bool isTraining = true;
    Tape tape;
    /// The innermost module that is being called.
    const python::Object* runningModule = nullptr;
    DType defaultDType = DType::Float32;
    Device defaultDevice = Device::Cpu;

    /// `torch.nn.Module.__call__` runs the hooks and `forward` through this.
    std::function<Value(const Value& module, const python::Arguments&, python::FunctionRef<Value()> forward)>
        onModuleCall;

    Interpreter& interpreter() const { return in_; }
    // What Python code sees. These are in value_classes.cpp.
    python::Class& tensorClass();
    /// `dtype`, `device`, `Size`, or `return_types`, the class of what `max` and its kin give.
    python::Class& valueClass(std::string_view name);
    Value dtypeValue(DType type);
    Value deviceValue(Device device);
    Value sizeValue(const Shape& shape);
    /// A tuple whose items are also attributes. Spaces separate their names.
    Value namedResults(std::string_view names, std::vector<Value> items);
    Value valuesAndIndices(const Value& values, const Value& indices) {
        return namedResults("values indices", {values, indices});
    }

private:
    std::optional<Value> member(const std::string& module, std::string_view name);
    std::optional<Value> constant(std::string_view name);
    const std::string& versionText();

    Interpreter& in_;
    python::Undoable<bool> isGradEnabled_;
    python::Undoable<Autocast> autocast_;
    std::optional<std::string> versionText_;
    python::Class* tensorClass_ = nullptr;
    std::map<std::string, python::Class*, std::less<>> valueClasses_;
    std::map<DType, Value> dtypes_;
};

/// Nothing where the value is no `torch.dtype`.
std::optional<DType> dtypeIn(const Value& value);
/// For a `torch.device`, a name such as "cuda:0", or an index. Nothing for any other value.
std::optional<Device> deviceIn(const Value& value);

} // namespace lint::torch
