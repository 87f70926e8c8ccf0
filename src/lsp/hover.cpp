#include "lsp/hover.hpp"

#include "lsp/class_pages.hpp"
#include "lsp/layer_options.hpp"
#include "lsp/names.hpp"
#include "lsp/tensor_shapes.hpp"
#include "project/disk.hpp"
#include "report/shapes.hpp"
#include "text/tokens.hpp"
#include "text/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace lint::lsp {
namespace {

using analysis::DimInfo;
using analysis::LayerInfo;

std::string dimDescription(const DimInfo& dim) {
    if (dim.kind == DimInfo::Kind::Batch)
        return fmt::format("`{}`: batch", report::dimText(dim));
    const std::string size = dim.size     ? fmt::format("size {}", *dim.size)
                             : dim.length ? fmt::format("length `{}`", *dim.length)
                                          : "dynamic";
    return fmt::format("`{}`: {}, {}", dim.name, dim.kind == DimInfo::Kind::Feature ? "feature" : "spatial", size);
}

std::string layerDescription(const LayerInfo& layer, report::Legend& legend) {
    std::string text = fmt::format("`{}`{}\n\n", layer.name, layer.className.empty() ? "" : ": " + layer.className);
    if (!layer.built)
        return text + "RETURNN does not build this layer for this task.\n";
    text += fmt::format("`{}` {}", legend.shapeText(layer.shape), report::dtypeText(layer.shape));
    if (layer.parameters > 0)
        text += fmt::format(", {} parameters", report::withSeparators(*layer.parameters));
    text += "\n\n";
    if (layer.shape.dims) {
        for (const auto& dim : *layer.shape.dims)
            text += "- " + (dim ? dimDescription(*dim) : "not known") + "\n";
    }
    return text;
}

std::optional<Label> layerHover(const Document& document, std::uint32_t offset) {
    constexpr std::size_t mostShown = 3;
    const std::vector<Mention> mentions = mentionsAt(document, offset);
    if (mentions.empty())
        return std::nullopt;
    std::set<const LayerInfo*> layers;
    report::Legend legend(document.model());
    std::string text;
    for (const Mention& mention : mentions) {
        if (layers.insert(mention.layer).second && layers.size() <= mostShown)
            text += (text.empty() ? "" : "\n") + layerDescription(*mention.layer, legend);
    }
    if (layers.size() > mostShown)
        text += "\nand " + counted(layers.size() - mostShown, "more layer") + "\n";
    return Label{mentions[0].span, text + explainNames(legend)};
}

const std::string& packageOf(const Document& document) {
    return document.analysis().judgement.footing.choice.folder;
}

/// On the name in `"class": "conv"`.
std::optional<Label> classHover(const Document& document, std::uint32_t offset) {
    const std::vector<Token> tokens = tokensOf(document.source().text());
    for (std::size_t at = 2; at < tokens.size(); ++at) {
        if (!touches(tokens[at].span, offset) || tokens[at].kind != Token::Kind::String ||
            tokens[at - 2].text != "class")
            continue;
        if (auto page = classPage(tokens[at].text, packageOf(document), project::DiskFileSystem()))
            return Label{tokens[at].span, std::move(*page)};
    }
    return std::nullopt;
}

std::optional<Label> optionHover(const Document& document, std::uint32_t offset) {
    for (const LayerInfo& layer : document.model().layers) {
        for (const analysis::OptionInfo& option : layer.options) {
            if (!touches(option.keySpan, offset))
                continue;
            const std::vector<LayerOption> known = optionsOf(layer.className);
            const auto found = std::ranges::find(known, option.name, &LayerOption::name);
            if (found == known.end())
                return std::nullopt;
            std::string text = fmt::format("`{}`: option of {}\n\n`{}`\n", option.name, layer.className, found->detail);
            auto descriptions = describeOptions(layer.className, packageOf(document), project::DiskFileSystem());
            if (const std::string& description = descriptions[option.name]; !description.empty())
                text += "\n" + description + "\n";
            if (const auto words = wordsFor(layer.className, option.name); !words.empty() && option.name != "class")
                text += "\nIt takes " + listed(words, "or") + ".\n";
            return Label{option.keySpan, text};
        }
    }
    return std::nullopt;
}

std::uint32_t sizeOf(Span span) {
    return span.end - span.begin;
}

/// The variable at the cursor, where the config assigns it just once, and a dim at that.
std::optional<analysis::DimMention> dimVariableAt(const Document& document, std::uint32_t offset) {
    const std::vector<Token> tokens = tokensOf(document.source().text());
    const auto word = std::ranges::find_if(
        tokens, [&](const Token& each) { return each.kind == Token::Kind::Word && touches(each.span, offset); });
    std::vector<std::uint32_t> values;
    for (std::size_t at = 0; word != tokens.end() && at + 2 < tokens.size(); ++at) {
        const bool amongOthers = at > 0 && tokens[at - 1].is(',');
        if (tokens[at].text == word->text && tokens[at + 1].is('=') && !tokens[at + 2].is('=') && !amongOthers)
            values.push_back(tokens[at + 2].span.begin);
    }
    if (values.size() != 1)
        return std::nullopt;
    for (const analysis::DimMention& mention : document.model().dims) {
        if (mention.span.file != 0 || mention.span.begin != values[0])
            continue;
        const std::string_view rest = std::string_view(document.source().text()).substr(mention.span.end);
        if (trimmed(rest.substr(0, rest.find_first_of("#\r\n"))).empty())
            return analysis::DimMention{word->span, mention.dim};
    }
    return std::nullopt;
}

std::optional<Label> dimHover(const Document& document, std::uint32_t offset) {
    std::optional<analysis::DimMention> best = dimVariableAt(document, offset);
    for (const analysis::DimMention& mention : document.model().dims) {
        if (touches(mention.span, offset) && (!best || sizeOf(mention.span) <= sizeOf(best->span)))
            best = mention;
    }
    if (!best)
        return std::nullopt;
    const auto isIt = [&](const std::optional<DimInfo>& dim) { return dim && dim->identity == best->dim.identity; };
    std::vector<std::string> carriers;
    for (const LayerInfo& layer : document.model().layers) {
        if (layer.shape.dims && std::ranges::any_of(*layer.shape.dims, isIt))
            carriers.push_back("`" + layer.name + "`");
    }
    return Label{best->span, fmt::format("{}\n\n{}\n", dimDescription(best->dim),
                                         carriers.empty() ? "No layer has this dim." : "In " + listed(carriers) + ".")};
}

std::optional<Label> networkHover(const Document& document, std::uint32_t offset) {
    std::optional<Label> best;
    for (const auto& candidate : {layerHover(document, offset), classHover(document, offset),
                                  optionHover(document, offset), dimHover(document, offset)}) {
        if (candidate && (!best || sizeOf(candidate->span) < sizeOf(best->span)))
            best = candidate;
    }
    return best;
}

} // namespace

std::optional<Label> hoverAt(const Document& document, std::uint32_t offset) {
    std::optional<Label> best =
        document.model().isCode ? tensorHover(document, offset) : networkHover(document, offset);
    if (best && !document.modelIsCurrent())
        best->text += "\nAs of the last version of this file that could be read.\n";
    return best;
}

std::vector<Hint> shapeHints(const Document& document, Span range) {
    if (document.model().isCode)
        return tensorHints(document, range);
    std::map<Span, std::vector<const analysis::Shape*>> shapes; // A helper or a loop makes many layers from one name.
    for (const LayerInfo& layer : document.model().layers) {
        if (!layer.declared || !layer.built || !layer.shape.dims || layer.nameSpan.file != 0 ||
            !touches(range, layer.nameSpan.end))
            continue;
        auto& seen = shapes[layer.nameSpan];
        const auto isSame = [&](const auto* other) {
            return report::shapeText(*other) == report::shapeText(layer.shape);
        };
        if (seen.size() < 3 && std::ranges::none_of(seen, isSame))
            seen.push_back(&layer.shape);
    }
    report::Legend legend(document.model());
    std::vector<Hint> hints;
    hints.reserve(shapes.size());
    for (const auto& [span, seen] : shapes) {
        std::string text = legend.shapeText(*seen[0]);
        text += (seen.size() > 1 ? " | " + legend.shapeText(*seen[1]) : "") + (seen.size() > 2 ? " | …" : "");
        hints.push_back({span, std::move(text), legend.takeLines()});
    }
    return hints;
}

} // namespace lint::lsp
