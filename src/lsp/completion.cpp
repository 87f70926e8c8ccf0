#include "lsp/completion.hpp"

#include "lsp/layer_options.hpp"
#include "python/object/native.hpp"
#include "report/shapes.hpp"
#include "text/tokens.hpp"

#include <algorithm>
#include <set>

namespace lint::lsp {
namespace {

using analysis::LayerInfo;
using Words = std::vector<std::string>;

/// A dict literal around the cursor.
struct Dict {
    std::size_t open = 0; ///< The index of its brace.
    std::string_view key; ///< In whose value the cursor is.
    bool inValue = false;
    bool nested = false; ///< Further brackets lie between it and the cursor.
    std::string_view layerClass;
    std::string_view loss;
    std::set<std::string_view> keys;
    std::vector<std::string_view> dictKeys; ///< Those whose value is a dict.
};

/// Reads the entries, on both sides of the cursor.
void readEntries(const std::vector<Token>& tokens, std::size_t cursor, Dict& dict) {
    std::size_t depth = 0;
    for (std::size_t at = dict.open + 1; at + 2 < tokens.size() && (depth > 0 || !tokens[at].closes()); ++at) {
        depth += tokens[at].opens() ? 1 : 0;
        depth -= tokens[at].closes() ? 1 : 0;
        if (depth > 0 || at == cursor || tokens[at].kind != Token::Kind::String || !tokens[at + 1].is(':'))
            continue;
        dict.keys.insert(tokens[at].text);
        if (tokens[at + 2].is('{'))
            dict.dictKeys.push_back(tokens[at].text);
        if (tokens[at].text == "class" && tokens[at + 2].kind == Token::Kind::String)
            dict.layerClass = tokens[at + 2].text;
        if (tokens[at].text == "loss" && tokens[at + 2].kind == Token::Kind::String)
            dict.loss = tokens[at + 2].text;
    }
}

/// The innermost dicts that are open before a token, from the inside out.
std::vector<Dict> dictsAround(const std::vector<Token>& tokens, std::size_t cursor) {
    std::vector<Dict> open;
    for (std::size_t at = 0; at < cursor; ++at) {
        const Token& token = tokens[at];
        if (token.opens()) {
            open.push_back({at});
        } else if (token.closes() && !open.empty()) {
            open.pop_back();
        } else if ((token.is(':') || token.is(',')) && !open.empty()) {
            open.back().inValue = token.is(':');
            open.back().key = token.is(':') && tokens[at - 1].kind == Token::Kind::String ? tokens[at - 1].text : "";
        }
    }
    constexpr std::size_t mostDicts = 8;
    std::vector<Dict> dicts;
    for (std::size_t level = open.size(); level-- > 0 && dicts.size() < mostDicts;) {
        if (!tokens[open[level].open].is('{'))
            continue;
        dicts.push_back(open[level]);
        dicts.back().nested = level + 1 < open.size();
        readEntries(tokens, cursor, dicts.back());
    }
    return dicts;
}

class Completer {
public:
    Completer(const Document& document, std::uint32_t offset, const config::Request& request)
        : document_(document), offset_(offset), request_(request), tokens_(tokensOf(document.source().text())) {}

    Completions run() {
        const std::optional<std::size_t> cursor = placeCursor();
        dicts_ = cursor ? dictsAround(tokens_, *cursor) : std::vector<Dict>{};
        if (dicts_.empty())
            return cursor && startsStatement(*cursor) ? completeGlobal() : Completions{};
        const bool atKey = !dicts_[0].inValue && !dicts_[0].nested;
        if (atKey && dicts_.size() > 1 && dicts_[1].key == "loss_opts")
            addKeys(lossOptionsOf(dicts_[1].loss));
        else if (ownerOf(dicts_[0]) == "optimizer")
            completeDict(atKey, optimizerOptionsOf(dicts_[0].layerClass, isTorch()), optimizerClasses(isTorch()));
        else if (isDataset())
            completeDict(atKey, datasetOptionsOf(dicts_[0].layerClass), datasetClasses());
        else if (atKey && isLayer())
            addOptions();
        else if (dicts_[0].inValue && isLayer())
            addValues();
        return std::move(result_);
    }

private:
    /// The index of the token that is being typed, or else of the next one. Nothing in a comment.
    std::optional<std::size_t> placeCursor() {
        const auto token = std::ranges::find_if(tokens_, [&](const Token& each) {
            return each.span.end > offset_ || (each.kind != Token::Kind::Sign && each.inner.end == offset_);
        });
        const bool typed = token != tokens_.end() && token->kind != Token::Kind::Sign && touches(token->inner, offset_);
        const bool inString = typed && token->kind == Token::Kind::String;
        const std::uint32_t begin = typed ? token->inner.begin : offset_;
        // An open string reaches to the end of the line, which must stay.
        const bool whole = typed && !(inString && token->inner.end == token->span.end);
        result_ = {{0, begin, whole ? token->inner.end : offset_}, !inString};
        const std::uint32_t gapStart = token == tokens_.begin() ? 0 : std::prev(token)->span.end;
        const std::string_view gap = document_.textOf({0, gapStart, begin});
        if (gap.find('#', gap.find_last_of("\r\n") + 1) != std::string_view::npos)
            return std::nullopt;
        return token - tokens_.begin();
    }

    /// At the start of a line, outside all brackets and strings.
    bool startsStatement(std::size_t cursor) const {
        const std::uint32_t begin = result_.replaced.begin;
        const auto before = std::span(tokens_).first(cursor);
        return result_.needsQuotes && (begin == 0 || document_.source().text()[begin - 1] == '\n') &&
               std::ranges::count_if(before, &Token::opens) <= std::ranges::count_if(before, &Token::closes);
    }

    Completions completeGlobal() {
        result_.needsQuotes = false;
        for (LayerOption& option : globalOptions())
            add(Completion::Kind::Option, std::string(option.name), std::move(option.detail));
        for (const std::string& name : request_.extraGlobalOptions)
            add(Completion::Kind::Option, name);
        return std::move(result_);
    }

    /// The variable or the key that the dict is the value of.
    std::string_view ownerOf(const Dict& dict) const {
        const bool isValue = dict.open >= 2 && (tokens_[dict.open - 1].is('=') || tokens_[dict.open - 1].is(':'));
        return isValue ? tokens_[dict.open - 2].text : "";
    }

    bool isTorch() const {
        return std::ranges::any_of(tokens_, [](const Token& each) { return each.text == "torch"; });
    }

    bool isDataset() const {
        const std::string_view type = dicts_[0].layerClass;
        if (std::ranges::count(datasetClasses(), type) > 0)
            return true;
        const std::string_view owner = dicts_.size() > 1 ? ownerOf(dicts_[1]) : "";
        return std::ranges::count(wordsFor("", "class"), type) == 0 &&
               (python::isOneOf(ownerOf(dicts_[0]),
                                dicts_.size() == 1 ? "train dev eval search_data forward_data" : "dataset") ||
                python::isOneOf(owner, "datasets eval_datasets"));
    }

    void completeDict(bool atKey, std::vector<LayerOption> options, const std::vector<std::string>& classes) {
        if (atKey)
            addKeys(std::move(options));
        for (const std::string& name : dicts_[0].inValue&& dicts_[0].key == "class" ? classes : Words{})
            add(Completion::Kind::Class, name);
    }

    /// Datasets and optimizers have a `class` too.
    bool isLayer() const {
        const Dict& dict = dicts_[0];
        const std::vector<std::string> classes = wordsFor("", "class");
        if (std::ranges::count(classes, dict.layerClass) +
                std::ranges::count(request_.extraLayerClasses, dict.layerClass) >
            0)
            return true;
        if (dict.keys.contains("from"))
            return true;
        // Otherwise it takes an entry of a net dict: `{"name": {` or `network["name"] = {`.
        const std::size_t at = dict.open;
        if (at >= 2 && tokens_[at - 1].is('=') && tokens_[at - 2].is(']'))
            return true;
        if (dicts_.size() < 2 || !tokens_[at - 1].is(':') || dicts_[1].keys.contains("class"))
            return false;
        const std::size_t outer = dicts_[1].open;
        const std::string_view owner = outer >= 2 ? tokens_[outer - 2].text : "";
        return owner == "unit" || owner.find("net") != std::string_view::npos ||
               (outer >= 1 && tokens_[outer - 1].text == "return");
    }

    void add(Completion::Kind kind, std::string label, std::string detail = {}) {
        if (offered_.insert(label).second)
            result_.items.push_back({kind, std::move(label), std::move(detail)});
    }

    void addKeys(std::vector<LayerOption> options) {
        for (const std::string_view key : dicts_[0].keys)
            offered_.emplace(key);
        std::ranges::stable_sort(options, {}, &LayerOption::general);
        for (LayerOption& option : options)
            add(Completion::Kind::Option, std::string(option.name), std::move(option.detail));
    }

    void addOptions() {
        const Dict& dict = dicts_[0];
        addKeys(optionsOf(dict.layerClass));
        for (const auto& [layerClass, names] : request_.extraLayerOptions) {
            for (const std::string& name : layerClass == "*" || layerClass == dict.layerClass ? names : Words{})
                add(Completion::Kind::Option, name);
        }
    }

    void addValues() {
        const Dict& dict = dicts_[0];
        const bool isClass = dict.key == "class";
        for (std::string& word : wordsFor(dict.layerClass, dict.key))
            add(isClass ? Completion::Kind::Class : Completion::Kind::Word, std::move(word));
        if (dict.key == "activation") { // Any function of TensorFlow would do; these are the usual ones.
            for (const char* word : {"relu", "tanh", "sigmoid", "swish", "gelu", "elu", "leaky_relu", "softplus",
                                     "softmax", "log_softmax", "identity", "exp", "log", "safe_log", "abs", "sqrt"})
                add(Completion::Kind::Word, word);
        }
        for (const std::string& name : isClass ? request_.extraLayerClasses : Words{})
            add(Completion::Kind::Class, name);
        const std::vector<LayerOption> options = optionsOf(dict.layerClass);
        const auto option = std::ranges::find(options, dict.key, &LayerOption::name);
        if (dict.key == "target")
            addInputs(std::string_view("data:").size());
        else if (option != options.end() && option->namesLayers)
            addLayers();
    }

    void addInputs(std::size_t cut) {
        for (const LayerInfo& layer : document_.model().layers) {
            if (layer.name.starts_with("data:"))
                add(Completion::Kind::Layer, layer.name.substr(cut), report::shapeText(layer.shape));
        }
    }

    /// The model knows the layers that code makes, and the tokens those that were typed since it was made.
    void addLayers() {
        const LayerInfo* here = layerAtCursor();
        std::string scope = here != nullptr ? here->scope : "";
        // A layer that the model does not know yet, in the net of one that it knows.
        if (here != nullptr && here->span.begin != tokens_[dicts_[0].open].span.begin)
            scope = here->name;
        const LayerInfo* owner = document_.layer(scope);
        const std::string_view ownerClass = dicts_.size() > 2  ? dicts_[2].layerClass
                                            : owner != nullptr ? std::string_view(owner->className)
                                                               : "";
        if (dicts_.size() > 1)
            offered_.emplace(dicts_[1].key);
        addNet(scope, 1, "");
        add(Completion::Kind::Layer, "data");
        addInputs(0);
        if (ownerClass == "rec")
            addNet(scope, 1, "prev:");
        if (owner != nullptr || dicts_.size() > 3)
            addNet(owner != nullptr ? owner->scope : "", 3, "base:");
    }

    void addNet(const std::string& scope, std::size_t level, const std::string& prefix) {
        for (const LayerInfo& layer : document_.model().layers) {
            if (layer.declared && layer.scope == scope)
                add(Completion::Kind::Layer, prefix + std::string(localName(layer)),
                    layer.className + (layer.built ? " " + report::shapeText(layer.shape) : ""));
        }
        for (std::size_t at = 0; level < dicts_.size() && at < dicts_[level].dictKeys.size(); ++at)
            add(Completion::Kind::Layer, prefix + std::string(dicts_[level].dictKeys[at]));
    }

    const LayerInfo* layerAtCursor() const {
        const LayerInfo* innermost = nullptr;
        for (const LayerInfo& layer : document_.model().layers) {
            if (layer.declared && touches(layer.span, offset_) &&
                (innermost == nullptr || innermost->span.contains(layer.span)))
                innermost = &layer;
        }
        return innermost;
    }

    const Document& document_;
    std::uint32_t offset_;
    const config::Request& request_;
    std::vector<Token> tokens_;
    std::vector<Dict> dicts_;
    std::set<std::string, std::less<>> offered_;
    Completions result_;
};

} // namespace

Completions completionsAt(const Document& document, std::uint32_t offset, const config::Request& request) {
    return Completer(document, offset, request).run();
}

} // namespace lint::lsp
