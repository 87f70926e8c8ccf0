#include "syntax/builder.hpp"

#include <algorithm>

namespace lint::syntax {
namespace {

constexpr std::string_view whitespace = " \t\f\r\n";

/// Past the space, comments and backslashes between adjacent strings.
std::size_t skipGap(std::string_view text, std::size_t at) {
    while (at < text.size() &&
           (whitespace.find(text[at]) != std::string_view::npos || text[at] == '\\' || text[at] == '#'))
        at = text[at] == '#' ? text.find_first_of("\r\n", at) : at + 1;
    return at;
}

} // namespace

Node* Builder::textNode(Kind kind, std::string_view text, Span span) {
    Node* node = arena_.make(kind, span, {});
    node->text = arena_.intern(text);
    return node;
}

Node* Builder::strings(const Concrete& node) {
    Nodes parts;
    std::string text;
    bool isBytes = false;
    bool isKnown = true;
    for (std::size_t at = node.begin; at < node.end;) {
        const auto literal = stringAt(code_, at);
        if (!literal)
            fail(spanOf(node), "invalid syntax");
        if (at > node.begin && literal->isBytes != isBytes)
            fail(spanOf(node), "bytes and strings cannot be joined");
        isBytes = literal->isBytes;
        isKnown = isKnown && !literal->isTemplate;
        if (literal->isFormatted) {
            parts.push_back(textNode(Kind::Str, text, spanOf(node)));
            text.clear();
            addFormatted(parts, literal->contentBegin, *literal, false);
        } else {
            isKnown = appendUnescaped(text, code_, literal->contentBegin, literal->contentEnd, *literal) && isKnown;
        }
        at = literal->end < node.end ? skipGap(code_.text, literal->end) : node.end;
    }
    Node* last = textNode(!isKnown ? Kind::Opaque : isBytes ? Kind::Bytes : Kind::Str, text, spanOf(node));
    if (parts.empty())
        return last;
    parts.push_back(last);
    std::erase_if(parts, [](const Node* part) { return part->kind == Kind::Str && part->text->text.empty(); });
    return make(Kind::FString, node, parts);
}

/// Reads text and fields up to the end of the literal, or up to the `}` after a format, whose offset it returns.
std::size_t Builder::addFormatted(Nodes& parts, std::size_t begin, const StringLiteral& literal, bool isFormatSpec) {
    const std::string_view text = code_.text.substr(0, literal.contentEnd);
    for (std::size_t at = begin;;) {
        std::size_t brace = std::min(text.find_first_of("{}", at), text.size());
        const bool doubled = !isFormatSpec && brace + 1 < text.size() && text[brace + 1] == text[brace];
        std::string piece;
        const bool endsInName = !literal.isRaw && text.substr(at, brace + 1 - at).ends_with("\\N{") &&
                                !text.substr(at, brace - at).ends_with("\\\\N");
        if (endsInName)
            brace = std::min(text.find('}', brace), text.size() - 1);
        const bool isKnown = appendUnescaped(piece, code_, at, brace + (doubled ? 1 : 0), literal);
        parts.push_back(textNode(isKnown ? Kind::Str : Kind::Opaque, piece, code_.at(at, brace)));
        if (endsInName || doubled)
            at = brace + (endsInName ? 1 : 2);
        else if (brace == text.size() || (text[brace] == '}' && isFormatSpec))
            return brace;
        else if (text[brace] == '}')
            fail(code_.at(brace, brace + 1), "a '}' in an f-string must be doubled");
        else
            at = addField(parts, brace + 1, literal);
    }
}

/// Reads the field whose expression starts at `begin`, and returns the offset past its `}`.
std::size_t Builder::addField(Nodes& parts, std::size_t begin, const StringLiteral& literal) {
    const std::string_view text = code_.text;
    std::size_t at = fieldExpressionEnd(code_, begin, depth_);
    const std::size_t first = text.find_first_not_of(whitespace, begin);
    const std::size_t last = text.find_last_not_of(whitespace, at - 1);
    const bool echoes = text[last] == '=';
    if (first >= last + (echoes ? 0 : 1))
        fail(code_.at(begin - 1, at + 1), "this field of an f-string has no expression");
    const std::size_t end = last + (echoes ? 0 : 1);
    Node* expression = dottedNameEnd(text, first) == end ? identifier(unparsedName(first, end))
                                                         : buildExpression(arena_, code_.slice(first, end), depth_ + 1);
    if (echoes)
        parts.push_back(textNode(Kind::Str, text.substr(begin, at - begin), code_.at(begin, at)));
    char conversion = echoes && text[at] == '}' ? 'r' : '\0';
    if (text[at] == '!') {
        conversion = text[at + 1];
        if (conversion != 'r' && conversion != 's' && conversion != 'a')
            fail(code_.at(at, at + 2), "an f-string converts only with '!r', '!s' or '!a'");
        at = std::min(text.find_first_not_of(whitespace, at + 2), literal.contentEnd);
    }
    Node* format = nullptr;
    if (text[at] == ':') {
        Nodes formatParts;
        at = addFormatted(formatParts, at + 1, literal, true);
        format = arena_.make(Kind::FString, code_.at(begin, at), formatParts);
    }
    if (at >= literal.contentEnd || text[at] != '}')
        fail(code_.at(begin - 1, begin), "this '{' in an f-string is never closed");
    parts.push_back(arena_.make(Kind::Field, code_.at(begin - 1, at + 1), Nodes{expression, format}));
    parts.back()->op = static_cast<std::uint8_t>(conversion);
    return at + 1;
}

} // namespace lint::syntax
