#include "syntax/annotation.hpp"
#include "syntax/builder.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <utility>

namespace lint::syntax {
namespace {

Annotation annotationOf(std::string_view type) {
    const auto has = [&](std::string_view word) { return type.find(word) != std::string_view::npos; };
    if (has("ClassVar"))
        return Annotation::ClassVariable;
    if (has("InitVar"))
        return Annotation::InitVariable;
    return has("KW_ONLY") ? Annotation::KeywordOnlyMark : Annotation::Field;
}

} // namespace

Node* Builder::block(const Concrete& node) {
    Nodes nodes;
    nodes.reserve(node.children.size());
    for (const Concrete& statement : node.children) {
        if (addSketches(nodes, statement.begin))
            continue;
        const std::size_t lineEnd = statement.find(":") != nullptr || statement.type == "decorated_definition"
                                        ? std::string_view::npos
                                        : masked_.substr(0, statement.end).find('\n', statement.begin);
        if (lineEnd != std::string_view::npos)
            fail(code_.at(statement.begin, lineEnd), "this statement is not complete at the end of its line");
        // A function's annotations come before its name is bound, and a variable's after.
        Node* built = build(statement);
        Node* annotations = annotationsOf(statement);
        if (annotations != nullptr && built->kind == Kind::Define)
            std::swap(built, annotations);
        nodes.push_back(built);
        if (annotations != nullptr)
            nodes.push_back(annotations);
    }
    if (nodes.empty() && node.type == "block")
        fail(spanOf(node), "an indented block is needed here");
    return make(Kind::Block, node, nodes);
}

/// Null where the statement has none that name anything. Libraries and stubs are taken to be right.
Node* Builder::annotationsOf(const Concrete& statement) {
    if (!code_.span.inUserCode() || !code_.isInFile)
        return nullptr;
    const Concrete& defined = statement.type == "decorated_definition" ? statement.last() : statement;
    const bool isVariable = statement.type == "expression_statement" && statement[0].type == "assignment";
    Nodes names;
    const auto addTypeOf = [&](const Concrete& node) {
        if (const Concrete* type = node.find("type"))
            addNamesIn(names, *type);
    };
    if (isVariable) {
        addTypeOf(statement[0]);
    } else if (defined.type == "function_definition" && defined.find("type_parameter") == nullptr) {
        std::ranges::for_each(defined.find("parameters")->children, addTypeOf);
        addTypeOf(defined);
    }
    if (names.empty())
        return nullptr;
    Node* result = make(Kind::Annotated, statement, names);
    result->op = isVariable ? 1 : 0;
    return result;
}

/// Only the names of a type are evaluated, and only those that certainly are.
void Builder::addNamesIn(Nodes& names, const Concrete& type) {
    if (type.type == "identifier" && !isString(type)) {
        names.push_back(identifier(type));
    } else if (isAnyOf(type.type, "attribute", "member_type") && dottedNameEnd(code_.text, type.begin) == type.end) {
        names.push_back(identifier(unparsedName(type.begin, type.end)));
    } else if (isAnyOf(type.type, "attribute", "member_type", "call")) {
        addNamesIn(names, type[0]);
    } else if (isAnyOf(type.type, "type", "generic_type", "type_parameter", "union_type", "subscript", "list", "tuple",
                       "binary_operator")) {
        for (const Concrete& part : type.children)
            addNamesIn(names, part);
    }
}

Node* Builder::expressionStatement(const Concrete& node) {
    if (node.children.size() > 1 || endsWithComma(node))
        return make(Kind::Tuple, node, elements(node));
    if (node[0].type == "assignment")
        return assignment(node[0]);
    return node[0].type == "augmented_assignment" ? augmented(node[0]) : rightSide(node[0]);
}

Node* Builder::rightSide(const Concrete& node) {
    return node.type == "yield" ? build(node) : value(node);
}

Node* Builder::assignment(const Concrete& node) {
    const bool isAnnotated = node[1].type == ":";
    Nodes nodes{nullptr, target(build(node[0]))};
    if (isAnnotated && (nodes[1]->kind == Kind::Tuple || nodes[1]->kind == Kind::List))
        fail(nodes[1]->span, "only a single target can be annotated");
    const auto annotated = [&](Node* result) {
        result->op = static_cast<std::uint8_t>(isAnnotated ? annotationOf(textOf(node[2])) : Annotation::None);
        return result;
    };
    if (node.last().type == "type")
        return annotated(make(Kind::Declare, node, {nodes[1]}));
    const Concrete* right = &node.last();
    for (; !isAnnotated && right->type == "assignment" && (*right)[1].type == "="; right = &right->last())
        nodes.push_back(target(build((*right)[0])));
    nodes[0] = rightSide(*right);
    return annotated(make(Kind::Assign, node, nodes));
}

Node* Builder::augmented(const Concrete& node) {
    Node* left = target(build(node[0]));
    if (left->kind == Kind::Tuple || left->kind == Kind::List)
        fail(left->span, fmt::format("'{}' needs a single target", node[1].type));
    Node* result = make(Kind::Augment, node, {left, rightSide(node[2])});
    result->op = static_cast<std::uint8_t>(operatorOf(node[1].type.substr(0, node[1].type.size() - 1)));
    return result;
}

Node* Builder::simple(const Concrete& node) {
    const std::string_view word = node[0].type;
    const auto operand = [&](std::size_t index) { return node[index].named ? value(node[index]) : nullptr; };
    if (word == "return")
        return make(Kind::Return, node, {operand(1)});
    if (word == "del")
        return make(Kind::Delete, node, {target(value(node[1]), true)});
    if (word == "assert" && node.children.size() > 3)
        fail(spanOf(node[3]), "'assert' takes a condition and at most one message");
    if (word == "assert")
        return make(Kind::Assert, node, {operand(1), operand(2)});
    return make(word == "break" ? Kind::Break : word == "continue" ? Kind::Continue : Kind::Pass, node);
}

Node* Builder::raise(const Concrete& node) {
    if (node[1].type == "expression_list" || node[1].type == "from")
        fail(spanOf(node), "'raise' takes one exception, as in 'raise ValueError(message)'");
    return make(Kind::Raise, node,
                {node[1].named ? value(node[1]) : nullptr, node[3].named ? value(node[3]) : nullptr});
}

Node* Builder::declaration(const Concrete& node) {
    Nodes names;
    for (const Concrete& child : node.children.subspan(1))
        names.push_back(name(child));
    return make(node[0].type == "global" ? Kind::Global : Kind::Nonlocal, node, names);
}

/// Types are never evaluated.
Node* Builder::typeAlias(const Concrete& node) {
    const Concrete& left = node[1][0];
    return make(Kind::Assign, node,
                {make(Kind::Opaque, node), target(name(left.type == "generic_type" ? left[0] : left))});
}

std::string Builder::dottedName(const Concrete& node) {
    if (node.type == "identifier")
        return nameText(node)->text;
    std::string result = node.named ? "" : ".";
    for (const Concrete& child : node.children)
        result += dottedName(child);
    return result;
}

Node* Builder::import(const Concrete& node) {
    const bool isFrom = node[0].type == "from";
    if (endsWithComma(node) && masked_[node.end - 1] != ')')
        fail(spanOf(node), "a list of imports without brackets cannot end in a comma");
    Nodes aliases;
    for (const Concrete& item : node.children.subspan(isFrom ? 3 : 1)) {
        if (item.type == "wildcard_import")
            break;
        const bool isRenamed = item.type == "aliased_import";
        const Concrete& path = isRenamed ? item[0] : item;
        if (isFrom && path.children.size() > 1)
            fail(spanOf(path), "a name after 'from ... import' cannot have dots");
        aliases.push_back(make(Kind::Alias, item, {target(name(isRenamed ? item.last() : item[0]))}));
        aliases.back()->text = arena_.intern(dottedName(path));
        aliases.back()->op = isRenamed ? 1 : 0;
    }
    Node* result = make(isFrom ? Kind::ImportFrom : Kind::Import, node, aliases);
    if (isFrom)
        result->text = arena_.intern(node[1].named ? dottedName(node[1]) : "__future__");
    return result;
}

Node* Builder::ifStatement(const Concrete& node) {
    if (node.children.size() > maxNesting)
        throw SyntaxError{.message =
                              fmt::format("this 'if' has more than {} branches, the limit on nesting", maxNesting),
                          .where = spanOf(node[0]),
                          .isLimit = true};
    Node* result = make(Kind::If, node, {namedValue(node[1]), block(node[3]), nullptr});
    Node* last = result;
    for (const Concrete& clause : node.children.subspan(4)) {
        last = last->children[2] = clause.type == "else_clause"
                                       ? block(clause.last())
                                       : make(Kind::If, clause, {namedValue(clause[1]), block(clause[3]), nullptr});
    }
    return result;
}

Node* Builder::loop(const Concrete& node) {
    const auto otherwise = [&] { return node.last().type == "else_clause" ? block(node.last().last()) : nullptr; };
    if (node[0].type == "while")
        return make(Kind::While, node, {namedValue(node[1]), block(node[3]), otherwise()});
    const std::size_t first = node[0].type == "async" ? 2 : 1;
    Node* result = make(Kind::For, node,
                        {target(build(node[first])), value(node[first + 2]), block(node[first + 4]), otherwise()});
    result->isAsync = first == 2;
    return result;
}

std::pair<Node*, Node*> Builder::valueAndAlias(const Concrete& node) {
    const Concrete* inner = &node;
    while (inner->type == "parenthesized_expression" ||
           (inner->type == "tuple" && inner->children.size() == 1 && (*inner)[0].type == "as_pattern"))
        inner = &(*inner)[0];
    aliasEnd_ = inner->end;
    alias_ = nullptr;
    Node* result = inner == &node ? value(node) : build(*inner);
    aliasEnd_ = 0;
    return {result, alias_};
}

Node* Builder::handler(const Concrete& node) {
    if (!node[1].named)
        return make(Kind::Handler, node[0], {nullptr, nullptr, block(node.last())});
    auto [type, alias] = valueAndAlias(node[1]);
    if (node[2].type == "as")
        alias = target(build(node[3]));
    else if (node[2].named) // Since Python 3.14 the types need no brackets.
        type = make(Kind::Tuple, node[1], {type, value(node[2])});
    if (alias != nullptr && alias->kind != Kind::Name)
        fail(alias->span, "an exception can be bound only to a name");
    return make(Kind::Handler, node[0], {type, alias, block(node.last())});
}

Node* Builder::tryStatement(const Concrete& node) {
    Nodes nodes{block(node[2]), nullptr, nullptr};
    bool handlesGroups = false;
    for (const Concrete& clause : node.children.subspan(3)) {
        if (!clause.type.starts_with("except")) {
            nodes[clause.type == "else_clause" ? 1 : 2] = block(clause.last());
            continue;
        }
        if (nodes.size() > 3 && nodes.back()->children[0] == nullptr)
            fail(nodes.back()->span, "a bare 'except:' must come last");
        nodes.push_back(handler(clause));
        handlesGroups = handlesGroups || clause.type == "except_group_clause";
    }
    Node* result = make(Kind::Try, node, nodes);
    result->op = handlesGroups ? 1 : 0;
    return result;
}

Node* Builder::withStatement(const Concrete& node) {
    const Concrete& clause = *node.find("with_clause");
    if (clause.children.size() > maxNesting)
        throw SyntaxError{.message =
                              fmt::format("this 'with' has more than {} items, the limit on nesting", maxNesting),
                          .where = spanOf(node[0]),
                          .isLimit = true};
    Node* result = block(node.last());
    for (std::size_t index = clause.children.size(); index-- > 0;) {
        const auto [manager, alias] = valueAndAlias(clause[index][0]);
        result = make(Kind::With, node, {manager, alias, result});
        result->isAsync = node[0].type == "async";
    }
    return result;
}

Node* Builder::definition(const Concrete& node) {
    const bool isDecorated = node.type == "decorated_definition";
    const Concrete& defined = isDecorated ? node.last() : node;
    Nodes nodes{target(name(defined[defined[0].type == "async" ? 2 : 1])), nullptr};
    for (const Concrete& decorator : node.children.first(isDecorated ? node.children.size() - 1 : 0))
        nodes.push_back(namedValue(decorator[1]));
    const std::size_t outerParameters = typeParameters_.size();
    if (const Concrete* generic = defined.find("type_parameter")) {
        for (const Concrete& parameter : generic->children) {
            const std::string_view written =
                textOf(parameter).substr(std::min(textOf(parameter).find_first_not_of("* "), textOf(parameter).size()));
            typeParameters_.push_back(written.substr(0, written.find_first_of(" :=")));
        }
    }
    if (defined.type == "function_definition") {
        nodes[1] = function(defined, defined.find("parameters"), functionBody(defined), nodes[0]->text);
        nodes[1]->isAsync = defined[0].type == "async";
    } else {
        const Text* outer = std::exchange(class_, nodes[0]->text);
        Nodes parts{block(defined.last())};
        class_ = outer;
        if (const Concrete* bases = defined.find("argument_list"))
            addArguments(parts, *bases);
        nodes[1] = make(Kind::Class, defined, parts);
        nodes[1]->text = nodes[0]->text;
        nodes[1]->op = defined.find("type_parameter") != nullptr ? 1 : 0;
    }
    typeParameters_.resize(outerParameters);
    return make(Kind::Define, node, nodes);
}

/// False where no run of them begins at the offset.
bool Builder::addSketches(Nodes& statements, std::uint32_t begin) {
    auto sketch = std::ranges::lower_bound(sketches_, begin, {}, &Sketch::begin);
    if (sketch == sketches_.end() || sketch->begin != begin)
        return false;
    do
        statements.push_back(sketched(*sketch));
    while (++sketch != sketches_.end() && sketch->follows);
    return true;
}

Node* Builder::sketched(const Sketch& sketch) {
    const Code code = code_.slice(sketch.definition.begin, sketch.definition.end);
    Node* function = arena_.make(Kind::Function, code.span, std::array{postponedBody(code.span, code)});
    Nodes nodes{target(name(unparsedName(sketch.name.begin, sketch.name.end))), function};
    function->text = nodes[0]->text;
    function->isSketch = true;
    for (const auto [begin, end] : sketch.decorators)
        nodes.push_back(identifier(unparsedName(begin, end)));
    return arena_.make(Kind::Define, code_.at(sketch.begin, sketch.definition.end), nodes);
}

Node* Builder::postponedBody(Span body, const Code& function) {
    Node* result = arena_.make(Kind::Block, body, {});
    result->isPostponed = true;
    result->postponed = (*postpone_)(function, class_);
    return result;
}

Node* Builder::functionBody(const Concrete& definition) {
    const Concrete& body = definition.last();
    return postpone_ == nullptr ? block(body) : postponedBody(spanOf(body), code_.slice(definition.begin, body.end));
}

Node* Builder::parameter(const Concrete& node, Passing passing) {
    const Concrete* named = node.type.ends_with("_parameter") ? &node[0] : &node;
    if (named->type.ends_with("splat_pattern")) {
        passing = named->type.starts_with("list") ? Passing::ExtraPositional : Passing::ExtraKeywords;
        named = &named->last();
    }
    Node* result =
        make(Kind::Parameter, node,
             {target(name(*named)), node.type.ends_with("default_parameter") ? value(node.last()) : nullptr});
    result->op = static_cast<std::uint8_t>(passing);
    return result;
}

Node* Builder::function(const Concrete& node, const Concrete* parameters, Node* body, const Text* functionName) {
    Nodes nodes{body};
    Passing passing = Passing::Either;
    const auto written = parameters != nullptr ? parameters->children : std::span<const Concrete>();
    for (const Concrete& item : written) {
        if (passing == Passing::ExtraKeywords)
            fail(spanOf(item), "nothing can follow a '**' parameter");
        if (item.type == "positional_separator") {
            if (passing != Passing::Either || nodes.size() == 1 || nodes[1]->opAs<Passing>() == Passing::PositionOnly)
                fail(spanOf(item), "'/' must follow a parameter, once, and before any '*'");
            std::for_each(nodes.begin() + 1, nodes.end(),
                          [](Node* before) { before->op = static_cast<std::uint8_t>(Passing::PositionOnly); });
            continue;
        }
        Node* added = item.type == "keyword_separator" ? nullptr : parameter(item, passing);
        if (added == nullptr && (&item == &written.back() || textOf(*(&item + 1)).starts_with("**")))
            fail(spanOf(item), "a named parameter must follow a bare '*'");
        if (added == nullptr || added->opAs<Passing>() == Passing::ExtraPositional) {
            if (passing == Passing::KeywordOnly)
                fail(spanOf(item), "only one parameter can have a '*'");
            passing = Passing::KeywordOnly;
        } else {
            passing = added->opAs<Passing>();
        }
        if (added == nullptr)
            continue;
        if (passing == Passing::Either && added->children[1] == nullptr && nodes.size() > 1 &&
            nodes.back()->children[1] != nullptr)
            fail(added->span, "a parameter without a default cannot follow one with a default");
        nodes.push_back(added);
    }
    Node* result = make(Kind::Function, node, nodes);
    result->text = functionName;
    return result;
}

} // namespace lint::syntax
