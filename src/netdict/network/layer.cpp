#include "netdict/network/layer.hpp"

#include <algorithm>

namespace lint::network {

const Reference* References::first(std::string_view option) const {
    const auto found = std::ranges::find(all_, option, &Reference::option);
    return found == all_.end() ? nullptr : &*found;
}

std::vector<Input> References::inputs(std::string_view option) const {
    std::vector<Input> found;
    for (const Reference& reference : all_) {
        if (reference.option == option)
            found.push_back(reference.input);
    }
    return found;
}

const Layer* Layer::subLayer(std::string_view subName) const {
    const auto found = std::ranges::find_if(subLayers, [&](const auto& sub) { return sub.first == subName; });
    return found == subLayers.end() ? nullptr : found->second;
}

} // namespace lint::network
