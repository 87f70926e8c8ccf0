#pragma once

#include <string>
#include <string_view>
#include <vector>

/// What a layer's dict may hold, as a user writes it.
namespace lint::lsp {

struct LayerOption {
    std::string_view name;
    std::string detail; ///< The type and the default, such as `bool = True`.
    bool namesLayers = false;
    bool general = false; ///< Every class takes it.
};

/// For a class that is not known, those that every class takes.
std::vector<LayerOption> optionsOf(std::string_view layerClass);

/// What its `loss_opts` may hold.
std::vector<LayerOption> lossOptionsOf(std::string_view loss);

/// The words that an option takes. Empty where it is not limited so.
std::vector<std::string> wordsFor(std::string_view layerClass, std::string_view option);

} // namespace lint::lsp
