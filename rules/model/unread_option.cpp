#include "rules/config/support.hpp"
#include "rules/model/view.hpp"
#include "syntax/parts.hpp"

namespace lint::rules {
namespace {

using syntax::Kind;

bool isNamed(const syntax::Node* node, std::string_view name) {
    return node != nullptr && node->text != nullptr && node->text->text == name;
}

/// What the code gives to a variable, attribute or keyword of that name. Null for any other code.
const syntax::Node* valueFor(const syntax::Node& code, std::string_view option) {
    if ((code.kind == Kind::Assign && isNamed(code.children.back(), option)) ||
        (code.kind == Kind::Keyword && isNamed(&code, option)))
        return code.children.front();
    return nullptr;
}

bool isOtherNumber(const syntax::Node* code, const python::Value& number) {
    return code != nullptr && ((code->kind == Kind::Int && static_cast<double>(code->integer) != number.asFloat()) ||
                               (code->kind == Kind::Float && code->real != number.asFloat()));
}

/// The first literal that stands in the place of the option, in the code that has run.
Span literalFor(const ModelView& view, const Entry& option) {
    std::set<Span> places;
    for (const model::Trial* trial : {&view.job.setUp(), view.exploration.base}) {
        for (const syntax::Node* function : trial->functions) {
            syntax::visit(*function, [&](const syntax::Node& code) {
                if (const syntax::Node* value = valueFor(code, option.key.asStr()); isOtherNumber(value, option.value))
                    places.insert(value->span);
            });
        }
    }
    return places.empty() ? Span() : *places.begin();
}

} // namespace

void checkUnreadOption(const ModelView& view, Reporter& reporter) {
    const ConfigView config{view.sources, view.config};
    // Code that was not followed may read it.
    if (view.exploration.base == nullptr || !view.exploration.base->isWhole() || !view.job.setUp().isWhole())
        return;
    for (const Entry* option : unreadGlobals(config)) {
        const Span literal = option->value.isInt() || option->value.isFloat() ? literalFor(view, *option) : Span();
        if (literal == Span() || isNamedInString(config, *option))
            continue;
        Finding& finding =
            reporter.add(Severity::Note, option->keySpan,
                         fmt::format("nothing reads {}, so the job runs with {} in place of {}", option->key.brief(),
                                     view.sources.text(literal), option->value.brief()));
        finding.label(literal, "this stands in its place");
        finding.help = fmt::format("read it there, with get_global_config().typed_value({})", option->key.brief());
    }
}

} // namespace lint::rules
