#include "netdict/layers/layer_class.hpp"

#include <unordered_map>

namespace lint::layers {

const LayerClass* findLayerClass(std::string_view name) {
    static const auto byName = [] {
        std::unordered_map<std::string_view, LayerClass> all;
        for (const Family& family :
             {attentionLayers(), axisLayers(), convolutionLayers(), copyLayers(), elementwiseLayers(),
              generatorLayers(), indexLayers(), lossLayers(), mergeLayers(), nestedLayers(), recurrentLayers(),
              reductionLayers(), searchLayers(), sequenceLayers(), signalLayers(), splitLayers(), weightLayers()}) {
            for (const LayerClass& layerClass : family)
                all.emplace(layerClass.name, layerClass);
        }
        return all;
    }();
    const auto found = byName.find(name);
    return found == byName.end() ? nullptr : &found->second;
}

} // namespace lint::layers
