#include "syntax/builder.hpp"

#include <algorithm>

namespace lint::syntax {
namespace {

bool matchesAll(const Node* pattern) {
    if (pattern->kind == Kind::MatchOr)
        return std::any_of(pattern->children.begin(), pattern->children.end(), matchesAll);
    return pattern->kind == Kind::MatchAs && (pattern->children[0] == nullptr || matchesAll(pattern->children[0]));
}

} // namespace

Node* Builder::matchStatement(const Concrete& node) {
    const auto hasCommaAfter = [&](const Concrete& child) {
        return masked_[masked_.find_first_not_of(" \t", child.end)] == ',';
    };
    Nodes subjects;
    for (std::size_t at = 1; node[at].named; ++at)
        subjects.push_back(element(node[at]));
    Nodes nodes{hasCommaAfter(node[1]) ? make(Kind::Tuple, node[1], subjects) : subjects.front()};
    for (const Concrete& clause : node.last().children) {
        if (nodes.size() > 1 && nodes.back()->children[1] == nullptr && matchesAll(nodes.back()->children[0]))
            fail(nodes.back()->children[0]->span, "this pattern matches everything, so it must come last");
        const Concrete* guard = clause.find("if_clause");
        const Nodes items = patterns(clause.children.subspan(1, clause.children.size() - (guard != nullptr ? 4 : 3)));
        Node* whole = hasCommaAfter(clause[1]) ? make(Kind::MatchSequence, clause[1], items) : items.front();
        nodes.push_back(make(Kind::Case, clause,
                             {whole, guard != nullptr ? namedValue(guard->last()) : nullptr, block(clause.last())}));
    }
    return make(Kind::Match, node, nodes);
}

/// The grammar leaves a sign beside its number, and the key of `**rest` is null.
Builder::Nodes Builder::patterns(std::span<const Concrete> nodes) {
    Nodes result;
    bool isNegative = false;
    for (const Concrete& node : nodes) {
        if (node.type == "splat_pattern" && node[0].type == "**")
            result.push_back(nullptr);
        if (node.named || node.type == "_")
            result.push_back(pattern(node));
        if (isNegative) {
            result.back() = make(Kind::Unary, node, {result.back()});
            result.back()->op = '-';
        }
        isNegative = node.type == "-";
    }
    return result;
}

Node* Builder::capture(const Concrete& node) {
    return textOf(node) == "_" ? nullptr : target(name(node));
}

Node* Builder::dottedValue(const Concrete& node) {
    if (node.children.size() > maxNesting)
        fail(spanOf(node), "this name has too many parts");
    Node* result = identifier(node[0]);
    for (std::size_t at = 2; at < node.children.size(); at += 2) {
        result = make(Kind::Attribute, node, {result});
        result->text = nameText(node[at]);
    }
    return result;
}

Node* Builder::pattern(const Concrete& node) {
    const std::string_view type = node.type;
    if (type == "case_pattern" || (type == "tuple_pattern" && node.children.size() == 1 && !endsWithComma(node)))
        return patterns(node.children).back();
    if (type == "_" || (type == "dotted_name" && node.children.size() == 1 && !isString(node)))
        return make(Kind::MatchAs, node, {nullptr, type == "_" ? nullptr : capture(node[0])});
    if (type == "dotted_name")
        return dottedValue(node);
    if (type == "as_pattern") {
        Node* inner = pattern(node[0]);
        if (inner->kind != Kind::Keyword)
            return make(Kind::MatchAs, node, {inner, capture(node.last())});
        inner->children[0] = make(Kind::MatchAs, node, {inner->children[0], capture(node.last())});
        return inner;
    }
    if (type == "splat_pattern")
        return make(Kind::MatchRest, node, {capture(node.last())});
    if (type == "keyword_pattern") {
        Node* result = make(Kind::Keyword, node, patterns(node.children.subspan(2)));
        result->text = nameText(node[0]);
        return result;
    }
    if (type == "class_pattern") {
        Nodes nodes = patterns(node.children.subspan(1));
        nodes.insert(nodes.begin(), dottedValue(node[0]));
        return make(Kind::MatchClass, node, nodes);
    }
    if (type == "complex_pattern")
        return make(Kind::Opaque, node);
    if (!type.ends_with("_pattern"))
        return build(node);
    const Kind kind = type == "union_pattern"  ? Kind::MatchOr
                      : type == "dict_pattern" ? Kind::MatchMapping
                                               : Kind::MatchSequence;
    const Nodes nodes = patterns(node.children);
    const bool isMalformed =
        kind == Kind::MatchMapping ? nodes.size() % 2 != 0 : std::count(nodes.begin(), nodes.end(), nullptr) > 0;
    if (isMalformed)
        fail(spanOf(node), "invalid pattern");
    return make(kind, node, nodes);
}

} // namespace lint::syntax
