#pragma once

#include "torch/tensor.hpp"

#include <span>
#include <vector>

namespace lint::model {

/// Works out which modules feed which, by marking their results in `torch::Library::sources`.
class Wiring {
public:
    using Tensors = std::span<torch::TensorObject* const>;
    /// The numbers of marks, the latest first.
    using Marks = std::vector<std::size_t>;

    /// The marks nearest to the tensors. One that reaches them through another too is left out, or else a residual
    /// stream would tie each module to all before it.
    Marks feeders(Tensors tensors) const;
    /// The tensors come from `producer`, a module or the key of an input.
    void mark(Tensors tensors, const python::Value& producer, const Marks& feeders);
    const python::Value& producer(std::size_t mark) const { return marks_.at(mark).producer; }
    std::size_t size() const { return marks_.size(); }

private:
    struct Mark {
        torch::Flow node = torch::Flow::None;
        python::Value producer;
        std::vector<bool> ancestors; ///< By the number of each earlier mark.
    };

    void addAncestry(std::vector<bool>& marks, std::size_t mark) const;

    std::vector<Mark> marks_;
};

} // namespace lint::model
