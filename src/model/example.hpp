#pragma once

#include "solver/length.hpp"
#include "text/span.hpp"

#include <algorithm>

namespace lint::model {

/// The batch and the moment of the training for which a step is run.
struct Example {
    // The names of the symbols.
    static constexpr const char* batchSymbol = "B";
    static constexpr const char* epochSymbol = "epoch";
    static constexpr const char* stepSymbol = "step";
    static std::string lengthSymbol(const std::string& key) { return "len(" + key + ")"; }
    static bool isLength(const std::string& symbol) { return symbol.starts_with("len("); }
    /// The config does not tell. No error rests on this guess.
    static constexpr std::int64_t stepsOfEpoch = 1000;

    std::int64_t batchSize = 3;
    std::map<std::string, std::int64_t> lengths; ///< Of the longest sequence, by the input's key.
    std::int64_t epoch = 1;
    std::int64_t step = 0;   ///< Counted over all epochs.
    bool isEval = false;     ///< A training's step on the dev set.
    bool isRagged = false;   ///< The sequences differ in length, and are not sorted.
    bool triesBound = false; ///< It is only to show that a length is out of bounds.
    /// By the place of an unknown condition: the one way that is taken there.
    std::map<Span, bool> ways;
    /// By the place where the data picks from a list: the item that it takes, if that is not the first.
    std::map<Span, std::size_t> picks;

    bool hasSameBatchAs(const Example& other) const {
        return batchSize == other.batchSize && lengths == other.lengths && isEval == other.isEval &&
               isRagged == other.isRagged;
    }
    Example inEpoch(std::int64_t later) const {
        Example moved = *this;
        moved.epoch = later;
        moved.step = std::max(step, (later - 1) * stepsOfEpoch);
        return moved;
    }
    solver::Assignment values() const {
        solver::Assignment all{{batchSymbol, batchSize}, {epochSymbol, epoch}, {stepSymbol, step}};
        for (const auto& [key, length] : lengths)
            all[lengthSymbol(key)] = length;
        return all;
    }
    friend auto operator<=>(const Example&, const Example&) = default;
};

/// An input whose length varies.
struct Stream {
    enum class Unit : std::uint8_t { Labels, Frames, Samples };
    std::string key;
    Unit unit = Unit::Frames;

    /// A change of length that amounts to about one frame.
    std::int64_t frame() const { return unit == Unit::Samples ? 161 : 1; }
};

} // namespace lint::model
