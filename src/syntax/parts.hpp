#pragma once

#include "syntax/ast.hpp"

/// The children of the nodes that have several, by name. A pointer is null where that part is left out.
namespace lint::syntax {

/// An `if` or a `while`.
struct Guarded {
    explicit Guarded(const Node& node) : condition(node[0]), body(node[1]), otherwise(node.children[2]) {}
    const Node& condition;
    const Node& body;
    const Node* otherwise;
};

struct ForLoop {
    explicit ForLoop(const Node& node)
        : target(node[0]), iterable(node[1]), body(node[2]), otherwise(node.children[3]) {}
    const Node& target;
    const Node& iterable;
    const Node& body;
    const Node* otherwise;
};

struct TryBlock {
    explicit TryBlock(const Node& node)
        : body(node[0]), otherwise(node.children[1]), finally(node.children[2]), handlers(node.from(3)),
          handlesGroups(node.op != 0) {}
    const Node& body;
    const Node* otherwise;
    const Node* finally;
    std::span<Node* const> handlers;
    bool handlesGroups;
};

struct ExceptClause {
    explicit ExceptClause(const Node& node) : type(node.children[0]), name(node.children[1]), body(node[2]) {}
    const Node* type;
    const Node* name;
    const Node& body;
};

struct WithBlock {
    explicit WithBlock(const Node& node) : manager(node[0]), target(node.children[1]), body(node[2]) {}
    const Node& manager;
    const Node* target;
    const Node& body;
};

struct MatchCase {
    explicit MatchCase(const Node& node) : pattern(node[0]), guard(node.children[1]), body(node[2]) {}
    const Node& pattern;
    const Node* guard;
    const Node& body;
};

/// `then if condition else otherwise`.
struct Choice {
    explicit Choice(const Node& node) : then(node[0]), condition(node[1]), otherwise(node[2]) {}
    const Node& then;
    const Node& condition;
    const Node& otherwise;
};

struct Comprehension {
    explicit Comprehension(const Node& node) : element(node[0]), value(node.children[1]), clauses(node.from(2)) {}
    const Node& element;
    const Node* value; ///< Of a dict's entry.
    std::span<Node* const> clauses;
};

struct ForClause {
    explicit ForClause(const Node& node) : target(node[0]), iterable(node[1]) {}
    const Node& target;
    const Node& iterable;
};

struct Definition {
    explicit Definition(const Node& node) : name(node[0]), defined(node[1]), decorators(node.from(2)) {}
    const Node& name;
    const Node& defined;
    std::span<Node* const> decorators;
};

struct Parameter {
    explicit Parameter(const Node& node)
        : name(*node[0].text), defaultValue(node.children[1]), passing(node.opAs<Passing>()) {}
    const Text& name;
    const Node* defaultValue;
    Passing passing;
};

/// Of an Attribute, Subscript, Starred, Keyword, unary operator or `yield`.
inline const Node& operandOf(const Node& node) {
    return node[0];
}

inline const Node& indexOf(const Node& subscript) {
    return subscript[1];
}

inline const Node& leftOf(const Node& binary) {
    return binary[0];
}

inline const Node& rightOf(const Node& binary) {
    return binary[1];
}

/// Of a Function or Class.
inline const Node& bodyOf(const Node& definition) {
    return definition[0];
}

/// Calls `work` for the node and all below it, in no certain order.
template <typename Work>
void visit(const Node& root, Work work) {
    for (std::vector pending{&root}; !pending.empty();) {
        const Node* node = pending.back();
        pending.pop_back();
        work(*node);
        for (const Node* child : node->children) {
            if (child != nullptr)
                pending.push_back(child);
        }
    }
}

} // namespace lint::syntax
