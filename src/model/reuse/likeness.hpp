#pragma once

#include "torch/library.hpp"

#include <unordered_map>
#include <unordered_set>

namespace lint::model {

/// Tells whether a module and its arguments are like those of an earlier call, and pairs their parts.
///
/// Two values are alike where the same code has made them, and all that can be reached from them is alike in turn.
/// Whatever is in doubt is unlike.
class Likeness {
public:
    using Addresses = std::unordered_set<const void*>;

    /// `changed` holds the states that have changed since the earlier call, and `overwritten` the memory that this
    /// call has changed.
    Likeness(const torch::Tape& tape, const Addresses& changed, const Addresses& overwritten)
        : tape_(tape), changed_(changed), overwritten_(overwritten) {}

    bool match(const python::Value& earlier, const python::Value& later);

    /// Whether a value is no longer as the earlier call has left it. Its parts count for themselves.
    bool hasChanged(const python::Value& earlier) const;
    /// What stands for a value of the earlier call. Null where that was not met.
    const python::Value* partnerOf(const python::Value& earlier) const;
    const python::Object* partnerOf(const python::Object* earlier) const;
    std::optional<torch::Node> partnerOf(torch::Node earlier) const;
    /// The tensors whose memory was overwritten, each with its partner.
    const std::vector<std::pair<torch::TensorObject*, torch::TensorObject*>>& written() const { return written_; }
    std::size_t size() const { return partners_.size(); }

private:
    using Value = python::Value;

    bool compare(const Value& earlier, const Value& later);
    bool compareObjects(const Value& earlier, const Value& later);
    bool compareInstances(const python::Instance* earlier, const python::Instance* later);
    bool compareTensors(torch::TensorObject& earlier, torch::TensorObject& later);
    bool compareFunctions(const Value& earlier, const Value& later);
    bool compareLists(std::span<const Value> earlier, std::span<const Value> later);
    bool compareDicts(const python::Dict* earlier, const python::Dict* later);
    bool pairNodes(torch::Node earlier, torch::Node later);

    const torch::Tape& tape_;
    const Addresses& changed_;
    const Addresses& overwritten_;
    std::vector<std::pair<Value, Value>> pending_;
    std::unordered_map<const void*, Value> partners_;
    Addresses taken_; ///< The later ones that have a partner.
    std::unordered_map<torch::Node, torch::Node> nodes_;
    std::vector<std::pair<torch::TensorObject*, torch::TensorObject*>> written_;
};

/// A `Dim` of RETURNN's frontend, whose extras are mostly caches.
bool isFrontendDim(const python::Value& value);
/// Of an object or a container. Null for any other value.
const void* addressOf(const python::Value& value);

} // namespace lint::model
