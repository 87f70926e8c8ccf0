#include "rules/network/view.hpp"

#include "netdict/network/out_shape.hpp"
#include "tensor/dim_store.hpp"

#include <algorithm>
#include <utility>

namespace lint::rules {
namespace {

using network::Option;

/// The tags for a whole `dims` list, read off the layer's output. Empty where one has no name in the config.
std::string tagsForParts(const NetworkView& view, const Layer& layer, const Option& list, Span size) {
    const auto& items = list.value.items();
    const auto item =
        std::ranges::find_if(items, [&](const python::Value& each) { return list.part(each).valueSpan == size; });
    const tensor::Dims dims = layer.shown() ? layer.shown()->dims : tensor::Dims();
    const auto axis = std::ranges::find_if(dims, [&](const tensor::Dim& dim) { return dim.node().origin == size; });
    const std::ptrdiff_t first = (axis - dims.begin()) - (item - items.begin());
    if (item == items.end() || axis == dims.end() || first < 0 || first + std::ssize(items) > std::ssize(dims))
        return {};
    std::string text;
    for (const tensor::Dim& dim : std::span(dims).subspan(static_cast<std::size_t>(first), items.size())) {
        const std::string source = network::sourceOf(view.config, dim.root());
        if (source.empty())
            return {};
        text += (text.empty() ? "" : ", ") + source;
    }
    return "[" + text + "]";
}

void offerFix(const NetworkView& view, const Layer& layer, const Option& option, const std::string& variable,
              Finding& finding) {
    const bool own = layer.span().contains(option.valueSpan) && layer.definition.asDict().madeIn() == nullptr;
    std::optional<Edit> edit;
    if (option.name == "dims" && option.value.isListOrTuple()) {
        const std::string tags = tagsForParts(view, layer, option, finding.span);
        finding.help =
            "give every part a tag, since RETURNN takes no ints beside one" + (tags.empty() ? "" : ": " + tags);
        edit = tags.empty() ? std::nullopt : std::optional(Edit{option.valueSpan, tags});
    } else if (option.name == "n_out") {
        finding.help = "write \"out_dim\": " + variable + " in the place of 'n_out'";
        const std::string quote(view.sources.text(option.keySpan).substr(0, 1));
        if (quote == "'" || quote == "\"")
            edit = Edit{{option.keySpan.file, option.keySpan.begin, option.valueSpan.end},
                        quote + "out_dim" + quote + ": " + variable};
    } else if (option.name == "shape" || option.name == "dim") {
        finding.help = "write " + variable + " here";
        edit = Edit{finding.span, variable};
    }
    if (edit && own && layer.className != "rnn_cell")
        finding.fix = Fix{"use the dim tag", {*edit}, true};
}

} // namespace

void checkUnassignedStaticDim(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, [&](const Fault& fault, Finding& finding) {
        const network::DimClash& clash = fault.clashes.at(0);
        const Span size = clash.actual->node().origin.orElse(finding.span);
        const Layer* maker = view.network.byId(clash.actual->node().owner);
        const std::string variable = network::variableOf(view.config, *clash.declared);
        finding.message = "this int makes a dim of its own, but the out_shape of " + inQuotes(fault.layer->name) +
                          " names " + clash.declaredText;
        finding.label(std::exchange(finding.span, size), "declared here");
        finding.help = "pass the dim tag " + (variable.empty() ? "" : variable + " ") +
                       "to the layer, through an option such as 'out_dim'";
        if (maker == nullptr || !maker->definition.isDict() || variable.empty())
            return;
        finding.layer = maker->name;
        const auto option = std::ranges::find_if(maker->options.all(),
                                                 [&](const Option& each) { return each.valueSpan.contains(size); });
        if (option != maker->options.all().end())
            offerFix(view, *maker, *option, variable, finding);
    });
}

} // namespace lint::rules
