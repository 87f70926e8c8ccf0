#pragma once

#include "syntax/parse.hpp"

namespace lint::syntax {

/// Matches brackets. Where they do not balance, it blames the one at which they part ways with the layout,
/// since the end of a long net dict is of no help.
class Brackets {
public:
    explicit Brackets(const Code& code) : code_(code) {}

    std::size_t depth() const { return open_.size(); }
    /// 0 outside all brackets.
    char innermost() const { return open_.empty() ? '\0' : code_.text[open_.back().offset]; }

    /// The first token of a physical line.
    void startLine(std::size_t offset, std::size_t indent);
    void open(std::size_t offset);
    void close(std::size_t offset);
    void finish() const;

private:
    struct Opener {
        std::size_t offset = 0;
        std::size_t lineStart = 0;
        std::size_t indent = 0;
    };
    /// A bracket that was still open where the indentation said that it had ended.
    struct Overrun {
        Opener opener;
        std::size_t at = 0;
        int weight = 0;
    };

    bool endsLine(std::size_t offset) const;
    std::string entryName(const Opener& opener) const;
    [[noreturn]] void failUnclosed(const Opener& opener, std::size_t at) const;
    [[noreturn]] void failUnopened(std::size_t offset) const;

    const Code& code_;
    std::vector<Opener> open_;
    std::size_t lineStart_ = 0;
    std::size_t indent_ = 0;
    std::optional<Overrun> overrun_;
    std::optional<std::size_t> closedEarly_;
    std::optional<Overrun> lastClosed_; ///< A closer in mid-line whose opener ended an earlier line.
};

} // namespace lint::syntax
