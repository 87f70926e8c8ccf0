#include "rules/config/callbacks.hpp"
#include "text/tokens.hpp"

#include <algorithm>

namespace lint::rules {
namespace {

using syntax::Kind;
using syntax::Node;

/// Finds where a step function reads `extern_data["key"]`.
class KeyReads {
public:
    struct Read {
        const Node* key;
        bool isCertain;
        bool followsEscape; ///< Other code has got hold of `extern_data`, and may have added to it.
    };

    explicit KeyReads(const Node& body) { visit(body, true); }

    /// Empty where the function may change `extern_data`, or asks what it holds.
    std::vector<Read> reads() const { return isPlain_ ? reads_ : std::vector<Read>(); }

private:
    static bool isExternData(const Node& node) {
        const Node& name = node.kind == Kind::Attribute && node.text->text == "data" ? node[0] : node;
        return name.kind == Kind::Name && name.text->text == "extern_data";
    }

    static bool changesOrTests(const Node& node) {
        const auto isItem = [](const Node* target) {
            return target->kind == Kind::Subscript && isExternData((*target)[0]);
        };
        switch (node.kind) {
        case Kind::Name:
            return isExternData(node) && node.binding.stores;
        case Kind::Assign:
            return std::ranges::any_of(node.from(1), isItem);
        case Kind::Comparand:
            return isExternData(node[0]);
        case Kind::Attribute:
            return isExternData(node[0]) && node.text->text != "data" && node.text->text != "as_raw_tensor_dict";
        default:
            return false;
        }
    }

    static bool runsAllChildren(Kind kind) {
        return kind == Kind::Block || kind == Kind::Assign || kind == Kind::Augment || kind == Kind::Return ||
               (kind >= Kind::Tuple && kind <= Kind::Binary) || kind == Kind::Compare || kind == Kind::Comparand;
    }

    void visit(const Node& node, bool isCertain) {
        isPlain_ = isPlain_ && !changesOrTests(node);
        if (node.kind == Kind::Subscript && isExternData(node[0]) && node[1].kind == Kind::Str)
            reads_.push_back({&node[1], isCertain && !mayHaveLeft_ && !hasEscaped_, hasEscaped_});
        const bool isAccess = node.kind == Kind::Subscript || node.kind == Kind::Attribute;
        const std::size_t known = reads_.size();
        for (const Node* child : node.children) {
            if (child == nullptr)
                continue;
            visit(*child, isCertain && runsAllChildren(node.kind));
            hasEscaped_ = hasEscaped_ || (!isAccess && isExternData(*child));
        }
        if (node.kind == Kind::Function || node.kind == Kind::Try)
            reads_.resize(known);
        mayHaveLeft_ = mayHaveLeft_ || node.kind == Kind::Return;
    }

    std::vector<Read> reads_;
    bool isPlain_ = true;
    bool mayHaveLeft_ = false;
    bool hasEscaped_ = false;
};

/// Whether the key is close to a declared one, and no other string could have added it.
bool isLoneSlip(const ConfigView& view, const std::string& name, const std::vector<std::string_view>& keys) {
    std::ptrdiff_t mentions = 0;
    for (FileId file = 0; file < view.sources.size(); ++file)
        mentions += std::ranges::count(tokensOf(view.sources[file].text()), name, &Token::text);
    return mentions == 1 && !closestWords(name, keys).empty();
}

} // namespace

void checkUndeclaredInput(const ConfigView& view, Reporter& reporter) {
    const std::string_view step = stepFunctionName(view);
    const auto callback = findCallback(view, step, "model extern_data");
    const Entry* declared = knownOption(view, "extern_data");
    if (!callback || callback->parameter("extern_data") == nullptr || declared == nullptr ||
        !declared->value.isDict() || declared->value.asDict().open() != nullptr)
        return;
    const auto keys = keysOf(declared->value.asDict());
    std::set<std::string_view> seen{"seq_tag"};
    for (const auto& [key, isCertain, followsEscape] : KeyReads(callback->function->node()[0]).reads()) {
        const std::string& name = key->text->text;
        // A shared module has branches for other configs.
        if (declared->value.asDict().find(name) != nullptr || (!isCertain && key->span.file != 0) ||
            !seen.insert(name).second || (followsEscape && !isLoneSlip(view, name, keys)))
            continue;
        Finding& finding =
            reporter.add(isCertain ? stopsMainProgram(view) : Severity::Warning, key->span,
                         fmt::format("'{}' reads {}, which extern_data does not declare", step, inQuotes(name)));
        finding.label(declared->keySpan, "declared here").help = "it has " + listed({keys.begin(), keys.end()});
        suggest(finding, view.sources, key->span, name, keys);
    }
}

} // namespace lint::rules
