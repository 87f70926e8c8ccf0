#pragma once

#include "syntax/packing.hpp"
#include "syntax/pieces.hpp"

#include <map>
#include <mutex>

namespace lint::syntax {

class Tree;

/// A function whose body is unpacked or parsed when it is first needed. Most of a library never is.
class Postponed {
public:
    Postponed(Tree& tree, const PackedFunction& packed) : tree_(tree), packed_(packed) {}
    /// The whole Function. Null where it has a syntax error.
    const Node* function();

private:
    friend class Tree;

    Tree& tree_;
    PackedFunction packed_;
    std::optional<const Node*> function_;
};

/// A module's text and its tree. Many threads may use one at once.
class Tree {
public:
    enum class Parsing : std::uint8_t {
        Quick, ///< The user's files are parsed in full, so that every syntax error shows, and others by function.
        Plain, ///< All at once, as tree-sitter does it. Tests hold the quick way against this.
    };

    /// `packed` is what `pack` has made of the same text, or else empty. A stub's nodes all get `span`.
    Tree(std::string_view text, Span span, std::string packed, PieceCache* pieces, Parsing parsing = Parsing::Quick);

    std::string_view text() const { return text_; }
    FileId file() const { return span_.file; }
    const Module& module() const { return module_; }
    /// The module as the file of that number. A copy in the arena, unless it was parsed as that one.
    Module asFile(Arena& arena, FileId file) const;

    void parseAllFunctions();
    /// With the functions that have been parsed so far. Nothing where that is no more than the last time.
    std::optional<std::string> packIfGrown();

private:
    friend class Postponed;
    friend class TreeStore;

    Code code() const { return {text_, span_, span_.origin() != Origin::Stub}; }
    Module parse(PieceCache* pieces, Parsing parsing);
    std::optional<Module> unpackPart(std::string_view bytes);

    std::string text_;
    Span span_;
    std::string packed_;
    std::mutex growing_;
    Arena arena_;
    std::deque<Postponed> postponed_;
    Module module_;
    bool hasGrown_ = false;
};

/// Keeps packed trees between runs. Many threads may use it at once.
class TreeShelf {
public:
    virtual ~TreeShelf() = default;
    /// Empty where it has none for this very text.
    virtual std::string load(const std::string& path, std::string_view text, Span span) = 0;
    virtual void store(const std::string& path, std::string_view text, Span span, const std::string& packed) = 0;
};

/// Keeps the latest tree of each module, so that configs and threads parse it once between them.
class TreeStore {
public:
    explicit TreeStore(std::shared_ptr<TreeShelf> shelf = nullptr, Tree::Parsing parsing = Tree::Parsing::Quick)
        : shelf_(std::move(shelf)), parsing_(parsing) {}

    /// For a library, `span` only says so: the tree gets a file number of its own.
    std::shared_ptr<const Tree> get(const std::string& path, std::string_view text, Span span);
    /// For a stub, which the build has parsed.
    std::shared_ptr<const Tree> getPacked(const std::string& name, std::string_view packed);
    /// Puts on the shelf what has been parsed since the last call.
    void save();

private:
    struct Entry {
        std::mutex parsing;
        std::shared_ptr<Tree> tree;
        FileId libraryFile = noFile;
    };

    std::shared_ptr<TreeShelf> shelf_;
    Tree::Parsing parsing_;
    std::mutex finding_;
    std::map<std::pair<std::string, Origin>, Entry> entries_;
    FileId nextLibraryFile_ = firstLibraryFile;
    PieceCache pieces_;
};

} // namespace lint::syntax
