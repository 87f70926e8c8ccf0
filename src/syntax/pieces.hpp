#pragma once

#include "syntax/concrete.hpp"

#include <mutex>
#include <unordered_map>

namespace lint::syntax {

/// Once their names are shortened, most statements and dicts of a config look like those of another, or of the same
/// config before an edit. So a module is parsed in such pieces, and this keeps their trees. Many threads may use it.
class PieceCache {
public:
    /// Throws a `SyntaxError` that does not say what or where.
    std::shared_ptr<const ConcreteTree> get(const std::string& piece);

private:
    std::mutex mutex_;
    std::unordered_map<std::string, std::shared_ptr<const ConcreteTree>> trees_;
    std::size_t bytes_ = 0;
};

/// The tree that parsing the text as a whole gives. Where this throws `SyntaxError`, only that can tell.
ConcreteTree parseInPieces(const Shortened& shortened, PieceCache& cache);

} // namespace lint::syntax
