#pragma once

#include "netdict/layers/operands.hpp"

#include <span>

namespace lint::layers {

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
    /// The options that name layers, separated by spaces. With `?` an option may hold a number instead, and with `*`
    /// a list or a dict of names.
    std::string_view references;
    /// The words that options allow, as `option=a,b`, separated by spaces. With `~` for `=`, case does not count.
    std::string_view words;
    Sources sources = Sources::Required;
    /// Options that RETURNN consumes or fills in before the constructor sees them.
    std::string_view ownOptions;
};

using Family = std::span<const LayerClass>;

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

struct Words {
    std::string_view option;
    std::vector<std::string_view> allowed;
    bool anyCase = false;
};

std::vector<Words> wordsOf(const LayerClass& layerClass);

} // namespace lint::layers
