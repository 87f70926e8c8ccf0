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

/// For a class that is not known, those that every dataset takes.
std::vector<LayerOption> datasetOptionsOf(std::string_view datasetClass);
/// What the dict `optimizer` may hold.
std::vector<LayerOption> optimizerOptionsOf(std::string_view optimizerClass, bool isTorch);
/// The options at the top level of a config.
std::vector<LayerOption> globalOptions();
std::vector<std::string> datasetClasses();
std::vector<std::string> optimizerClasses(bool isTorch);

/// The words that an option takes. Empty where it is not limited so.
std::vector<std::string> wordsFor(std::string_view layerClass, std::string_view option);

} // namespace lint::lsp
