#include "python/eval/frame.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::python {

using syntax::Kind;
using syntax::operandOf;

namespace {

void leaveOpen(Arguments& arguments, const Unknown& why) {
    arguments.open = true;
    arguments.whyOpen = &why;
}

void requireNew(Interpreter& in, std::span<const Arguments::Keyword> earlier, std::string_view name) {
    in.charge(1 + earlier.size() / 8);
    if (std::ranges::find(earlier, name, &Arguments::Keyword::name) != earlier.end())
        in.raise("TypeError", fmt::format("the call gets two values for {}", inQuotes(name)));
}

} // namespace

void Frame::addKeywords(Arguments& arguments, const Value& given) {
    const auto mapping = asMapping(in_, given);
    if (!mapping)
        in_.raise("TypeError", fmt::format("'**' needs a dict, not a '{}'", given.typeName()));
    if (mapping->isUnknown())
        return leaveOpen(arguments, mapping->whyUnknown());
    if (const Unknown* gap = mapping->asDict().open())
        leaveOpen(arguments, *gap);
    const std::size_t earlier = arguments.keywords.size();
    for (const Dict::Entry& entry : mapping->asDict().entries()) {
        const Value key = entry.key.asBase();
        if (!key.isStr())
            in_.raise("TypeError", fmt::format("'**' needs strings as keys, not {}", entry.key.brief()));
        requireNew(in_, std::span(arguments.keywords).first(earlier), key.asStr());
        arguments.keywords.push_back({key.asStr(), entry.value, entry.keySpan, entry.valueSpan});
    }
}

void Frame::addArguments(Arguments& arguments, std::span<Node* const> nodes) {
    bool hasGap = false; // The places of further positional arguments are not known.
    bool hasUnpacked = false;
    for (const Node* node : nodes) {
        const bool isWrapped =
            node->kind == Kind::Keyword || node->kind == Kind::Starred || node->kind == Kind::DoubleStarred;
        const Value value = eval(isWrapped ? operandOf(*node) : *node);
        if (!isWrapped) {
            if (!hasGap)
                arguments.positional.push_back(value);
            continue;
        }
        in_.now.span = node->span;
        if (node->kind == Kind::Keyword) {
            const std::string& name = node->text->text;
            arguments.keywords.reserve(nodes.size());
            if (hasUnpacked)
                requireNew(in_, arguments.keywords, name);
            const auto end = std::min(node->span.end, node->span.begin + static_cast<std::uint32_t>(name.size()));
            arguments.keywords.push_back(
                {name, value, {node->span.file, node->span.begin, end}, operandOf(*node).span});
        } else if (node->kind == Kind::DoubleStarred) {
            hasUnpacked = true;
            addKeywords(arguments, value);
        } else if (!hasGap) {
            const auto rest = forEach(in_, value, [&](const Value& item) {
                in_.reserve(arguments.positional.size(), 0);
                arguments.positional.push_back(item);
                return true;
            });
            hasGap = rest.has_value();
            if (rest)
                leaveOpen(arguments, rest->whyUnknown());
        }
    }
    in_.now.span = arguments.span;
}

Value Frame::call(const Node& node) {
    const Node& callee = operandOf(node);
    BorrowedArguments arguments(in_);
    const auto invokeWith = [&](const Value& function) {
        return node.span.inUserCode() ? invokeForUser(callee, function, arguments) : invoke(in_, function, arguments);
    };
    if (callee.kind != Kind::Attribute) {
        const Value function = eval(callee);
        addArguments(arguments, node.from(1));
        const Value result = invokeWith(function);
        static constexpr Name isinstance = "isinstance";
        if (node.children.back()->kind == Kind::Tuple && result.isBool() && !arguments.open &&
            in_.builtin(isinstance).value_or(Value()).isIdentical(function))
            in_.discard(arguments.positional.back());
        return result;
    }
    const Value object = operand(callee, &operandOf(callee));
    bool takesObject = false;
    const Value function = methodOf(in_, object, *callee.text, takesObject);
    if (takesObject)
        arguments.positional.push_back(object);
    addArguments(arguments, node.from(1));
    if (object.isUnknown() && object.container() != nullptr && object.instance() == nullptr) {
        // The methods of a lost container leave their arguments alone, which can then be reached through it.
        ++in_.doubts;
        if (callee.text->text == "append" && object.sequence() != nullptr && arguments.positional.size() == 1)
            object.sequence()->append(in_, arguments.positional.front());
        return object;
    }
    if (function.isUnknown() && object.container() != nullptr)
        escape(in_, object, function.whyUnknown());
    return invokeWith(function);
}

} // namespace lint::python
