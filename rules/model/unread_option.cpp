#include "rules/config/support.hpp"
#include "rules/model/view.hpp"
#include "syntax/parts.hpp"

namespace lint::rules {
namespace {

using syntax::Kind;

bool isNamed(const syntax::Node* node, std::string_view name) {
    return node != nullptr && node->text != nullptr && node->text->text == name;
}

/// Whether the call is like `Dim(4, name="beam0")`, for an option such as `beam_size`.
bool makesDimFor(const syntax::Node& call, std::string_view option) {
    const syntax::Node& last = *call.children.back();
    if (!isNamed(call.children[0], "Dim") || call.children.size() != 3 || !isNamed(&last, "name") ||
        last.kind != Kind::Keyword || !(option.ends_with("_size") || option.ends_with("_dim")))
        return false;
    const syntax::Node& name = last[0].kind == Kind::FString && !last[0].children.empty() ? last[0][0] : last[0];
    return name.kind == Kind::Str && name.text->text.starts_with(option.substr(0, option.rfind('_')));
}

/// What the code gives to a variable, attribute, keyword or dim of that name. Null for any other code.
const syntax::Node* valueFor(const syntax::Node& code, std::string_view option) {
    if ((code.kind == Kind::Assign && isNamed(code.children.back(), option)) ||
        (code.kind == Kind::Keyword && isNamed(&code, option)))
        return code.children.front();
    return code.kind == Kind::Call && makesDimFor(code, option) ? code.children[1] : nullptr;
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
