#pragma once

#include "python/import/finder.hpp"
#include "python/object/native.hpp"
#include "syntax/tree_store.hpp"
#include "text/file_system.hpp"
#include "text/source.hpp"

#include <map>
#include <set>

namespace lint::python {

class Module final : public Object {
public:
    /// Makes a name on first use. It gives nothing for a name that the module certainly lacks.
    using Provider = std::function<std::optional<Value>(Interpreter&, std::string_view)>;

    /// `listed` are the provider's names, where all of them are known.
    Module(Interpreter& in, std::string name, Provider provider = {}, std::span<const std::string_view> listed = {})
        : name_(std::move(name)), members_(*in.makeNamespace().dict()), provider_(std::move(provider)),
          listed_(listed) {}

    const std::string& name() const { return name_; }
    Dict& members() const { return members_; }
    bool isModelled() const { return static_cast<bool>(provider_); }
    std::span<const std::string_view> listed() const { return listed_; }
    std::vector<std::string> names() const;
    /// The folders of a namespace package, as they were when it was imported.
    std::vector<std::string> portions;
    bool isRunning = false; ///< Its import is under way.

    Class* type(Interpreter& in) const override { return &in.type(Type::Module); }
    std::string typeName() const override { return "module"; }
    std::string repr() const override { return "the module " + name_; }
    std::optional<Value> attribute(Interpreter& in, Name name, Span where) override;
    void setAttribute(Interpreter& in, Name name, const Value& value, Span where) override;
    std::vector<Value> parts() const override;

private:
    std::string name_;
    Dict& members_;
    Provider provider_;
    std::span<const std::string_view> listed_;
    syntax::NameTable<Value> provided_;
};

/// A file of Python that has been parsed.
struct ParsedFile {
    FileId file = noFile;
    syntax::Module syntax;
    Dict* globals = nullptr;
    bool isCertain = false; ///< An exception from it would end the loading.
};

/// Knows where the top-level modules are.
class Search {
public:
    virtual ~Search() = default;
    /// `sys.path`, before any code has changed it.
    virtual std::vector<std::string> startingPath() const = 0;
    virtual ModuleLocation find(std::string_view name, const SearchPath& path) const = 0;
    /// The 11 of Python 3.11. Nothing where the Python that runs the code is not at hand.
    virtual std::optional<int> pythonVersion() const = 0;
};

/// Finds modules. Those in files are interpreted, and libraries are modelled or unknown.
class Importer {
public:
    /// A framework's module, or nothing for a name that belongs to none. It may raise.
    using Frameworks = std::function<std::optional<Value>(std::string_view)>;

    Importer(Interpreter& in, SourceSet& sources, const FileSystem& files, syntax::TreeStore& trees,
             std::unique_ptr<Search> search, Frameworks frameworks);

    /// By absolute name. Raises for a module that its package certainly lacks. Any other that is not found is
    /// unknown, with the cause `MissingModule`.
    Value import(std::string_view name);
    /// One whose code was read, and has run or is running.
    std::optional<Value> imported(std::string_view name) const;
    /// False where the package certainly has no submodule of that name.
    bool mayHold(const Module& package, std::string_view last) const;
    /// The folder of a top-level package, or the file of such a module, without running it.
    std::optional<std::string> locate(std::string_view name, bool evenAsLibrary = false) const;
    /// Imports a module of a library from the folder that holds its top-level package. What goes wrong in its
    /// code is reported at the call that led there. Nothing where it is not found.
    std::optional<Value> importLibrary(const std::string& name, const std::string& root);
    /// Empty for code that is not a library's.
    std::string_view libraryText(Span code) const;
    /// Parses a part of a file whose code is to run in `globals`.
    const ParsedFile& parse(Span code, Dict& globals);
    /// The code of a module that is part of the linter.
    const syntax::Node& stubCode(const std::string& name, std::string_view packed);
    /// Adds a file to the sources. Nothing where it cannot be read.
    std::optional<Span> read(const std::string& path);
    /// Runs it from within other code. After a syntax error, its variables are unknown.
    void run(const ParsedFile& file);

    const syntax::NameTable<Value>& modules() const { return modules_; }
    const std::deque<ParsedFile>& parsed() const { return parsed_; }
    /// Whether a module was not found, and so may have done anything.
    bool hasMissedAny() const { return hasMissedAny_; }
    /// The top-level modules that the code cannot do without, and that no entry of a known search path holds.
    const std::set<std::string>& missingModules() const { return missingModules_; }
    /// What the code has put into `sys.modules`.
    const Value& planted() const { return planted_; }
    const Search& search() const { return *search_; }
    /// The list that `sys.path` is at the start.
    const Value& searchPath() const { return searchPath_; }
    const SourceSet& sources() const { return sources_; }
    const FileSystem& files() const { return files_; }

private:
    std::optional<Value> cached(std::string_view name) const;
    Value find(const std::string& name);
    SearchPath sysPath() const;
    SearchPath pathOf(const Module& package) const;
    ModuleLocation remembered(const std::string& name, SearchPath path,
                              FunctionRef<ModuleLocation(const SearchPath&)> search) const;
    ModuleLocation locationOf(const std::string& name) const;
    ModuleLocation locationIn(const Module& package, const std::string& name) const;
    /// Whether all the folders of the package are known.
    bool isWhole(const Module& package) const;
    /// Whether a submodule that was not found is missing for the job too.
    bool lacks(const Module& package, const std::string& name) const;
    [[noreturn]] void raiseMissing(const Module& package, const std::string& name);

    Value load(const std::string& name, const ModuleLocation& location);
    std::optional<Value> loadFile(const std::string& name, const ModuleLocation& location);
    Value runModule(const std::string& name, const std::string& path, const std::vector<std::string>& folders,
                    FunctionRef<const ParsedFile&(Dict&)> parseInto);
    void bindInParent(const std::string& name, const Value& module);
    std::optional<std::string> bytesOf(const std::string& path);
    std::string shownPath(const std::string& path) const;
    Span addSource(const std::string& path, std::string text);
    const syntax::Tree& treeOf(const std::string& path, std::string_view text, Span span);

    Interpreter& in_;
    SourceSet& sources_;
    const FileSystem& files_;
    syntax::TreeStore& trees_;
    std::vector<std::shared_ptr<const syntax::Tree>> treesInUse_;
    std::unique_ptr<Search> search_;
    Frameworks frameworks_;
    Value searchPath_;
    Value planted_;
    syntax::NameTable<Value> modules_;
    std::deque<ParsedFile> parsed_;
    std::deque<ParsedFile> libraries_;
    /// The last search for each module. `get_network` may ask for a missing one in every epoch.
    mutable std::map<std::string, std::pair<SearchPath, ModuleLocation>> searches_;
    bool hasMissedAny_ = false;
    std::set<std::string> missingModules_;
};

/// `import name`, where a relative name starts from the module whose variables are `globals`.
Value importModule(Interpreter& in, std::string_view name, const Dict& globals);
/// `from module import name`.
Value importName(Interpreter& in, const Value& module, std::string_view name);
/// `from module import *`.
void importAll(Interpreter& in, const Value& module, Dict& globals);

/// Runs a part of an annotation, which raises only where the job's Python certainly evaluates it.
void evaluateAnnotation(Interpreter& in, const Dict& globals, FunctionRef<void()> evaluate);

/// A module of the standard library or NumPy. Nothing for any other name. In standard_library.cpp.
std::optional<Value> libraryModule(Interpreter& in, std::string_view name);

} // namespace lint::python
