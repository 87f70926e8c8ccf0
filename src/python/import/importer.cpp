#include "python/import/importer.hpp"

#include "python/eval/frame.hpp"
#include "python/value/limits.hpp"
#include "syntax/encoding.hpp"
#include "text/paths.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <thread>

namespace lint::python {
namespace {

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

std::string_view parentOf(std::string_view name) {
    const std::size_t dot = name.rfind('.');
    return name.substr(0, dot == std::string_view::npos ? 0 : dot);
}

std::string_view lastOf(std::string_view name) {
    return name.substr(name.rfind('.') + 1);
}

Value notFound(Interpreter& in, std::string_view name, bool isHidden = false) {
    return in.makeUnknown(
        {Unknown::Cause::MissingModule,
         fmt::format("{}the module {}, which was not found",
                     isHidden ? "an unknown entry of the search path, and so on " : "", inQuotes(name))});
}

/// Python passes over an entry that is no string, such as a `pathlib.Path`.
SearchPath entriesOf(const std::vector<Value>& items) {
    SearchPath path;
    for (const Value& entry : items) {
        if (entry.isUnknown())
            path.emplace_back();
        else if (entry.isStr())
            path.emplace_back(entry.asStr());
    }
    return path;
}

} // namespace

Importer::Importer(Interpreter& in, SourceSet& sources, const FileSystem& files, syntax::TreeStore& trees,
                   std::unique_ptr<Search> search, Frameworks frameworks)
    : in_(in), sources_(sources), files_(files), trees_(trees), search_(std::move(search)),
      frameworks_(std::move(frameworks)), searchPath_(in.makeList({})), planted_(in.makeNamespace()) {
    for (const std::string& entry : search_->startingPath())
        searchPath_.sequence()->append(in, in.intern(entry));
}

Value Importer::import(std::string_view name) {
    std::optional<Value> module = cached(name);
    if (!module) {
        module = find(std::string(name));
        // It may yet be found, once `sys.path` has grown.
        if (!module->isUnknown() || module->whyUnknown().cause != Unknown::Cause::MissingModule)
            in_.eraseLater(modules_, modules_.insert_or_assign(std::string(name), *module).first->first);
    }
    in_.doubts += module->isUnknown() ? 1 : 0;
    return *module;
}

std::optional<Value> Importer::cached(std::string_view name) const {
    // Code may block an import with None, but our stubs need theirs.
    if (const Dict::Entry* entry = planted_.asDict().find(name); entry != nullptr && !entry->value.isNone())
        return entry->value;
    const auto found = modules_.find(Name(name));
    return found != modules_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Value> Importer::imported(std::string_view name) const {
    if (const Dict::Entry* entry = planted_.asDict().find(name))
        return entry->value;
    const auto found = modules_.find(Name(name));
    const auto* module = found != modules_.end() ? found->second.as<Module>() : nullptr;
    return module != nullptr && module->members().find("__file__") != nullptr ? std::optional(found->second)
                                                                              : std::nullopt;
}

Value Importer::find(const std::string& name) {
    const Interpreter::Level level(in_, Interpreter::Level::Of::Value);
    if (const auto module = frameworks_(name))
        return *module;
    if (const auto module = libraryModule(in_, name))
        return *module;
    if (parentOf(name).empty())
        return load(name, locationOf(name));
    const Value parent = import(parentOf(name));
    if (const auto imported = cached(name))
        return *imported;
    const auto* package = parent.as<Module>();
    if (package == nullptr)
        return parent.isUnknown() ? parent : in_.makeUnknown({Unknown::Cause::Import, "the module " + inQuotes(name)});
    const ModuleLocation location = locationIn(*package, name);
    // A handler may well be there for a module that only some installations have. Builds write private ones.
    const bool mayBeOptional = in_.now.catchers > 0 || lastOf(name).starts_with('_');
    if (location.kind == ModuleLocation::Kind::Missing && !mayBeOptional && lacks(*package, name))
        raiseMissing(*package, name);
    return load(name, location);
}

SearchPath Importer::sysPath() const {
    const auto sys = modules_.find(Name("sys"));
    const auto* module = sys != modules_.end() ? sys->second.as<Module>() : nullptr;
    const Dict::Entry* rebound = module != nullptr ? module->members().find("path") : nullptr;
    const Value& path = rebound != nullptr ? rebound->value : searchPath_;
    return path.isListOrTuple() ? entriesOf(path.items()) : SearchPath(1);
}

SearchPath Importer::pathOf(const Module& package) const {
    if (const Dict::Entry* entry = package.members().find("__path__")) {
        // A list that unknown code has got hold of most probably still starts as it did.
        const Sequence* list = entry->value.sequence();
        SearchPath path = list != nullptr ? entriesOf(list->items()) : SearchPath();
        if (!entry->value.isListOrTuple())
            path.emplace_back();
        return path;
    }
    if (package.portions.empty())
        return {};
    // The portions of a namespace package follow the path of its parent, as that changes.
    const std::string& name = package.name();
    const auto parent = parentOf(name).empty() ? std::nullopt : cached(parentOf(name));
    const auto* outer = parent ? parent->as<Module>() : nullptr;
    const ModuleLocation location = outer != nullptr ? locationIn(*outer, name) : locationOf(name);
    const auto& folders = location.kind == ModuleLocation::Kind::Namespace ? location.folders : package.portions;
    return {folders.begin(), folders.end()};
}

ModuleLocation Importer::remembered(const std::string& name, SearchPath path,
                                    FunctionRef<ModuleLocation(const SearchPath&)> search) const {
    const auto [last, isNew] = searches_.try_emplace(name);
    if (isNew || last->second.first != path) {
        ModuleLocation location = search(path);
        last->second = {std::move(path), std::move(location)};
    }
    return last->second.second;
}

ModuleLocation Importer::locationOf(const std::string& name) const {
    return remembered(name, sysPath(), [&](const SearchPath& path) { return search_->find(name, path); });
}

ModuleLocation Importer::locationIn(const Module& package, const std::string& name) const {
    return remembered(name, pathOf(package), [&](const SearchPath& path) {
        in_.charge(1000 * path.size()); // The disk is slow.
        Finder finder(files_, lastOf(name));
        auto folder = path.begin();
        for (; folder != path.end() && folder->has_value() && !finder.isOver(); ++folder)
            finder.lookIn(absolutePath(folder->value_or(""), files_.workingFolder()));
        ModuleLocation location = finder.result();
        location.isHidden = folder != path.end() && !finder.isOver();
        return location;
    });
}

bool Importer::isWhole(const Module& package) const {
    if (package.isModelled() || package.members().open() != nullptr)
        return false;
    if (!package.portions.empty()) {
        // The job may have further entries in `sys.path`, with further portions.
        const auto parent = parentOf(package.name()).empty() ? std::nullopt : cached(parentOf(package.name()));
        if (!parent || parent->as<Module>() == nullptr || !isWhole(*parent->as<Module>()))
            return false;
    }
    // A folder that is not here may well be there where the job runs.
    return std::ranges::all_of(pathOf(package), [&](const std::optional<std::string>& folder) {
        return folder && files_.isFolder(absolutePath(*folder, files_.workingFolder()));
    });
}

bool Importer::lacks(const Module& package, const std::string& name) const {
    const auto mayGetIt = [&](const std::optional<std::string>& folder) {
        return mayBeGenerated(files_, absolutePath(folder.value_or(""), files_.workingFolder()), lastOf(name));
    };
    return planted_.asDict().open() == nullptr && isWhole(package) && std::ranges::none_of(pathOf(package), mayGetIt);
}

bool Importer::mayHold(const Module& package, std::string_view last) const {
    if (package.portions.empty() && package.members().find("__path__") == nullptr)
        return false;
    const std::string name = fmt::format("{}.{}", package.name(), last);
    if (cached(name) || locationIn(package, name).kind != ModuleLocation::Kind::Missing)
        return true;
    return !lacks(package, name);
}

void Importer::raiseMissing(const Module& package, const std::string& name) {
    const SearchPath path = pathOf(package);
    Raised raised{"ModuleNotFoundError",
                  fmt::format("the package {} has no module {}", inQuotes(package.name()), inQuotes(lastOf(name)))};
    raised.missing = lastOf(name);
    for (const auto& folder : path) {
        for (const std::string& file : files_.list(absolutePath(folder.value_or(""), files_.workingFolder()), "")) {
            if (!file.starts_with("__") && (file.ends_with(".py") || file.find('.') == std::string::npos))
                raised.candidates.push_back(file.substr(0, file.find('.')));
        }
    }
    if (path.empty())
        raised.message =
            fmt::format("{} is no package, so it has no module {}", inQuotes(package.name()), inQuotes(lastOf(name)));
    const Dict::Entry* file = package.members().find("__file__");
    if (file != nullptr && file->value.isStr())
        raised.message += fmt::format(": it was found in {}", shownPath(folderOf(file->value.asStr())));
    in_.raise(std::move(raised));
}

std::optional<std::string> Importer::locate(std::string_view name, bool evenAsLibrary) const {
    const ModuleLocation location = locationOf(std::string(name));
    if (location.kind == ModuleLocation::Kind::Library && !evenAsLibrary)
        return std::nullopt;
    if (!location.folders.empty())
        return location.folders.front();
    return location.file.empty() ? std::nullopt : std::optional(location.file);
}

Value Importer::load(const std::string& name, const ModuleLocation& location) {
    switch (location.kind) {
    case ModuleLocation::Kind::Library:
        return in_.unknown(Unknown::Cause::Import, "the library " + name);
    case ModuleLocation::Kind::Compiled:
        return in_.makeUnknown({Unknown::Cause::Import, "the compiled module " + inQuotes(name)});
    case ModuleLocation::Kind::Namespace: {
        const Value package = in_.make<Module>(in_, name);
        package.as<Module>()->portions = location.folders;
        bindInParent(name, package);
        return package;
    }
    case ModuleLocation::Kind::Source:
        if (const auto module = loadFile(name, location))
            return *module;
        break;
    case ModuleLocation::Kind::Missing:
        if (parentOf(name).empty() && !location.isHidden && in_.now.catchers == 0)
            missingModules_.insert(name);
        break;
    }
    hasMissedAny_ = true;
    return notFound(in_, name, location.isHidden);
}

std::optional<Value> Importer::loadFile(const std::string& name, const ModuleLocation& location) {
    // A config named like a module that it imports does not mean itself.
    if (location.file == absolutePath(sources_[0].path(), files_.workingFolder()))
        return std::nullopt;
    auto bytes = bytesOf(location.file);
    if (!bytes)
        return std::nullopt;
    auto text = syntax::decodeModule(std::move(*bytes));
    if (!text)
        return in_.makeUnknown(
            {Unknown::Cause::Import, fmt::format("the module {}, which is neither UTF-8 nor Latin-1", inQuotes(name))});
    Span code = addSource(location.file, std::move(*text));
    if (sources_.text(code).starts_with(byteOrderMark))
        code.begin += byteOrderMark.size();
    return runModule(name, location.file, location.folders,
                     [&](Dict& globals) -> const ParsedFile& { return parse(code, globals); });
}

void Importer::bindInParent(const std::string& name, const Value& module) {
    const auto parent = parentOf(name).empty() ? std::nullopt : cached(parentOf(name));
    const auto* package = parent ? parent->as<Module>() : nullptr;
    if (package == nullptr || package->isModelled())
        return;
    // A module stays imported after a doubtful branch, which would leave the name unknown. Without the name, the
    // package still finds its submodule.
    if (in_.isInBranch() && !package->isRunning && package->members().find(lastOf(name)) == nullptr)
        return;
    // Nor is this a change that the user's code makes.
    const Scoped position(in_.now, in_.now);
    in_.now.span = {};
    in_.now.calls = nullptr;
    package->members().set(in_, lastOf(name), module);
}

std::optional<Value> Importer::importLibrary(const std::string& name, const std::string& root) {
    // Its package may import it.
    if (!parentOf(name).empty())
        import(parentOf(name));
    if (const auto imported = cached(name))
        return imported;
    std::string stem = name;
    std::ranges::replace(stem, '.', '/');
    stem = absolutePath(stem, root);
    const bool isPackage = files_.isFile(stem + "/__init__.py");
    const std::string path = stem + (isPackage ? "/__init__.py" : ".py");
    auto text = files_.read(path);
    if (!text || text->size() > limits::fileBytes)
        return std::nullopt;
    return runModule(name, path, isPackage ? std::vector{stem} : std::vector<std::string>(),
                     [&](Dict& globals) -> const ParsedFile& {
                         const Span whole{firstLibraryFile, 0, static_cast<std::uint32_t>(text->size())};
                         const syntax::Tree& tree = treeOf(path, *text, whole);
                         in_.onRollBack([this] { libraries_.pop_back(); });
                         return libraries_.emplace_back(ParsedFile{tree.file(), tree.module(), &globals});
                     });
}

std::string_view Importer::libraryText(Span code) const {
    const auto tree = std::ranges::find(treesInUse_, code.file, &syntax::Tree::file);
    if (!code.inLibrary() || tree == treesInUse_.end())
        return {};
    return (*tree)->text().substr(code.begin, code.end - code.begin);
}

Value Importer::runModule(const std::string& name, const std::string& path, const std::vector<std::string>& folders,
                          FunctionRef<const ParsedFile&(Dict&)> parseInto) {
    const Value module = in_.make<Module>(in_, name);
    Dict& globals = module.as<Module>()->members();
    globals.set(in_, "__name__", in_.intern(name));
    globals.set(in_, "__file__", in_.intern(path));
    globals.set(in_, "__package__", in_.intern(folders.empty() ? parentOf(name) : name));
    if (!folders.empty())
        globals.set(in_, "__path__", in_.makeList({in_.intern(folders.front())}));
    modules_.insert_or_assign(name, module);
    in_.eraseLater(modules_, name);
    try {
        const Scoped running(module.as<Module>()->isRunning, true);
        run(parseInto(globals));
    } catch (...) {
        modules_.erase(name);
        throw;
    }
    // It may have put something else in its place.
    const Value result = cached(name).value_or(module);
    bindInParent(name, result);
    return result;
}

std::optional<Span> Importer::read(const std::string& path) {
    auto text = bytesOf(path);
    return text ? std::optional(addSource(path, std::move(*text))) : std::nullopt;
}

std::optional<std::string> Importer::bytesOf(const std::string& path) {
    if (sources_.size() > limits::importedFiles)
        in_.exceed(fmt::format("the config reads more than {} files", limits::importedFiles));
    auto text = files_.read(path);
    if (!text)
        return std::nullopt;
    if (text->size() > limits::fileBytes)
        in_.exceed(fmt::format("a file that the config reads is larger than {} MiB", limits::fileBytes >> 20U));
    in_.reserve(0, text->size() / 2); // Its tree takes memory too.
    return text;
}

std::string Importer::shownPath(const std::string& path) const {
    const std::string relative = relativePath(path, files_.workingFolder());
    return relative.starts_with("..") ? path : relative;
}

Span Importer::addSource(const std::string& path, std::string text) {
    const auto size = static_cast<std::uint32_t>(text.size());
    const std::string shown = shownPath(path);
    // Another interpreter may have read it for the same analysis.
    for (FileId file = 1; file < sources_.size(); ++file) {
        if (sources_[file].path() == shown && sources_[file].text() == text)
            return {file, 0, size};
    }
    return {sources_.add(shown, std::move(text)), 0, size};
}

const syntax::Tree& Importer::treeOf(const std::string& path, std::string_view text, Span span) {
    return *treesInUse_.emplace_back(trees_.get(path, text, span));
}

const ParsedFile& Importer::parse(Span code, Dict& globals) {
    const std::string_view text = sources_.text(code);
    // Only the further passes of this thread need the config itself, so each config takes the place of the last.
    const std::string key = code.file == 0 ? std::to_string(std::hash<std::thread::id>{}(std::this_thread::get_id()))
                                           : sources_[code.file].path();
    syntax::Module module = treeOf(key, text, code).asFile(in_.arena(), code.file);
    in_.onRollBack([this] { parsed_.pop_back(); });
    return parsed_.emplace_back(ParsedFile{code.file, std::move(module), &globals, parsed_.empty() || in_.isCertain()});
}

const syntax::Node& Importer::stubCode(const std::string& name, std::string_view packed) {
    return *treesInUse_.emplace_back(trees_.getPacked(name, packed))->module().body;
}

void Importer::run(const ParsedFile& file) {
    if (file.syntax.error) {
        ++in_.doubts;
        file.globals->markOpen(
            in_, in_.makeUnknown({Unknown::Cause::EarlierError, "a file with a syntax error"}).whyUnknown());
        return;
    }
    const Interpreter::InCall inCall(in_, "import");
    Frame(in_, *file.globals, nullptr).runModule(*file.syntax.body);
}

Value importModule(Interpreter& in, std::string_view name, const Dict& globals) {
    const std::size_t dots = std::min(name.find_first_not_of('.'), name.size());
    if (in.importer == nullptr || dots == 0)
        return in.importer != nullptr ? in.importer->import(name) : notFound(in, name);
    const Dict::Entry* entry = globals.find("__package__");
    std::string_view package = entry != nullptr && entry->value.isStr() ? std::string_view(entry->value.asStr()) : "";
    for (std::size_t level = 1; level < dots; ++level)
        package = parentOf(package);
    if (package.empty()) {
        ++in.doubts;
        return notFound(in, name);
    }
    return in.importer->import(dots == name.size() ? std::string(package)
                                                   : fmt::format("{}.{}", package, name.substr(dots)));
}

} // namespace lint::python
