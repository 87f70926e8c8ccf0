#include "report/shapes.hpp"

#include "report/json.hpp"
#include "report/legend.hpp"
#include "report/module_tree.hpp"
#include "report/table.hpp"
#include "report/weight_states.hpp"
#include "text/words.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lint::report {
namespace {

using analysis::DimInfo;
using analysis::LayerInfo;

struct ParameterTotal {
    std::int64_t known = 0;
    std::size_t unknownLayers = 0;
};

ParameterTotal parameterTotal(const analysis::Model& model) {
    ParameterTotal total;
    for (const LayerInfo& layer : model.layers) {
        if (layer.parameters && *layer.parameters >= 0 && *layer.parameters <= INT64_MAX - total.known)
            total.known += *layer.parameters;
        else if (layer.built && layer.declared)
            ++total.unknownLayers;
    }
    return total;
}

std::string parameterCell(const LayerInfo& layer) {
    if (!layer.parameters)
        return layer.declared ? "?" : "";
    return *layer.parameters == 0 ? "" : withSeparators(*layer.parameters);
}

void addModule(Table& table, Legend& legend, const WeightStates& states, const ModuleTree::Node& node,
               std::size_t depth) {
    const LayerInfo& layer = *node.layer;
    const std::string shape = layer.isCalled ? legend.shapeText(layer.shape) : node.isUsed ? "" : "not called";
    const std::string count = !node.parameters ? "?" : *node.parameters == 0 ? "" : withSeparators(*node.parameters);
    table.add({std::string(2 * depth, ' ') + node.title(), layer.className, shape,
               layer.isCalled ? dtypeText(layer.shape) : "",
               node.copies > 1 && !count.empty() ? fmt::format("{} x {}", node.copies, count) : count,
               states.areWorthShowing() && layer.declared ? node.weights : ""});
    for (const ModuleTree::Node& child : node.children)
        addModule(table, legend, states, child, depth + 1);
}

std::string totalsText(const analysis::Model& model, std::size_t count, std::string_view noun) {
    const ParameterTotal total = parameterTotal(model);
    std::string text = fmt::format("{}, {} parameters", counted(count, noun), withSeparators(total.known));
    if (total.unknownLayers > 0)
        text += fmt::format(", without {} whose count is not known", counted(total.unknownLayers, noun));
    return text + "\n";
}

std::string moduleTable(const analysis::Model& model) {
    const WeightStates states(model);
    Table table({{"module"},
                 {"class"},
                 {"shape"},
                 {"dtype"},
                 {"parameters", Table::Align::Right},
                 {states.areWorthShowing() ? "weights" : ""}});
    const ModuleTree tree(model);
    Legend legend(model);
    for (const ModuleTree::Node& root : tree.roots())
        addModule(table, legend, states, root, 0);
    const auto modules = static_cast<std::size_t>(std::ranges::count(model.layers, true, &LayerInfo::declared));
    return table.fitted() + legend.takeText() + "\n" + totalsText(model, modules, "module") +
           (states.areWorthShowing() ? states.totals() : "");
}

Json toJson(const DimInfo& dim) {
    const char* kind = dim.kind == DimInfo::Kind::Batch     ? "batch"
                       : dim.kind == DimInfo::Kind::Spatial ? "spatial"
                                                            : "feature";
    Json result{{"kind", kind}, {"size", orNull(dim.size)}, {"name", dim.name}};
    if (dim.length)
        result["length"] = *dim.length;
    if (dim.extent)
        result["extent"] = *dim.extent;
    return result;
}

Json toJson(const analysis::Weight& weight) {
    if (!weight.sizes)
        return {};
    Json sizes = Json::array();
    for (const auto& size : *weight.sizes)
        sizes.push_back(orNull(size));
    return sizes;
}

Json toJson(const LayerInfo& layer) {
    const analysis::Shape& shape = layer.shape;
    Json dims;
    if (shape.dims) {
        dims = Json::array();
        for (const auto& dim : *shape.dims)
            dims.push_back(dim ? toJson(*dim) : Json());
    }
    return {{"dims", std::move(dims)},
            {"dtype", orNull(shape.dtype)},
            {"sparse", shape.sparse == true && shape.classes ? Json(*shape.classes) : orNull(shape.sparse)},
            {"class", layer.className.empty() ? Json() : Json(layer.className)},
            {"parameters", orNull(layer.parameters)},
            {"checked", layer.checked}};
}

} // namespace

std::string dimText(const DimInfo& dim) {
    const std::string extent = dim.extent ? " = " + std::to_string(*dim.extent) : "";
    if (dim.kind == DimInfo::Kind::Batch)
        return (dim.name.empty() ? "B" : dim.name) + extent;
    return dim.size ? std::to_string(*dim.size) : dim.length.value_or(dim.name) + extent;
}

std::string shapeText(const analysis::Shape& shape) {
    if (!shape.dims)
        return "?";
    std::string text;
    for (const auto& dim : *shape.dims)
        text += (text.empty() ? "" : ", ") + (dim ? dimText(*dim) : "?");
    return "[" + text + "]";
}

std::string dtypeText(const analysis::Shape& shape) {
    std::string text = shape.dtype.value_or("?");
    if (shape.sparse == true)
        text += fmt::format(" sparse({})", shape.classes ? std::to_string(*shape.classes) : "?");
    return text;
}

std::string withSeparators(std::int64_t number) {
    std::string text = std::to_string(number);
    for (std::size_t at = text.size(); at > (number < 0 ? 4 : 3); at -= 3)
        text.insert(at - 3, 1, ',');
    return text;
}

std::string shapeTable(const analysis::Model& model) {
    if (model.isCode)
        return moduleTable(model);
    Table table({{"layer"}, {"class"}, {"shape"}, {"dtype"}, {"parameters", Table::Align::Right}});
    Legend legend(model);
    std::size_t layers = 0;
    for (const LayerInfo& layer : model.layers) {
        // What a nested net passes in and out under names of its own would only repeat other rows.
        if (!layer.built || (!layer.declared && !layer.name.starts_with("data:")))
            continue;
        layers += layer.declared ? 1 : 0;
        table.add(
            {layer.name, layer.className, legend.shapeText(layer.shape), dtypeText(layer.shape), parameterCell(layer)});
    }
    return table.fitted() + legend.takeText() + "\n" + totalsText(model, layers, "layer");
}

std::string shapesJson(const analysis::Model& model) {
    std::string text = "{\"version\": 1,\n \"layers\": {";
    JsonItems layers;
    for (const LayerInfo& layer : model.layers) {
        if (layer.built)
            text += layers.next(dump(layer.name) + ": " + dump(toJson(layer)));
    }
    text += "},\n \"weights\": {";
    JsonItems weights;
    for (const analysis::Weight& weight : model.weights)
        text += weights.next(dump(weight.name) + ": " + dump(toJson(weight)));
    text += "},\n \"weight_states\": {";
    JsonItems states;
    for (const analysis::Weight& weight : model.weights) {
        const Json state{{"loaded", weight.source ? Json(!weight.source->empty()) : Json()},
                         {"file", weight.source != "" ? orNull(weight.source) : Json()},
                         {"frozen", weight.isFrozen}};
        text += states.next(dump(weight.name) + ": " + dump(state));
    }
    const ParameterTotal total = parameterTotal(model);
    const bool known = total.unknownLayers == 0 && !model.layers.empty();
    return text + "},\n \"parameters\": " + (known ? std::to_string(total.known) : "null") + "}\n";
}

} // namespace lint::report
