#include "project/outline.hpp"

namespace lint::project {

Outline::Outline(const SourceFile& file) {
    for (std::uint32_t number = 0; number < file.lineCount(); ++number) {
        const std::string_view text = file.line(number);
        lines_.push_back({.hasCode = !quote_.empty(), .reach = number});
        scan(text);
        const bool continued = lines_.back().comment.empty() && text.ends_with('\\');
        if (quote_.size() == 1 && !continued)
            quote_ = {};
        lines_.back().endsOpen = continued || !quote_.empty();
    }
}

void Outline::scan(std::string_view text) {
    const auto number = static_cast<std::uint32_t>(lines_.size() - 1);
    for (std::size_t at = scanString(text, 0); at < text.size(); at = scanString(text, at)) {
        const char c = text[at];
        if (c == '#') {
            lines_.back().comment = text.substr(at);
            return;
        }
        lines_.back().hasCode |= static_cast<unsigned char>(c) > ' ';
        if (c == '"' || c == '\'') {
            quote_ = text.substr(at, text.substr(at, 3) == std::string(3, c) ? 3 : 1);
            quoteLine_ = number;
        } else if (c == '(' || c == '[' || c == '{') {
            brackets_.push_back(number);
        } else if ((c == ')' || c == ']' || c == '}') && !brackets_.empty()) {
            close(brackets_.back());
            brackets_.pop_back();
        }
        at += quote_.empty() ? 1 : quote_.size();
    }
}

/// Passes the rest of the open string, if there is one.
std::size_t Outline::scanString(std::string_view text, std::size_t at) {
    while (!quote_.empty() && at < text.size()) {
        if (text.substr(at).starts_with(quote_)) {
            at += quote_.size();
            quote_ = {};
            close(quoteLine_);
        } else {
            at += text[at] == '\\' ? 2 : 1;
        }
    }
    return at;
}

void Outline::close(std::uint32_t openedOn) {
    lines_[openedOn].reach = static_cast<std::uint32_t>(lines_.size() - 1);
}

} // namespace lint::project
