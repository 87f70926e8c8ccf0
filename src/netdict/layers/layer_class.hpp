#pragma once

#include "netdict/layers/operands.hpp"

#include <vector>

namespace lint::layers {

enum class Holds : std::uint8_t {
    Name,
    NameOrNumber,
    NestedNames ///< In lists and dicts of any depth.
};

/// An option that names other layers.
struct LayerOption {
    std::string_view name;
    Holds holds = Holds::Name;
};

enum class Case : std::uint8_t { Exact, Ignored };

/// An option that takes one of a few words.
struct Words {
    std::string_view option;
    std::vector<std::string_view> allowed;
    Case letterCase = Case::Exact;
};

/// What the model knows of a layer class, beyond the names of its options.
struct LayerClass {
    enum class Sources : std::uint8_t {
        Required, ///< Without `from`, it reads the input, which behavior_version 1 forbids.
        Optional,
        Own ///< The shape function resolves them, or never does.
    };

    std::string_view name;
    /// Sets the layer's output, and makes the checks that RETURNN makes while it builds the layer.
    void (*shape)(Context&);
    std::vector<LayerOption> references;
    std::vector<Words> words;
    Sources sources = Sources::Required;
    /// Options that RETURNN consumes or fills in before the constructor sees them.
    std::vector<std::string_view> ownOptions;
};

using Family = std::vector<LayerClass>;

Family attentionLayers();
Family axisLayers();
Family convolutionLayers();
Family copyLayers();
Family elementwiseLayers();
Family generatorLayers();
Family indexLayers();
Family lossLayers();
Family mergeLayers();
Family nestedLayers();
Family recurrentLayers();
Family reductionLayers();
Family searchLayers();
Family sequenceLayers();
Family signalLayers();
Family splitLayers();
Family weightLayers();

/// Null where RETURNN has no such class.
const LayerClass* findLayerClass(std::string_view name);

} // namespace lint::layers
