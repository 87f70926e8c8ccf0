#include "syntax/tree_store.hpp"

#include "syntax/scopes.hpp"

namespace lint::syntax {
namespace {

Node* copyInto(Arena& arena, const Node* node, FileId file) {
    if (node == nullptr)
        return nullptr;
    Node* copy = arena.make(node->kind, {}, node->children);
    const std::span<Node*> children = copy->children;
    *copy = *node;
    copy->span.file = file;
    copy->children = children;
    for (Node*& child : children)
        child = copyInto(arena, child, file);
    return copy;
}

/// The config itself is new in nearly every check, and its result is cached where it is not.
bool isWorthKeeping(Span span) {
    return span.file != 0 && span.origin() != Origin::Stub;
}

} // namespace

const Node* Postponed::function() {
    const std::scoped_lock lock(tree_.growing_);
    if (function_)
        return *function_;
    if (const auto known = packed_.bytes.empty() ? std::nullopt : tree_.unpackPart(packed_.bytes))
        return *(function_ = known->body);
    packed_.bytes = {};
    const std::size_t end = std::min<std::size_t>(packed_.end, tree_.text_.size());
    const Code code = tree_.code().slice(std::min<std::size_t>(packed_.begin, end), end);
    function_ = parseFunction(tree_.arena_, code, packed_.owner).body;
    tree_.hasGrown_ = tree_.hasGrown_ || *function_ != nullptr;
    return *function_;
}

Tree::Tree(std::string_view text, Span span, std::string packed, PieceCache* pieces, Parsing parsing)
    : text_(text), span_(span), packed_(std::move(packed)) {
    std::optional<Module> known = packed_.empty() ? std::nullopt : unpackPart(packed_);
    module_ = known ? std::move(*known) : parse(pieces, parsing);
    hasGrown_ = !known && !module_.error;
}

Module Tree::parse(PieceCache* pieces, Parsing parsing) {
    if (parsing == Parsing::Plain)
        return parsePlainly(arena_, code());
    if (span_.inUserCode())
        return parseModule(arena_, code(), pieces);
    return parseOutline(arena_, code(), [this](const Code& function, const Text* owner) {
        const auto begin = static_cast<std::uint32_t>(function.text.data() - text_.data());
        return &postponed_.emplace_back(
            *this, PackedFunction{begin, begin + static_cast<std::uint32_t>(function.text.size()), owner});
    });
}

std::optional<Module> Tree::unpackPart(std::string_view bytes) {
    return unpack(arena_, bytes, span_.file,
                  [this](const PackedFunction& function) { return &postponed_.emplace_back(*this, function); });
}

void Tree::parseAllFunctions() {
    for (Postponed& each : postponed_)
        each.function();
}

std::optional<std::string> Tree::packIfGrown() {
    const std::scoped_lock lock(growing_);
    if (!std::exchange(hasGrown_, false))
        return std::nullopt;
    std::string fresh;
    return pack(module_, [&](const Postponed& each) {
        PackedFunction function = each.packed_;
        if (function.bytes.empty() && each.function_.value_or(nullptr) != nullptr)
            function.bytes = fresh = pack({*each.function_}, nullptr);
        return function;
    });
}

Module Tree::asFile(Arena& arena, FileId file) const {
    if (file == span_.file)
        return module_;
    if (module_.error)
        return parseModule(arena, {text_, {file, span_.begin, span_.end}});
    Node* body = copyInto(arena, module_.body, file);
    return {body, std::nullopt, resolveNames(arena, *body)};
}

std::shared_ptr<const Tree> TreeStore::get(const std::string& path, std::string_view text, Span span) {
    std::unique_lock finding(finding_);
    Entry& entry = entries_[{path, span.origin()}];
    if (span.inLibrary()) {
        if (entry.libraryFile == noFile)
            entry.libraryFile = nextLibraryFile_++;
        span.file = entry.libraryFile;
    }
    finding.unlock();
    const std::scoped_lock parsing(entry.parsing);
    if (entry.tree == nullptr || entry.tree->text() != text || entry.tree->span_.begin != span.begin)
        entry.tree = std::make_shared<Tree>(
            text, span, shelf_ != nullptr && isWorthKeeping(span) ? shelf_->load(path, text, span) : "", &pieces_,
            parsing_);
    return entry.tree;
}

std::shared_ptr<const Tree> TreeStore::getPacked(const std::string& name, std::string_view packed) {
    const std::scoped_lock finding(finding_);
    Entry& entry = entries_[{name, Origin::Stub}];
    if (entry.tree == nullptr)
        entry.tree = std::make_shared<Tree>("", Span{stubFile}, std::string(packed), nullptr);
    return entry.tree;
}

void TreeStore::save() {
    if (shelf_ == nullptr)
        return;
    const std::scoped_lock finding(finding_);
    for (auto& [key, entry] : entries_) {
        // The thread that is parsing it will save it.
        const std::unique_lock parsing(entry.parsing, std::try_to_lock);
        Tree* tree = parsing ? entry.tree.get() : nullptr;
        if (const auto packed = tree != nullptr && isWorthKeeping(tree->span_) ? tree->packIfGrown() : std::nullopt)
            shelf_->store(key.first, tree->text(), tree->span_, *packed);
    }
}

} // namespace lint::syntax
