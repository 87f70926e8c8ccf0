// Labels that lead from the place of an exception to where its cause was written.
#include "python/eval/frame.hpp"
#include "python/eval/observer.hpp"
#include "python/object/classes.hpp"
#include "python/object/functions.hpp"
#include "text/words.hpp"

#include <fmt/core.h>
#include <set>

namespace lint::python {
namespace {

using syntax::Kind;

/// Such as `a.b.c`.
bool isDottedName(const syntax::Node& node) {
    const syntax::Node* root = &node;
    while (root->kind == Kind::Attribute)
        root = root->children.front();
    return root->kind == Kind::Name;
}

bool isLengthOfName(const syntax::Node& node) {
    return node.kind == Kind::Call && node.children.size() == 2 && node[0].kind == Kind::Name &&
           node[0].text->text == "len" && isDottedName(node[1]);
}

std::set<std::string_view> namesIn(const syntax::Node& code) {
    std::set<std::string_view> names;
    syntax::visit(code, [&](const syntax::Node& node) {
        if (node.kind == Kind::Name)
            names.insert(node.text->text);
    });
    return names;
}

/// The names in a condition, and those from which the function's earlier assignments compute them.
std::set<std::string_view> namesBehind(const syntax::Node& condition, const syntax::Node& body) {
    std::vector<const syntax::Node*> earlier;
    syntax::visit(body, [&](const syntax::Node& node) {
        if (node.kind == Kind::Assign && node.span.end <= condition.span.begin)
            earlier.push_back(&node);
    });
    std::ranges::sort(earlier, std::greater(), [](const syntax::Node* each) { return each->span.begin; });
    std::set<std::string_view> names = namesIn(condition);
    for (const syntax::Node* assignment : earlier) {
        const auto isWanted = [&](std::string_view name) { return names.contains(name); };
        if (std::ranges::any_of(namesIn(*assignment->children.back()), isWanted))
            names.merge(namesIn(syntax::operandOf(*assignment)));
    }
    return names;
}

} // namespace

/// Marks where the numbers and strings were written that a condition compares.
void Frame::labelOperands(const Node& condition, Raised& raised) {
    constexpr std::size_t mostLabels = 4;
    for (std::vector pending{&condition}; !pending.empty() && raised.labels.size() < mostLabels;) {
        const Node& node = *pending.back();
        pending.pop_back();
        if (isDottedName(node) || isLengthOfName(node)) {
            // The condition has evaluated it already, so that this fails only through a fickle property.
            const Value value = eval(node);
            if (node.kind == Kind::Call)
                raised.labels.emplace_back(node.span, "this is " + value.brief());
            else if (value.isNumber() || value.isStr())
                raised.labels.emplace_back(value.origin(),
                                           fmt::format("'{}' gets its {} here", node.text->text, value.brief()));
        } else if (node.kind == Kind::Binary || node.kind == Kind::Not || node.kind == Kind::Comparand ||
                   (node.kind == Kind::Compare && node.children.size() == 2)) {
            pending.insert(pending.end(), node.children.begin(), node.children.end());
        }
    }
}

/// A function's own check mostly fails for what its caller has passed.
void Frame::labelArguments(const Node& condition, Raised& raised) const {
    constexpr std::size_t mostLabels = 6;
    if (function_ == nullptr || variables_->outer() != function_->closure())
        return;
    const Node& function = function_->whole();
    const std::set<std::string_view> names = namesBehind(condition, syntax::bodyOf(function));
    for (std::size_t slot = function_->owner != nullptr ? 1 : 0; slot < function.from(1).size(); ++slot) {
        const std::string& name = function.scope->locals[slot]->text;
        const Value& value = variables_->items()[slot];
        if (names.contains(name) && value.object() != nullptr && !function.span.contains(value.origin()) &&
            raised.labels.size() < mostLabels)
            raised.labels.emplace_back(value.origin(), inQuotes(name) + " comes from here");
    }
}

Value Frame::invokeForUser(const Node& callee, const Value& function, const Arguments& arguments) {
    try {
        return invoke(in_, function, arguments);
    } catch (Thrown& thrown) {
        const Class* type = function.as<Class>();
        if (type != nullptr && callee.text != nullptr && type->name() != callee.text->text &&
            thrown.raised.type == "TypeError" && arguments.span.contains(thrown.raised.where))
            thrown.raised.labels.emplace_back(
                function.origin(),
                fmt::format("'{}' is the class {}, which comes from here", callee.text->text, type->name()));
        // The step goes on, and must not miss what the call would have put into a list or dict that it got.
        if (in_.observer != nullptr && in_.now.catchers == 0 && !in_.isInBranch() && !in_.isLoading()) {
            const Value gap = in_.makeUnknown({Unknown::Cause::EarlierError, "code that raises " + thrown.raised.type});
            loseContainers(in_, arguments, gap.whyUnknown());
        }
        throw;
    }
}

} // namespace lint::python
