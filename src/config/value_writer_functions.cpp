#include "config/loader.hpp"
#include "config/value_writer.hpp"
#include "python/object/native.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <fmt/core.h>

// A function is written as its source inside a factory, whose parameters are the defaults and the outer variables
// that it uses. The globals that it names are written too.
namespace lint::config {
namespace {

using python::Value;
using syntax::Kind;
using syntax::Node;

void visitAll(const Node& node, const std::function<void(const Node&)>& visit) {
    visit(node);
    for (const Node* child : node.children) {
        if (child != nullptr)
            visitAll(*child, visit);
    }
}

/// The text from the start of the line up to the span.
std::string_view marginOf(const SourceSet& sources, Span span) {
    const SourceFile& file = sources[span.file];
    return sources.text({span.file, file.lineStart(file.position(span.begin).line), span.begin});
}

/// Without annotations, which need names of their own, and with each default taken from the factory.
std::string parameterList(const Node& function) {
    using syntax::Passing;
    std::string text;
    Passing before = Passing::Either;
    for (const Node* parameter : function.from(1)) {
        const auto passing = parameter->opAs<Passing>();
        const std::string& name = (*parameter)[0].text->text;
        text += before == Passing::PositionOnly && passing != before ? "/, " : "";
        text += passing == Passing::KeywordOnly && before < Passing::KeywordOnly ? "*, " : "";
        text += passing == Passing::ExtraPositional ? "*" : passing == Passing::ExtraKeywords ? "**" : "";
        text += name + (parameter->children[1] != nullptr ? "=_default_" + name : "") + ", ";
        before = passing;
    }
    return before == Passing::PositionOnly ? text + "/"
                                           : text.substr(0, text.size() - std::min<std::size_t>(text.size(), 2));
}

/// The body keeps its indentation, which strings of several lines depend on.
std::string factoryBody(const SourceSet& sources, const Node& function) {
    const Node& body = function[0];
    if (body.kind != Kind::Block)
        return fmt::format("    return lambda {}: ({})\n", parameterList(function), sources.text(body.span));
    const Span code{body.span.file, body[0].span.begin, body.span.end};
    const std::string_view margin = marginOf(sources, code);
    const std::string_view indent = trimmed(margin).empty() ? margin : "        ";
    const std::string head = fmt::format("def {}({}):", function.text->text, parameterList(function));
    if (indent.size() > 1) {
        const std::string_view outer = indent.substr(0, indent.size() / 2);
        return fmt::format("{0}{1}\n{2}{3}\n\n{0}return {4}\n", outer, head, indent, sources.text(code),
                           function.text->text);
    }
    // A single tab leaves no room for a level in between.
    std::string text = fmt::format("{0}{1}\n{0}", indent, head);
    for (const std::string_view line : split(sources.text(code), '\n'))
        text += fmt::format("{}{}\n", indent, line);
    return fmt::format("{}\n{}return {}\n", text, indent, function.text->text);
}

/// The import that last set the variable, if it was one.
std::optional<std::string> importOf(const SourceSet& sources, const python::ParsedFile& file,
                                    const python::Dict::Entry& entry) {
    std::optional<std::string> line;
    visitAll(*file.syntax.body, [&](const Node& node) {
        for (const Node* alias :
             node.kind == Kind::Import || node.kind == Kind::ImportFrom ? node.children : std::span<Node*>()) {
            if (alias->span.contains(entry.keySpan))
                line = fmt::format("{}import {}", node.kind == Kind::Import ? "" : "from " + node.text->text + " ",
                                   sources.text(alias->span));
        }
    });
    return line;
}

} // namespace

std::string ValueWriter::writeFunction(const python::Function& function) {
    const Node& node = function.node();
    // In code from a string, every node has the span of the whole.
    const std::string body = node.span != node[0].span ? factoryBody(sources_, node) : "";
    if (body.empty() || node.isAsync || !unfinished_.insert(&function).second)
        return refuse(node.span, "holds a function that cannot be written out");
    std::map<std::string, Value> given = function.captured();
    for (std::size_t at = 0; at < function.defaults().size(); ++at) {
        if (!function.defaults()[at].isUnbound())
            given.emplace("_default_" + node[at + 1][0].text->text, function.defaults()[at]);
    }
    std::string parameters;
    std::string arguments;
    for (const auto& [name, value] : given) {
        const python::Scoped path(path_, fmt::format("the variable '{}' of the function '{}'", name, function.name()));
        parameters += (parameters.empty() ? "" : ", ") + name;
        arguments += fmt::format("{}{}={}", arguments.empty() ? "" : ", ", name, write(value, 4));
    }
    unfinished_.erase(&function);
    const auto [place, isNew] =
        factoryNames_.try_emplace(&node, fmt::format("_make_function_{}", factoryNames_.size() + 1));
    if (isNew) {
        factories_ += fmt::format("\ndef {}({}):\n{}\n", place->second, parameters, body);
        defineGlobalsOf(function);
        defineOptionsIn(sources_.text(node[0].span));
    }
    return fmt::format("{}({})", place->second, arguments);
}

void ValueWriter::defineGlobalsOf(const python::Function& function) {
    const auto& files = config_.loader().importer().parsed();
    const auto file = std::ranges::find(files, function.node().span.file, &python::ParsedFile::file);
    visitAll(function.node()[0], [&](const Node& node) {
        if (node.kind == Kind::Name && node.binding.slot == syntax::Binding::global && file != files.end())
            defineGlobal(node.text->text, *file);
    });
}

/// Code gets at a global by its name too, as in `network.get_config().typed_value("transform")`.
void ValueWriter::defineOptionsIn(std::string_view code) {
    const auto& files = config_.loader().importer().parsed();
    if (files.empty() || files.front().globals != &config_.options().typed() ||
        code.find("config") == std::string_view::npos)
        return;
    for (std::size_t at = code.find_first_of("(["); at != std::string_view::npos;
         at = code.find_first_of("([", at + 1)) {
        const std::string_view owner = code.substr(0, at).substr(code.substr(0, at).find_last_of(". \n([") + 1);
        std::string_view rest = code.substr(at + 1);
        if (python::isOneOf(owner, "typed_value typed_dict opt_typed_value value int float bool list is_true") &&
            (rest.starts_with('"') || rest.starts_with('\''))) {
            const char quote = rest[0];
            rest.remove_prefix(1);
            const std::string name(takeUntil(rest, quote));
            if (files.front().globals->find(name) != nullptr)
                defineGlobal(name, files.front());
        }
    }
}

void ValueWriter::defineGlobal(const std::string& name, const python::ParsedFile& file) {
    const auto* found = file.globals->find(name);
    if (found == nullptr && file.globals->open() != nullptr && !in_.builtin(name))
        refuse(file.globals->open()->where,
               fmt::format("uses '{}', which depends on {}", name, file.globals->open()->what));
    if (found == nullptr || name.starts_with("__") || found->value.typeName() == "Config")
        return;
    const python::Dict::Entry entry = *found;
    const auto [home, isNew] = globalHomes_.try_emplace(name, file.globals);
    const auto line = importOf(sources_, file, entry);
    const bool isLocalCode = entry.value.as<python::Function>() != nullptr || entry.value.dict() != nullptr;
    if (line && !isLocalCode) {
        imports_.insert(*line);
    } else if (home->second != file.globals) {
        refuse(entry.keySpan, fmt::format("uses two globals that are both called '{}'", name));
    } else if (isNew && name != "network") {
        const std::string text = assignment(name, entry.value);
        globals_ += text;
    }
}

} // namespace lint::config
