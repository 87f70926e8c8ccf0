#include "lsp/document.hpp"

#include <algorithm>

namespace lint::lsp {
namespace {

/// The bytes from `begin` to `oldEnd` have become those from `begin` to `newEnd`.
struct Change {
    std::uint32_t begin = 0;
    std::uint32_t oldEnd = 0;
    std::uint32_t newEnd = 0;

    void move(Span& span) const {
        if (span.file != 0 || span.end <= begin)
            return;
        if (span.begin >= oldEnd)
            span.begin = span.begin - oldEnd + newEnd;
        else if (span.begin > begin || span.end < oldEnd)
            span.file = noFile;
        span.end = span.end - oldEnd + newEnd;
    }

    void move(analysis::Model& model) const {
        for (analysis::LayerInfo& layer : model.layers) {
            move(layer.nameSpan);
            move(layer.span);
            for (analysis::OptionInfo& option : layer.options) {
                move(option.keySpan);
                move(option.valueSpan);
            }
            for (analysis::Reference& reference : layer.references)
                move(reference.span);
        }
        for (analysis::DimMention& mention : model.dims)
            move(mention.span);
        for (analysis::Variable& variable : model.variables)
            move(variable.span);
    }
};

/// Clients often send more than what has changed, up to the whole text.
Change narrowed(std::uint32_t begin, std::string_view before, std::string_view after) {
    for (; !before.empty() && !after.empty() && before.front() == after.front(); ++begin) {
        before.remove_prefix(1);
        after.remove_prefix(1);
    }
    while (!before.empty() && !after.empty() && before.back() == after.back()) {
        before.remove_suffix(1);
        after.remove_suffix(1);
    }
    return {begin, begin + static_cast<std::uint32_t>(before.size()), begin + static_cast<std::uint32_t>(after.size())};
}

} // namespace

Document::Document(std::string uri, std::string path, std::string text)
    : uri_(std::move(uri)), source_(std::move(path), std::move(text)) {}

void Document::edit(Span span, std::string_view text) {
    const Change change = narrowed(span.begin, textOf(span), text);
    change.move(model_);
    lastEdit_ = change.begin;
    modelIsCurrent_ = false;
    // A copy that is cut down would keep its room.
    const std::string_view old = source_.text();
    std::string changed;
    changed.reserve(old.size() - (span.end - span.begin) + text.size());
    changed.append(old.substr(0, span.begin)).append(text).append(old.substr(span.end));
    source_ = SourceFile(source_.path(), std::move(changed));
}

void Document::adopt(analysis::Analysis fresh) {
    analysis_ = std::move(fresh);
    const bool hasError = std::ranges::count(analysis_.findings, Severity::Error, &Finding::severity) > 0;
    modelIsCurrent_ = !analysis_.hasSyntaxError && !(analysis_.model.layers.empty() && hasError);
    if (!modelIsCurrent_)
        return;
    model_ = std::move(analysis_.model);
    modelSources_ = SourceSet(analysis_.sources); // An assignment would keep the room of larger texts.
    layerIndex_.clear();
    for (std::size_t at = 0; at < model_.layers.size(); ++at)
        layerIndex_.emplace(model_.layers[at].name, at);
}

std::string_view Document::textOf(Span span) const {
    if (!span.inUserCode() || span.end < span.begin || span.end > fileOf(span).text().size())
        return {};
    return std::string_view(fileOf(span).text()).substr(span.begin, span.end - span.begin);
}

const analysis::LayerInfo* Document::layer(std::string_view name) const {
    const auto found = layerIndex_.find(name);
    return found == layerIndex_.end() ? nullptr : &model_.layers[found->second];
}

std::string_view localName(const analysis::LayerInfo& layer) {
    const bool nested = layer.name.starts_with(layer.scope + "/");
    return std::string_view(layer.name).substr(nested ? layer.scope.size() + 1 : 0);
}

} // namespace lint::lsp
