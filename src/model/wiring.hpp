#pragma once

#include "torch/tape.hpp"

#include <map>

namespace lint::model {

/// Works out from the tape which modules feed which.
class Wiring {
public:
    using Tensors = std::span<const torch::Node>;
    /// The numbers of marks, the latest first.
    using Marks = std::vector<std::size_t>;

    explicit Wiring(torch::Tape& tape) : tape_(tape) {}

    /// The marks nearest to the tensors. One that reaches them through another too is left out, or else a residual
    /// stream would tie each module to all before it.
    Marks feeders(Tensors tensors) const;
    /// The tensors come from `producer`, the name of a module or an input.
    void mark(Tensors tensors, std::string producer, const Marks& feeders);
    const std::string& producer(std::size_t mark) const { return marks_.at(mark).producer; }
    std::size_t size() const { return marks_.size(); }

private:
    struct Mark {
        std::string producer;
        std::vector<bool> ancestors; ///< By the number of each earlier mark.
    };

    void addAncestry(std::vector<bool>& marks, std::size_t mark) const;

    torch::Tape& tape_;
    std::vector<Mark> marks_;
    std::map<torch::Node, std::size_t> markOf_;
};

} // namespace lint::model
