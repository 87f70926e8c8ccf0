// The answers to requests about the network, in JSON.
#include "lsp/completion.hpp"
#include "lsp/hover.hpp"
#include "lsp/names.hpp"
#include "lsp/protocol.hpp"
#include "project/rename.hpp"
#include "report/shapes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace lint::lsp {
namespace {

using analysis::LayerInfo;

Json locations(const Query& query, const std::set<Span>& spans) {
    Json result = Json::array();
    for (const Span span : spans)
        result.push_back(query.client.location(query.document(), query.document().fileOf(span), span));
    return result;
}

std::vector<Span> placesOrFailure(const Query& query, std::optional<std::string_view> newName) {
    try {
        const analysis::Renaming renaming = renamingAt(query.document(), query.cursor(), newName);
        if (const auto importer = query.importer())
            throw project::RenameRefused(*importer + " reads this file, and may use the name too");
        return project::placesToRename(renaming, query.document().source(), query.entry.settings->request, query.files);
    } catch (const project::RenameRefused& refusal) {
        throw ProtocolError(ErrorCode::RequestFailed, std::string("cannot rename: ") + refusal.what());
    }
}

/// The numbers of LSP's `CompletionItemKind`.
int numberOf(Completion::Kind kind) {
    switch (kind) {
    case Completion::Kind::Class:
        return 7;
    case Completion::Kind::Option:
        return 10;
    case Completion::Kind::Word:
        return 12;
    case Completion::Kind::Layer:
        break;
    }
    return 6;
}

class SymbolWriter {
public:
    explicit SymbolWriter(const Query& query) : query_(query) {
        for (const LayerInfo& layer : query.document().model().layers) {
            if (layer.declared && layer.nameSpan.file == 0 && layer.scope.size() < layer.name.size())
                byScope_[layer.scope].push_back(&layer);
        }
        for (auto& [scope, layers] : byScope_)
            std::ranges::stable_sort(layers, {}, &LayerInfo::nameSpan);
    }

    /// The depth is bounded by the analysis' limit on nesting.
    Json tree(std::string_view scope) {
        Json symbols = Json::array();
        for (const LayerInfo* layer : byScope_[scope]) {
            Json symbol = common(*layer);
            symbol["detail"] = layer->className + (layer->built ? " " + report::shapeText(layer->shape) : "");
            symbol["range"] = query_.range(extentOf(*layer));
            symbol["selectionRange"] = query_.range(layer->nameSpan);
            symbol["children"] = tree(layer->name);
            symbols.push_back(std::move(symbol));
        }
        return symbols;
    }

    Json flat() const {
        Json symbols = Json::array();
        for (const auto& [scope, layers] : byScope_) {
            for (const LayerInfo* layer : layers) {
                Json symbol = common(*layer);
                symbol["location"] = {{"uri", query_.document().uri()}, {"range", query_.range(extentOf(*layer))}};
                symbol["containerName"] = scope;
                symbols.push_back(std::move(symbol));
            }
        }
        return symbols;
    }

private:
    static Json common(const LayerInfo& layer) {
        constexpr int object = 19;
        const std::string_view name = localName(layer);
        const bool blank = name.find_first_not_of(" \t\r\n") == std::string_view::npos; // Which LSP forbids.
        return {{"name", blank ? "''" : name}, {"kind", object}};
    }

    /// The name together with the dict, where that follows it.
    Span extentOf(const LayerInfo& layer) const {
        if (layer.span.file != 0 || layer.span.begin < layer.nameSpan.end)
            return layer.nameSpan;
        const std::string_view between = query_.document().textOf({0, layer.nameSpan.end, layer.span.begin});
        const bool follows = between.find_first_not_of(" \t\r\n:]=") == std::string_view::npos;
        return follows ? Span{0, layer.nameSpan.begin, layer.span.end} : layer.nameSpan;
    }

    const Query& query_;
    std::map<std::string_view, std::vector<const LayerInfo*>> byScope_;
};

} // namespace

Json completion(const Query& query) {
    Json items = Json::array();
    if (!query.document().analysis().isConfig)
        return items;
    const Completions found = completionsAt(query.document(), query.cursor(), query.entry.settings->request);
    // An edit must stay on one line, which a string in triple quotes need not.
    if (query.document().textOf(found.replaced).find_first_of("\r\n") != std::string_view::npos)
        return items;
    for (const Completion& each : found.items) {
        const std::string text = found.needsQuotes ? '"' + each.label + '"' : each.label;
        items.push_back({{"label", each.label},
                         {"kind", numberOf(each.kind)},
                         {"detail", each.detail},
                         {"sortText", fmt::format("{:06}", items.size())},
                         {"textEdit", {{"range", query.range(found.replaced)}, {"newText", text}}}});
    }
    return items;
}

Json definition(const Query& query) {
    std::set<Span> spans;
    for (const Mention& mention : mentionsAt(query.document(), query.cursor())) {
        // A sub-layer such as `split/0` has no entry of its own.
        const LayerInfo* layer = mention.layer;
        while (layer != nullptr && !layer->nameSpan.inUserCode() && layer->name.find('/') != std::string::npos)
            layer = query.document().layer(std::string_view(layer->name).substr(0, layer->name.rfind('/')));
        if (layer != nullptr && layer->nameSpan.inUserCode())
            spans.insert(layer->nameSpan);
    }
    return locations(query, spans);
}

Json documentSymbols(const Query& query) {
    if (query.document().model().isCode)
        return Json::array();
    SymbolWriter writer(query);
    return query.client.symbolTree ? writer.tree("") : writer.flat();
}

Json hover(const Query& query) {
    auto found = hoverAt(query.document(), query.cursor());
    if (!found)
        return nullptr;
    if (!query.client.markdown)
        std::erase(found->text, '`');
    return {{"contents", {{"kind", query.client.markdown ? "markdown" : "plaintext"}, {"value", found->text}}},
            {"range", query.range(found->span)}};
}

Json inlayHints(const Query& query) {
    constexpr int type = 1;
    Json hints = Json::array();
    for (const auto& [span, text, legend] : shapeHints(query.document(), query.selection())) {
        hints.push_back({{"position", query.client.position(query.document().source(), span.end)},
                         {"label", text},
                         {"kind", type},
                         {"paddingLeft", true}});
        if (!legend.empty())
            hints.back()["tooltip"] = listed(legend);
    }
    return hints;
}

Json prepareRename(const Query& query) {
    placesOrFailure(query, std::nullopt);
    return query.range(mentionsAt(query.document(), query.cursor()).at(0).span);
}

Json references(const Query& query) {
    const bool withDefinition = member(query.params, {"context", "includeDeclaration"}) == true;
    std::set<Span> spans;
    for (const Mention& mention : relatedMentions(query.document(), query.cursor())) {
        if (withDefinition || !mention.defines)
            spans.insert(mention.span);
    }
    return locations(query, spans);
}

Json rename(const Query& query) {
    const auto newName = query.params.at("newName").get<std::string>();
    Json edits = Json::array();
    for (const Span span : placesOrFailure(query, newName))
        edits.push_back({{"range", query.range(span)}, {"newText", newName}});
    Json result;
    result["changes"][query.document().uri()] = std::move(edits);
    return result;
}

} // namespace lint::lsp
