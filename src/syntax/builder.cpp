#include "syntax/builder.hpp"

#include "syntax/pieces.hpp"
#include "syntax/scanner.hpp"
#include "syntax/shortened.hpp"
#include "text/words.hpp"

namespace lint::syntax {

namespace {

std::string maskedModule(const Code& code, Builder::Source source, std::vector<Sketch>* sketches) {
    std::string masked = scan(code, false, sketches) + '\n';
    if (source == Builder::Source::Library)
        blankAnnotations(masked);
    return masked;
}

} // namespace

Node* Builder::buildModule(Arena& arena, const Code& code, Source source, const Postpone* postpone,
                           PieceCache* pieces) {
    std::vector<Sketch> sketches;
    const std::string masked = maskedModule(code, source, postpone != nullptr ? &sketches : nullptr);
    const auto build = [&](const ConcreteTree& tree) {
        Builder builder(arena, code, masked, 0);
        builder.postpone_ = postpone;
        builder.sketches_ = sketches;
        return builder.block(tree.root());
    };
    try {
        const Shortened shortened(masked, code.text);
        return build(pieces != nullptr ? parseInPieces(shortened, *pieces) : ConcreteTree(masked, code, &shortened));
    } catch (const SyntaxError&) {
        return build(ConcreteTree(masked, code)); // For the message.
    }
}

Node* Builder::buildPlainly(Arena& arena, const Code& code, Source source) {
    const std::string masked = maskedModule(code, source, nullptr);
    return Builder(arena, code, masked, 0).block(ConcreteTree(masked, code).root());
}

Node* Builder::buildExpression(Arena& arena, const Code& code, std::size_t depth) {
    const std::string masked = scan(code, true) + '\n';
    const ConcreteTree tree(masked, code);
    const Concrete& statement = tree.root()[0];
    if (tree.root().children.size() != 1 || statement.type != "expression_statement" ||
        statement[0].type.ends_with("assignment"))
        fail(code.span, "an expression is needed here");
    return Builder(arena, code, masked, depth).expressionStatement(statement);
}

Builder::Handler Builder::handlerFor(std::uint16_t symbol) {
    static const std::vector<Handler> handlers = [] {
        const std::vector<std::pair<Handler, std::vector<std::string_view>>> table{
            {&Builder::identifier, {"identifier"}},
            {&Builder::strings, {"string"}},
            {&Builder::constant, {"true", "false", "none", "ellipsis"}},
            {&Builder::number, {"integer", "float"}},
            {&Builder::bracketed, {"parenthesized_expression"}},
            {&Builder::display,
             {"tuple", "list", "set", "expression_list", "pattern_list", "tuple_pattern", "list_pattern"}},
            {&Builder::dictionary, {"dictionary"}},
            {&Builder::comprehension,
             {"list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression"}},
            {&Builder::splat, {"list_splat", "list_splat_pattern"}},
            {&Builder::attribute, {"attribute"}},
            {&Builder::subscript, {"subscript"}},
            {&Builder::slice, {"slice"}},
            {&Builder::call, {"call"}},
            {&Builder::unary, {"unary_operator", "not_operator", "await"}},
            {&Builder::binary, {"binary_operator", "boolean_operator"}},
            {&Builder::comparison, {"comparison_operator"}},
            {&Builder::conditional, {"conditional_expression"}},
            {&Builder::walrus, {"named_expression"}},
            {&Builder::aliased, {"as_pattern"}},
            {&Builder::yield, {"yield"}},
            {&Builder::lambda, {"lambda"}},
            {&Builder::expressionStatement, {"expression_statement"}},
            {&Builder::simple,
             {"return_statement", "delete_statement", "assert_statement", "pass_statement", "break_statement",
              "continue_statement"}},
            {&Builder::raise, {"raise_statement"}},
            {&Builder::declaration, {"global_statement", "nonlocal_statement"}},
            {&Builder::typeAlias, {"type_alias_statement"}},
            {&Builder::import, {"import_statement", "import_from_statement", "future_import_statement"}},
            {&Builder::ifStatement, {"if_statement"}},
            {&Builder::loop, {"for_statement", "while_statement"}},
            {&Builder::tryStatement, {"try_statement"}},
            {&Builder::withStatement, {"with_statement"}},
            {&Builder::definition, {"function_definition", "class_definition", "decorated_definition"}},
            {&Builder::matchStatement, {"match_statement"}},
        };
        std::unordered_map<std::string_view, Handler> byName;
        for (const auto& [handler, types] : table) {
            for (const std::string_view type : types)
                byName.emplace(type, handler);
        }
        std::vector<Handler> result;
        for (const std::string_view type : symbolNames())
            result.push_back(byName[type]);
        return result;
    }();
    return handlers[symbol];
}

Node* Builder::build(const Concrete& node) {
    const Handler handler = node.named ? handlerFor(node.symbol) : nullptr;
    if (handler == nullptr)
        fail(spanOf(node), "invalid syntax at " + inQuotes(textOf(node)));
    return (this->*handler)(node);
}

Node* Builder::make(Kind kind, const Concrete& node, std::initializer_list<Node*> children) {
    return arena_.make(kind, spanOf(node), {children.begin(), children.size()});
}

Node* Builder::make(Kind kind, const Concrete& node, const Nodes& children) {
    return arena_.make(kind, spanOf(node), children);
}

bool Builder::isString(const Concrete& node) const {
    return node.end > 0 && (code_.text[node.end - 1] == '"' || code_.text[node.end - 1] == '\'');
}

bool Builder::endsWithComma(const Concrete& node) const {
    const std::size_t lastEnd = node.last().end;
    return !node.children.empty() && masked_.substr(lastEnd, node.end - lastEnd).find(',') != std::string_view::npos;
}

void Builder::fail(Span where, std::string message) {
    throw SyntaxError{std::move(message), where};
}

} // namespace lint::syntax
