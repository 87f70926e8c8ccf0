#include "syntax/pieces.hpp"

#include "syntax/shortened.hpp"

#include <algorithm>

namespace lint::syntax {
namespace {

/// Of all pieces. Their trees take some 40 times as much.
constexpr std::size_t mostBytes = 256 << 10U;

[[noreturn]] void giveUp() {
    throw SyntaxError{"invalid syntax"};
}

bool startsStatement(std::string_view line) {
    return !line.empty() && static_cast<unsigned char>(line[0]) > ' ' && !line.starts_with("else") &&
           !line.starts_with("elif") && !line.starts_with("except") && !line.starts_with("finally");
}

/// Of the statement at the top level that begins at the offset.
std::size_t statementEnd(std::string_view text, std::size_t at) {
    for (bool isDecorator = false; at < text.size();) {
        isDecorator = startsStatement(text.substr(at)) ? text[at] == '@' : isDecorator;
        at = std::min(text.find('\n', at), text.size() - 1) + 1;
        if (!isDecorator && startsStatement(text.substr(at)))
            break;
    }
    return at;
}

class Assembler {
public:
    Assembler(const Shortened& shortened, PieceCache& cache)
        : shortened_(shortened), text_(shortened.text()), cache_(cache), closers_(text_.size()) {
        std::vector<std::uint32_t> open;
        for (std::uint32_t at = 0; at < text_.size(); ++at) {
            if (text_[at] == '{') {
                open.push_back(at);
            } else if (text_[at] == '}' && !open.empty()) {
                closers_[open.back()] = at;
                open.pop_back();
            }
        }
    }

    ConcreteTree run() && {
        Concrete root;
        for (std::size_t begin = 0, end = 0; begin < text_.size(); begin = end) {
            end = statementEnd(text_, begin);
            Piece piece = cut(begin, end, false);
            root = piece.tree->root();
            for (const Concrete& statement : root.children)
                pending_.push_back(copy(statement, piece, 1));
            requireFilled(piece);
        }
        if (pending_.empty())
            giveUp();
        root.begin = pending_.front().begin;
        root.end = shortened_.endOf(static_cast<std::uint32_t>(text_.size()));
        root.children = result_.keep(pending_);
        result_.setRoot(root);
        return std::move(result_);
    }

private:
    /// A part of the text, parsed with nothing between its inner braces.
    struct Piece {
        std::shared_ptr<const ConcreteTree> tree;
        std::vector<std::uint32_t> offsets; ///< Where each of its bytes is in the text.
        std::size_t gaps = 0;               ///< The braces that are yet to be filled.
    };

    Piece cut(std::size_t begin, std::size_t end, bool isInBraces) {
        Piece piece;
        std::string text;
        for (std::size_t at = begin; at < end; ++at) {
            text += text_[at];
            piece.offsets.push_back(static_cast<std::uint32_t>(at));
            if (closers_[at] > at + 1 && (at > begin || !isInBraces)) {
                at = closers_[at] - 1;
                ++piece.gaps;
            }
        }
        piece.offsets.push_back(static_cast<std::uint32_t>(end));
        piece.tree = cache_.get(text);
        return piece;
    }

    /// A pattern in braces is no dict.
    static void requireFilled(const Piece& piece) {
        if (piece.gaps > 0)
            giveUp();
    }

    Concrete braces(std::uint32_t begin, std::size_t depth) {
        Piece piece = cut(begin, closers_[begin] + 1, true);
        const Concrete result = copy(piece.tree->root()[0][0], piece, depth);
        requireFilled(piece);
        return result;
    }

    Concrete copy(const Concrete& node, Piece& piece, std::size_t depth) {
        const std::uint32_t begin = piece.offsets[node.begin];
        const std::uint32_t end = node.end > node.begin ? piece.offsets[node.end - 1] + 1 : begin;
        if (depth > maxNesting)
            giveUp();
        if (node.end - node.begin == 2 && end - begin > 2 && node.type == "dictionary") {
            --piece.gaps;
            return braces(begin, depth);
        }
        Concrete result = node;
        result.begin = shortened_.beginOf(begin);
        result.end = std::max(result.begin, shortened_.endOf(end));
        const std::size_t first = pending_.size();
        for (const Concrete& child : node.children)
            pending_.push_back(copy(child, piece, depth + 1));
        result.children = result_.keep(std::span(pending_).subspan(first));
        pending_.resize(first);
        return result;
    }

    const Shortened& shortened_;
    std::string_view text_;
    PieceCache& cache_;
    std::vector<std::uint32_t> closers_; ///< At each opening brace.
    std::vector<Concrete> pending_;
    ConcreteTree result_;
};

} // namespace

std::shared_ptr<const ConcreteTree> PieceCache::get(const std::string& piece) {
    std::unique_lock lock(mutex_);
    if (const auto found = trees_.find(piece); found != trees_.end())
        return found->second;
    lock.unlock();
    const std::string line = piece.ends_with('\n') ? piece : piece + '\n';
    auto tree = std::make_shared<const ConcreteTree>(line, Code{line});
    if (piece.size() > mostBytes / 4)
        return tree;
    lock.lock();
    bytes_ += piece.size();
    if (bytes_ > mostBytes) {
        trees_.clear();
        bytes_ = piece.size();
    }
    return trees_.try_emplace(piece, std::move(tree)).first->second;
}

ConcreteTree parseInPieces(const Shortened& shortened, PieceCache& cache) {
    return Assembler(shortened, cache).run();
}

} // namespace lint::syntax
