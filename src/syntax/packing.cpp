// The texts come first, then the nodes from the root down, then the mentions of globals. Numbers take seven bits a
// byte.
#include "syntax/packing.hpp"

#include <bit>

namespace lint::syntax {
namespace {

enum NodeFlag : std::uint8_t {
    Bracketed = 1,
    IsAsync = 2,
    Suspends = 4,
    IsPostponed = 8,
    IsSketch = 16,
    HasOp = 32,
    HasText = 64,
};

bool hasScope(const Node& node) {
    return node.kind == Kind::Function || node.kind == Kind::Class || node.kind == Kind::Comprehension;
}

bool hasNumber(const Node& node) {
    return node.kind == Kind::Bool || node.kind == Kind::Int || node.kind == Kind::Float;
}

void appendNumber(std::string& bytes, std::uint64_t number) {
    for (; number >= 128; number >>= 7U)
        bytes += static_cast<char>(number | 128U);
    bytes += static_cast<char>(number);
}

class Packer {
public:
    explicit Packer(const PackPostponed& packPostponed) : packPostponed_(packPostponed) {}

    std::string run(const Module& module) && {
        for (const GlobalMention& mention : module.globals)
            mentioned_.insert({{mention.name, 0}, {mention.function, 0}});
        node(module.body);
        number(module.globals.size());
        for (const GlobalMention& mention : module.globals) {
            number(mentioned_[mention.name]);
            number(mentioned_[mention.function]);
            number(mention.isGuarded ? 1 : 0);
        }
        std::string head;
        appendNumber(head, texts_.size());
        return head + textBytes_ + bytes_;
    }

private:
    void number(std::uint64_t value) { appendNumber(bytes_, value); }

    /// 0 stands for null, here and for nodes.
    void text(const Text* value) {
        const auto [known, isNew] =
            value != nullptr ? texts_.try_emplace(value, texts_.size() + 1) : std::pair(texts_.end(), false);
        if (isNew) {
            appendNumber(textBytes_, value->text.size());
            textBytes_ += value->text;
        }
        number(value != nullptr ? known->second : 0);
    }

    void binding(const Binding& value) {
        number(static_cast<std::uint32_t>(value.slot + 1));
        number(value.depth * 4U + (value.inClass ? 2U : 0U) + (value.stores ? 1U : 0U));
    }

    void scope(const Scope* value) {
        number(value == nullptr ? 0 : 4U + (value->isGenerator ? 2U : 0U) + (value->isCaptured ? 1U : 0U));
        if (value == nullptr)
            return;
        number(value->locals.size());
        for (const Text* name : value->locals)
            text(name);
        number(value->captured.size());
        for (const auto& [name, place] : value->captured) {
            text(name);
            binding(place);
        }
    }

    void postponed(const PackedFunction& function) {
        number(function.begin);
        number(function.end);
        text(function.owner);
        number(function.bytes.size());
        bytes_ += function.bytes;
    }

    void node(const Node* value) {
        number(value != nullptr ? static_cast<std::uint64_t>(value->kind) + 1 : 0);
        if (value == nullptr)
            return;
        ++count_;
        if (const auto found = mentioned_.find(value); found != mentioned_.end())
            found->second = count_;
        head(*value);
        number(value->children.size());
        for (const Node* child : value->children)
            node(child);
    }

    void head(const Node& value) {
        const auto flag = [](bool isSet, NodeFlag which) { return isSet ? unsigned{which} : 0U; };
        number(flag(value.bracketed, Bracketed) | flag(value.isAsync, IsAsync) | flag(value.suspends, Suspends) |
               flag(value.isPostponed, IsPostponed) | flag(value.isSketch, IsSketch) | flag(value.op != 0, HasOp) |
               flag(value.text != nullptr, HasText));
        number(value.span.begin);
        number(value.span.end - value.span.begin);
        if (value.op != 0)
            number(value.op);
        if (value.text != nullptr)
            text(value.text);
        if (value.isPostponed)
            postponed(packPostponed_(*value.postponed));
        else if (value.kind == Kind::Name)
            binding(value.binding);
        else if (hasScope(value))
            scope(value.scope);
        else if (hasNumber(value))
            number(value.kind == Kind::Float ? std::bit_cast<std::uint64_t>(value.real)
                                             : static_cast<std::uint64_t>(value.integer));
    }

    const PackPostponed& packPostponed_;
    std::string bytes_;
    std::string textBytes_;
    std::unordered_map<const Text*, std::size_t> texts_;
    std::unordered_map<const Node*, std::size_t> mentioned_;
    std::size_t count_ = 0;
};

struct Nonsense {};

class Unpacker {
public:
    Unpacker(Arena& arena, std::string_view bytes, FileId file, const UnpackPostponed& unpackPostponed)
        : arena_(arena), bytes_(bytes), file_(file), unpackPostponed_(unpackPostponed) {}

    Module run() && {
        constexpr std::size_t usualBytesOfNode = 8;
        nodes_.reserve(bytes_.size() / usualBytesOfNode);
        for (std::size_t left = count(); left > 0; --left)
            texts_.push_back(arena_.intern(take(count())));
        Module module{node(0)};
        for (std::size_t left = count(); left > 0; --left)
            module.globals.push_back({pick(nodes_), pick(nodes_), number() != 0});
        require(module.body != nullptr && bytes_.empty());
        return module;
    }

private:
    static void require(bool holds) {
        if (!holds)
            throw Nonsense();
    }

    std::uint64_t number() {
        std::uint64_t value = 0;
        for (std::size_t at = 0;; ++at) {
            require(at < bytes_.size() && 7 * at < 64);
            const auto byte = static_cast<unsigned char>(bytes_[at]);
            value |= std::uint64_t{byte & 127U} << (7 * at);
            if (byte < 128) {
                bytes_.remove_prefix(at + 1);
                return value;
            }
        }
    }

    std::uint32_t offset() { return static_cast<std::uint32_t>(number()); }

    /// Of things that take at least a byte each.
    std::size_t count() {
        const std::uint64_t value = number();
        require(value <= bytes_.size());
        return value;
    }

    std::string_view take(std::size_t size) {
        const std::string_view part = bytes_.substr(0, size);
        bytes_.remove_prefix(size);
        return part;
    }

    template <typename T>
    T pick(const std::vector<T>& table) {
        const std::uint64_t index = number();
        require(index < table.size());
        return table[index];
    }

    Binding binding() {
        const std::uint32_t slot = offset() - 1;
        const std::uint64_t rest = number();
        return {slot, static_cast<std::uint16_t>(rest / 4), (rest & 2U) != 0, (rest & 1U) != 0};
    }

    Scope* scope() {
        const std::uint64_t flags = number();
        if (flags == 0)
            return nullptr;
        Scope* made = arena_.makeScope();
        made->isGenerator = (flags & 2U) != 0;
        made->isCaptured = (flags & 1U) != 0;
        made->locals.resize(count());
        for (const Text*& name : made->locals)
            name = pick(texts_);
        made->captured.resize(count());
        for (auto& captured : made->captured)
            captured = {pick(texts_), binding()};
        return made;
    }

    Node* node(std::size_t depth) {
        const std::uint64_t kind = number();
        if (kind == 0)
            return nullptr;
        require(kind - 1 <= static_cast<std::uint64_t>(Kind::MatchClass) && depth <= 4 * maxNesting);
        Node& made = arena_.makeLeaf();
        made.kind = static_cast<Kind>(kind - 1);
        nodes_.push_back(&made);
        head(made);
        made.children = arena_.makeChildren(count());
        for (Node*& child : made.children)
            child = node(depth + 1);
        return &made;
    }

    void head(Node& made) {
        const std::uint64_t flags = number();
        made.bracketed = (flags & Bracketed) != 0;
        made.isAsync = (flags & IsAsync) != 0;
        made.suspends = (flags & Suspends) != 0;
        made.isPostponed = (flags & IsPostponed) != 0;
        made.isSketch = (flags & IsSketch) != 0;
        const std::uint32_t begin = offset();
        made.span = {file_, begin, begin + offset()};
        made.op = (flags & HasOp) != 0 ? static_cast<std::uint8_t>(number()) : 0;
        made.text = (flags & HasText) != 0 ? pick(texts_) : nullptr;
        if (made.isPostponed)
            made.postponed = unpackPostponed_({offset(), offset(), pick(texts_), take(count())});
        else if (made.kind == Kind::Name)
            made.binding = binding();
        else if (hasScope(made))
            made.scope = scope();
        else if (made.kind == Kind::Float)
            made.real = std::bit_cast<double>(number());
        else if (hasNumber(made))
            made.integer = static_cast<std::int64_t>(number());
    }

    Arena& arena_;
    std::string_view bytes_;
    FileId file_;
    const UnpackPostponed& unpackPostponed_;
    std::vector<const Text*> texts_{nullptr};
    std::vector<Node*> nodes_{nullptr};
};

} // namespace

std::string pack(const Module& module, const PackPostponed& packPostponed) {
    return Packer(packPostponed).run(module);
}

std::optional<Module> unpack(Arena& arena, std::string_view bytes, FileId file,
                             const UnpackPostponed& unpackPostponed) {
    try {
        return Unpacker(arena, bytes, file, unpackPostponed).run();
    } catch (const Nonsense&) {
        return std::nullopt;
    }
}

} // namespace lint::syntax
