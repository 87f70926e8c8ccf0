#include "netdict/layers/layer_class.hpp"

#include "text/words.hpp"

#include <unordered_map>

namespace lint::layers {

const LayerClass* findLayerClass(std::string_view name) {
    static const auto byName = [] {
        std::unordered_map<std::string_view, const LayerClass*> all;
        for (const Family family :
             {attentionLayers(), axisLayers(), convolutionLayers(), copyLayers(), elementwiseLayers(),
              generatorLayers(), indexLayers(), lossLayers(), mergeLayers(), nestedLayers(), recurrentLayers(),
              reductionLayers(), searchLayers(), sequenceLayers(), signalLayers(), splitLayers(), weightLayers()}) {
            for (const LayerClass& layerClass : family)
                all.emplace(layerClass.name, &layerClass);
        }
        return all;
    }();
    const auto found = byName.find(name);
    return found == byName.end() ? nullptr : found->second;
}

std::vector<Words> wordsOf(const LayerClass& layerClass) {
    std::vector<Words> all;
    for (const std::string_view entry : split(layerClass.words, ' ')) {
        const std::size_t sign = entry.find_first_of("=~");
        all.push_back({entry.substr(0, sign), split(entry.substr(sign + 1), ','), entry[sign] == '~'});
    }
    return all;
}

} // namespace lint::layers
