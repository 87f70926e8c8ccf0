#include "syntax/brackets.hpp"

#include "text/words.hpp"

#include <fmt/core.h>

namespace lint::syntax {
namespace {

constexpr std::size_t maxDepth = 200; // CPython's.
constexpr std::string_view openers = "([{";
constexpr std::string_view closers = ")]}";

bool isCloser(char c) {
    return closers.find(c) != std::string_view::npos;
}

char closerOf(char opener) {
    return closers[openers.find(opener)];
}

} // namespace

bool Brackets::endsLine(std::size_t offset) const {
    const std::size_t next = code_.text.find_first_not_of(" \t", offset + 1);
    return next == std::string_view::npos || std::string_view("\r\n#").find(code_.text[next]) != std::string_view::npos;
}

void Brackets::startLine(std::size_t offset, std::size_t indent) {
    const bool closes = isCloser(code_.text[offset]);
    if (lastClosed_ && !closedEarly_ && !closes && indent > lastClosed_->opener.indent && indent == indent_)
        closedEarly_ = lastClosed_->at;
    lastClosed_.reset();
    lineStart_ = offset;
    indent_ = indent;
    if (open_.empty()) {
        overrun_.reset();
        if (indent == 0 && !closes && code_.text[offset] != '"' && code_.text[offset] != '\'')
            closedEarly_.reset();
        return;
    }
    const Opener& opener = open_.back();
    if (indent > opener.indent || (closes && indent == opener.indent))
        return;
    // Many people do not indent what follows a bracket at the end of a line, so that is weak evidence.
    const int weight = indent < opener.indent || !endsLine(opener.offset) ? 2 : 1;
    if (overrun_ && weight <= overrun_->weight)
        return;
    // Where several have run over, the outermost is the layer, and the others lie inside it.
    auto blamed = open_.rbegin();
    for (auto outer = std::next(blamed); outer != open_.rend() && !closes; ++outer) {
        if (outer->lineStart != blamed->lineStart &&
            (indent < outer->indent || (indent == outer->indent && indent > 0 && !endsLine(outer->offset))))
            blamed = outer;
    }
    overrun_ = Overrun{*blamed, offset, weight};
}

void Brackets::open(std::size_t offset) {
    if (open_.size() >= maxDepth)
        throw SyntaxError{fmt::format("Python allows no more than {} nested brackets", maxDepth),
                          code_.at(offset, offset + 1)};
    open_.push_back({offset, lineStart_, indent_});
}

void Brackets::close(std::size_t offset) {
    if (open_.empty())
        failUnopened(closedEarly_.value_or(offset));
    const Opener opener = open_.back();
    if (closerOf(innermost()) != code_.text[offset]) {
        if (opener.lineStart != lineStart_ && overrun_ && overrun_->weight > 1)
            failUnclosed(overrun_->opener, overrun_->at);
        if (opener.lineStart != lineStart_ && offset != lineStart_)
            failUnopened(offset);
        throw SyntaxError{
            .message = fmt::format("'{}'{} is closed by '{}'", innermost(), entryName(opener), code_.text[offset]),
            .where = code_.at(opener.offset, opener.offset + 1),
            .help = fmt::format("close it with '{}', or remove the bracket that is too many", closerOf(innermost())),
            .related = code_.at(offset, offset + 1),
            .relatedText = "this does not match"};
    }
    open_.pop_back();
    if (opener.lineStart != lineStart_ && offset != lineStart_ && endsLine(opener.offset))
        lastClosed_ = Overrun{opener, offset};
}

void Brackets::finish() const {
    if (open_.empty())
        return;
    if (overrun_ && overrun_->weight > 1)
        failUnclosed(overrun_->opener, overrun_->at);
    failUnclosed(open_.back(), code_.text.size());
}

/// " in the entry 'name'", where the opener's line begins with a quoted key.
std::string Brackets::entryName(const Opener& opener) const {
    const std::string_view line = code_.text.substr(opener.lineStart, opener.offset - opener.lineStart);
    if (!line.starts_with('"') && !line.starts_with('\''))
        return {};
    const std::size_t end = line.find(line[0], 1);
    if (end == std::string_view::npos || !line.substr(end + 1).starts_with(':'))
        return {};
    return " in the entry " + inQuotes(line.substr(1, end - 1));
}

void Brackets::failUnclosed(const Opener& opener, std::size_t at) const {
    const char bracket = code_.text[opener.offset];
    SyntaxError error{fmt::format("'{}'{} is never closed", bracket, entryName(opener)),
                      code_.at(opener.offset, opener.offset + 1),
                      fmt::format("add the missing '{}'", closerOf(bracket))};
    if (at < code_.text.size()) {
        error.related = code_.at(at, at + 1);
        error.relatedText = "by the indentation, it should have ended before here";
    }
    throw std::move(error);
}

void Brackets::failUnopened(std::size_t offset) const {
    const char bracket = code_.text[offset];
    const char opener = openers[closers.find(bracket)];
    throw SyntaxError{fmt::format("this '{}' has no '{}' of its own", bracket, opener), code_.at(offset, offset + 1),
                      fmt::format("remove it, or add the missing '{}'", opener)};
}

} // namespace lint::syntax
