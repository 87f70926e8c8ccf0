#include "lsp/tensor_shapes.hpp"

#include "report/memory.hpp"
#include "report/shapes.hpp"
#include "text/words.hpp"

#include <fmt/core.h>

namespace lint::lsp {
namespace {

using analysis::LayerInfo;

std::string tensorText(const analysis::Shape& shape, report::Legend& legend) {
    return fmt::format("`{}` {}", legend.shapeText(shape), report::dtypeText(shape));
}

/// Of the module and all inside it. Nothing where one of the counts is not known.
std::optional<std::int64_t> parametersOf(const analysis::Model& model, const LayerInfo& module) {
    std::int64_t total = 0;
    for (const LayerInfo& layer : model.layers) {
        const bool isPart = &layer == &module || module.name.empty() || layer.name.starts_with(module.name + ".");
        if (isPart && (!layer.parameters || __builtin_add_overflow(total, *layer.parameters, &total)))
            return std::nullopt;
    }
    return total;
}

std::string moduleText(const analysis::Model& model, const LayerInfo& module, report::Legend& legend) {
    std::string text = fmt::format("`{}`: {}", module.name.empty() ? "model" : module.name, module.className);
    if (const auto count = parametersOf(model, module); count > 0)
        text += fmt::format(", {} parameters", report::withSeparators(*count));
    text += module.isCalled ? "\n\ngives " + tensorText(module.shape, legend) : "";
    if (model.memory && model.memory->use.gaps.isEmpty() && model.memory->use.total.total() > 0) {
        const model::Bytes own = report::shareOf(model.memory->use, module.name).total();
        text += fmt::format("\n\ntakes {}, {:.0f}% of the memory for a batch of {}", model::bytesText(own),
                            100 * own / model.memory->use.total.total(), model::batchText(model.memory->use.batch));
    }
    return text + "\n";
}

/// The smallest place at the cursor where a module is made or first called.
Span moduleSpanAt(const analysis::Model& model, std::uint32_t offset) {
    Span best;
    for (const LayerInfo& layer : model.layers) {
        for (const Span span : {layer.span, layer.nameSpan}) {
            if (touches(span, offset) && (!best.inUserCode() || span.end - span.begin < best.end - best.begin))
                best = span;
        }
    }
    return best;
}

} // namespace

std::optional<Label> tensorHover(const Document& document, std::uint32_t offset) {
    constexpr std::size_t mostShown = 3;
    const analysis::Model& model = document.model();
    report::Legend legend(model);
    for (const analysis::Variable& variable : model.variables) {
        if (!touches(variable.span, offset))
            continue;
        const std::string text =
            fmt::format("`{}`: {}\n", document.textOf(variable.span), tensorText(variable.shape, legend));
        return Label{variable.span, text + explainNames(legend)};
    }
    Label hover{moduleSpanAt(model, offset)};
    if (!hover.span.inUserCode())
        return std::nullopt;
    std::size_t count = 0;
    for (const LayerInfo& layer : model.layers) {
        if ((layer.span == hover.span || layer.nameSpan == hover.span) && ++count <= mostShown)
            hover.text += (count > 1 ? "\n" : "") + moduleText(model, layer, legend);
    }
    if (count > mostShown)
        hover.text += "\nand " + counted(count - mostShown, "more module") + "\n";
    hover.text += explainNames(legend);
    return hover;
}

std::vector<Hint> tensorHints(const Document& document, Span range) {
    std::vector<Hint> hints;
    report::Legend legend(document.model());
    for (const analysis::Variable& variable : document.model().variables) {
        if (variable.shape.dims && variable.span.file == 0 && touches(range, variable.span.end))
            hints.push_back({variable.span, legend.shapeText(variable.shape), legend.takeLines()});
    }
    return hints;
}

} // namespace lint::lsp
