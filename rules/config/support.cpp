#include "rules/config/support.hpp"

#include "python/object/functions.hpp"
#include "returnn/returnn_facts.hpp"
#include "returnn/target.hpp"
#include "syntax/literals.hpp"

#include <algorithm>
#include <unordered_set>

namespace lint::rules {
namespace {

bool isOption(const ConfigView& view, std::string_view name) {
    const auto matches = [&](const returnn::facts::GlobalOption& option) {
        return option.name.ends_with('*') && name.starts_with(option.name.substr(0, option.name.size() - 1));
    };
    return returnn::facts::findGlobalOption(name) != nullptr ||
           returnn::facts::findGlobalOption(name, view.config.edition()) != nullptr ||
           std::ranges::any_of(returnn::facts::globalOptions(), matches) ||
           std::ranges::count(view.config.request().extraGlobalOptions, name) > 0;
}

/// `training_step` for `train_step`.
bool isLongerForm(std::string_view name, std::string_view option) {
    const std::size_t joint = option.find('_');
    constexpr std::size_t longestEnding = 3;
    return joint != std::string_view::npos && name.size() <= option.size() + longestEnding &&
           name.starts_with(option.substr(0, joint)) && name.ends_with(option.substr(joint));
}

/// The syntax around a place, outermost first.
std::vector<const syntax::Node*> nodesAround(const ConfigView& view, Span place) {
    std::vector<const syntax::Node*> nodes;
    for (const python::ParsedFile& file : view.config.loader().importer().parsed()) {
        for (const syntax::Node* node = file.file == place.file ? file.syntax.body : nullptr; node != nullptr;) {
            nodes.push_back(node);
            const auto inner = std::ranges::find_if(node->children, [&](const syntax::Node* child) {
                return child != nullptr && child->span.contains(place);
            });
            node = inner == node->children.end() ? nullptr : *inner;
        }
    }
    return nodes;
}

/// A name in an import belongs to another file.
bool isInImport(const ConfigView& view, Span place) {
    return std::ranges::any_of(nodesAround(view, place), [](const syntax::Node* node) {
        return node->kind == syntax::Kind::Import || node->kind == syntax::Kind::ImportFrom;
    });
}

/// The parser bounds the depth.
void addBoundNames(const syntax::Node& target, std::vector<std::string_view>& names) {
    if (target.kind == syntax::Kind::Name)
        names.push_back(target.text->text);
    if (target.kind == syntax::Kind::Tuple || target.kind == syntax::Kind::List ||
        target.kind == syntax::Kind::Starred) {
        for (const syntax::Node* item : target.children)
            addBoundNames(*item, names);
    }
}

/// The names that imports bind, outside functions.
void addImports(const syntax::Node& node, std::unordered_set<std::string_view>& names) {
    if (node.kind == syntax::Kind::Alias)
        names.insert(node[0].text->text);
    if (node.kind < syntax::Kind::Block)
        return;
    for (const syntax::Node* child : node.children) {
        if (child != nullptr)
            addImports(*child, names);
    }
}

} // namespace

bool hasOptions(const ConfigView& view) {
    return view.config.isReturnnConfig() && !view.config.hasSyntaxError() && !view.config.theanoTrace();
}

bool isTorch(const ConfigView& view) {
    return hasOptions(view) && view.config.backend() == "torch";
}

bool isMini(const ConfigView& view) {
    return view.config.engine() == returnn::Engine::Mini;
}

std::string_view engineName(const ConfigView& view) {
    return isMini(view) ? "MiniReturnn" : "RETURNN";
}

bool isTraining(const ConfigView& view) {
    return hasOptions(view) && view.config.task() == "train" && !view.config.request().forCompileTfGraph;
}

bool isKnownRelease(const ConfigView& view) {
    const returnn::ReleaseChoice& choice = view.config.target().choice();
    return !isMini(view) && choice.basis != returnn::ReleaseChoice::Basis::Source &&
           choice.release <= returnn::Release::newest() &&
           !view.config.target().isBeyondFacts(view.config.behaviorVersion().value_or(0));
}

Severity stopsMainProgram(const ConfigView& view) {
    return isTorch(view) ? Severity::Error : Severity::Warning;
}

const Entry* knownOption(const ConfigView& view, std::string_view name) {
    // Configs for MiniReturnn often keep an `extern_data`, which it never reads.
    if (isMini(view) && name == "extern_data")
        return nullptr;
    return hasOptions(view) ? knownEntry(view.config.options().typed(), name) : nullptr;
}

const Entry* knownEntry(const python::Dict& dict, std::string_view key) {
    const Entry* entry = dict.find(key);
    return entry != nullptr && !entry->value.isNone() && !entry->value.isUnknown() ? entry : nullptr;
}

std::vector<std::string_view> keysOf(const python::Dict& dict) {
    std::vector<std::string_view> keys;
    for (const Entry& entry : dict.entries()) {
        if (entry.key.isStr())
            keys.push_back(entry.key.asStr());
    }
    return keys;
}

Span firstLine(const ConfigView& view) {
    return {0, 0, static_cast<std::uint32_t>(view.sources[0].line(0).size())};
}

std::vector<const python::ParsedFile*> configFiles(const ConfigView& view) {
    std::vector<const python::ParsedFile*> files;
    for (const python::ParsedFile& file : view.config.loader().importer().parsed()) {
        if (file.globals == &view.config.options().typed() && file.syntax.body != nullptr)
            files.push_back(&file);
    }
    return files;
}

std::vector<const Entry*> unreadGlobals(const ConfigView& view) {
    const config::Options& options = view.config.options();
    std::unordered_set<std::string_view> read(options.requested.begin(), options.requested.end());
    for (const python::ParsedFile* file : configFiles(view)) {
        addImports(*file->syntax.body, read);
        for (const syntax::GlobalMention& mention : file->syntax.globals) {
            if (!mention.name->binding.stores)
                read.insert(mention.name->text->text);
        }
    }
    std::vector<const Entry*> unread;
    for (const python::Dict* table : {&options.typed(), &options.untyped()}) {
        for (const Entry& entry : table->entries()) {
            // A leading underscore is how people switch an option off.
            const bool isPlain =
                entry.key.isStr() && !entry.key.asStr().starts_with('_') && entry.value.as<python::Module>() == nullptr;
            // What `import *` brings in has the whole statement as its place.
            if (isPlain && view.sources.text(entry.keySpan).find('*') == std::string_view::npos &&
                !read.contains(entry.key.asStr()) && !isOption(view, entry.key.asStr()))
                unread.push_back(&entry);
        }
    }
    return unread;
}

bool isNamedInString(const ConfigView& view, const Entry& entry) {
    const std::string& name = entry.key.asStr();
    for (FileId file = 0; file < view.sources.size(); ++file) {
        const std::string& text = view.sources[file].text();
        for (std::size_t at = text.find(name, 1); at != std::string::npos; at = text.find(name, at + 1)) {
            const auto offset = static_cast<std::uint32_t>(at);
            if ((text[at - 1] == '"' || text[at - 1] == '\'' || text[at - 1] == ':') &&
                !syntax::isNameByte(text[at + name.size()]) && !entry.keySpan.contains({file, offset, offset}))
                return true;
        }
    }
    return false;
}

std::vector<std::string_view> missingOptions(const ConfigView& view) {
    const config::Config& config = view.config;
    const auto isMissing = [&](std::string_view name) {
        return config.option(name).value_or(python::Value()).isNone();
    };
    const std::string task = config.task().value_or("");
    if (!hasOptions(view) || !python::isOneOf(task, "train forward search eval"))
        return {};
    std::vector<std::string_view> needed;
    if (isMini(view)) {
        needed =
            split(task == "train" ? "get_model train_step train optimizer" : "get_model forward_step forward", ' ');
        std::erase_if(needed, std::not_fn(isMissing));
        return needed;
    }
    if (!config.modelIsCode() && isMissing("get_network"))
        needed = {config.backend() == "tensorflow" ? "get_model" : "network"};
    if (config.modelIsCode())
        needed = {"get_model", "extern_data"};
    if (config.modelIsCode() && task == "train")
        needed.emplace_back("train_step");
    if (isTorch(view) && task == "train")
        needed.insert(needed.end(), {"train", "optimizer"});
    if (isTorch(view) && task == "forward")
        needed.insert(needed.end(), {"forward_step", "forward_callback"});
    if (isTorch(view) && task == "search")
        needed.emplace_back("forward_step");
    if (isTorch(view) && isMissing("torch_batching") &&
        isMissing(task == "train" ? "batch_size_train" : "batch_size_dev"))
        needed.emplace_back("batch_size");
    std::erase_if(needed, std::not_fn(isMissing));
    return needed;
}

const Entry* lookAlikeOf(const std::vector<const Entry*>& unread, std::string_view option) {
    const std::size_t slips = option.size() < 10 ? 1 : 2;
    const auto found = std::ranges::find_if(unread, [&](const Entry* entry) {
        const std::string& name = entry->key.asStr();
        return editDistance(lowerCase(name), option, slips) <= slips ||
               (entry->value.isCallable() && isLongerForm(name, option));
    });
    return found == unread.end() ? nullptr : *found;
}

void suggestName(const ConfigView& view, Finding& finding, std::string_view name,
                 std::vector<std::string_view> candidates) {
    std::vector<std::string_view> assigned;
    for (const syntax::Node* node : nodesAround(view, finding.span)) {
        if (node->kind == syntax::Kind::Augment)
            addBoundNames((*node)[0], assigned);
        for (std::size_t at = 1; node->kind == syntax::Kind::Assign && at < node->children.size(); ++at)
            addBoundNames((*node)[at], assigned);
    }
    if (view.sources.text(finding.span) == name)
        std::erase_if(candidates, [&](std::string_view each) { return std::ranges::count(assigned, each) > 0; });
    suggest(finding, view.sources, finding.span, name, candidates);
    if (isInImport(view, finding.span))
        finding.fix.reset();
}

Finding& addFault(const ConfigView& view, Reporter& reporter, const config::LoadFault& fault, std::string message) {
    const python::Raised& raised = fault.raised;
    Finding& finding = reporter.add(Severity::Error, raised.where, std::move(message));
    if (!raised.missing.empty())
        suggestName(view, finding, raised.missing, {raised.candidates.begin(), raised.candidates.end()});
    if (!raised.help.empty())
        finding.help = raised.help;
    for (const auto& [place, text] : raised.labels)
        finding.label(place, text);
    labelCalls(finding, raised.calls);
    for (const auto& [first, last] : fault.epochs)
        finding.epochs.push_back({first, last});
    return finding;
}

} // namespace lint::rules
