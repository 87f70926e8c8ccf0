#pragma once

#include "syntax/concrete.hpp"
#include "syntax/literals.hpp"
#include "syntax/sketch.hpp"

namespace lint::syntax {

/// Turns tree-sitter's tree into the AST, and throws `SyntaxError` for what only the grammar allows.
class Builder {
public:
    /// A library is taken to be valid, so its annotations go unread.
    enum class Source : std::uint8_t { User, Library };

    static Node* buildModule(Arena& arena, const Code& code, Source source, const Postpone* postpone = nullptr,
                             PieceCache* pieces = nullptr);
    static Node* buildPlainly(Arena& arena, const Code& code, Source source);
    /// `depth` counts the f-strings around the code.
    static Node* buildExpression(Arena& arena, const Code& code, std::size_t depth);

private:
    using Nodes = std::vector<Node*>;
    using Handler = Node* (Builder::*)(const Concrete&);

    Builder(Arena& arena, const Code& code, std::string_view masked, std::size_t depth)
        : arena_(arena), code_(code), masked_(masked), depth_(depth) {}

    static Handler handlerFor(std::uint16_t symbol);
    Node* build(const Concrete& node);
    Node* make(Kind kind, const Concrete& node, std::initializer_list<Node*> children = {});
    Node* make(Kind kind, const Concrete& node, const Nodes& children);
    Span spanOf(const Concrete& node) const { return code_.at(node.begin, node.end); }
    std::string_view textOf(const Concrete& node) const { return code_.text.substr(node.begin, node.end - node.begin); }
    bool isString(const Concrete& node) const;
    bool endsWithComma(const Concrete& node) const;
    [[noreturn]] static void fail(Span where, std::string message);

    // build_expressions.cpp
    Node* value(const Concrete& node);
    Node* namedValue(const Concrete& node);
    Node* element(const Concrete& node);
    Nodes elements(const Concrete& node);
    Node* target(Node* node, bool deletes = false);
    const Text* nameText(const Concrete& node);
    Node* name(const Concrete& node);
    Node* identifier(const Concrete& node);
    /// A name or dotted name that the parser has not seen.
    static Concrete unparsedName(std::size_t begin, std::size_t end);
    Node* dotted(const Concrete& node, std::uint32_t dot);
    Node* constant(const Concrete& node);
    Node* number(const Concrete& node);
    Node* bracketed(const Concrete& node);
    Node* display(const Concrete& node);
    Node* dictionary(const Concrete& node);
    Node* comprehension(const Concrete& node);
    Node* splat(const Concrete& node);
    Node* attribute(const Concrete& node);
    Node* subscript(const Concrete& node);
    Node* slice(const Concrete& node);
    Node* call(const Concrete& node);
    void addArguments(Nodes& nodes, const Concrete& list);
    Node* unary(const Concrete& node);
    Node* binary(const Concrete& node);
    Node* comparison(const Concrete& node);
    Node* conditional(const Concrete& node);
    Node* walrus(const Concrete& node);
    Node* aliased(const Concrete& node);
    Node* yield(const Concrete& node);
    Node* lambda(const Concrete& node);
    Node* hoisted(Node* node);
    static Operator operatorOf(std::string_view written);

    // build_strings.cpp
    Node* strings(const Concrete& node);
    std::size_t addFormatted(Nodes& parts, std::size_t begin, const StringLiteral& literal, bool isFormatSpec);
    std::size_t addField(Nodes& parts, std::size_t begin, const StringLiteral& literal);
    Node* textNode(Kind kind, std::string_view text, Span span);

    // build_statements.cpp
    Node* block(const Concrete& node);
    Node* annotationsOf(const Concrete& statement);
    void addNamesIn(Nodes& names, const Concrete& type);
    Node* expressionStatement(const Concrete& node);
    Node* rightSide(const Concrete& node);
    Node* assignment(const Concrete& node);
    Node* augmented(const Concrete& node);
    Node* simple(const Concrete& node);
    Node* raise(const Concrete& node);
    Node* declaration(const Concrete& node);
    Node* typeAlias(const Concrete& node);
    Node* import(const Concrete& node);
    std::string dottedName(const Concrete& node);
    Node* ifStatement(const Concrete& node);
    Node* loop(const Concrete& node);
    Node* tryStatement(const Concrete& node);
    Node* handler(const Concrete& node);
    Node* withStatement(const Concrete& node);
    std::pair<Node*, Node*> valueAndAlias(const Concrete& node);
    Node* definition(const Concrete& node);
    bool addSketches(Nodes& statements, std::uint32_t begin);
    Node* sketched(const Sketch& sketch);
    Node* postponedBody(Span body, const Code& function);
    Node* functionBody(const Concrete& definition);
    Node* function(const Concrete& node, const Concrete* parameters, Node* body, const Text* functionName);
    Node* parameter(const Concrete& node, Passing passing);

    // build_patterns.cpp
    Node* matchStatement(const Concrete& node);
    Nodes patterns(std::span<const Concrete> nodes);
    Node* pattern(const Concrete& node);
    Node* dottedValue(const Concrete& node);
    Node* capture(const Concrete& node);

    Arena& arena_;
    const Code& code_;
    std::string_view masked_;
    std::size_t depth_;
    /// The grammar hangs `as target` on whatever operand ends at this offset; `alias_` receives the target.
    std::uint32_t aliasEnd_ = 0;
    Node* alias_ = nullptr;
    std::vector<std::string_view> typeParameters_; ///< Of the definitions around the code.
    const Postpone* postpone_ = nullptr;
    std::span<const Sketch> sketches_;
    const Text* class_ = nullptr; ///< The name of the innermost one around the code.
};

} // namespace lint::syntax
