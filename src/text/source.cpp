#include "text/source.hpp"

#include <algorithm>

namespace lint {
namespace {

bool continuesCharacter(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

/// Generated configs have lines of a megabyte, which are counted a block at a time.
constexpr std::uint32_t block = 64;

bool isAsciiBlock(const char* bytes) {
    unsigned char all = 0;
    for (std::uint32_t at = 0; at < block; ++at)
        all |= static_cast<unsigned char>(bytes[at]);
    return all < 0x80U;
}

/// The columns that a character takes are booked on its first byte.
std::uint32_t columnsOf(char byte, ColumnUnit unit) {
    if (unit == ColumnUnit::Byte)
        return 1;
    if (continuesCharacter(byte))
        return 0;
    return unit == ColumnUnit::Utf16 && static_cast<unsigned char>(byte) >= 0xF0U ? 2 : 1;
}

} // namespace

SourceFile::SourceFile(std::string path, std::string text)
    : path_(std::move(path)), text_(std::move(text)), lineStarts_{0} {
    const bool hasReturns = text_.find('\r') != std::string::npos;
    const auto next = [&](std::size_t from) { return hasReturns ? from : text_.find('\n', from); };
    for (std::size_t at = next(0); at < text_.size(); at = next(at + 1)) {
        if (text_[at] == '\n' || (text_[at] == '\r' && text_[at + 1] != '\n'))
            lineStarts_.push_back(static_cast<std::uint32_t>(at + 1));
    }
}

std::uint32_t SourceFile::lineStart(std::uint32_t line) const {
    return line < lineCount() ? lineStarts_[line] : static_cast<std::uint32_t>(text_.size());
}

std::string_view SourceFile::line(std::uint32_t line) const {
    if (line >= lineCount())
        return {};
    auto view = std::string_view(text_).substr(lineStart(line), lineStart(line + 1) - lineStart(line));
    while (!view.empty() && (view.back() == '\n' || view.back() == '\r'))
        view.remove_suffix(1);
    return view;
}

Position SourceFile::position(std::uint32_t offset, ColumnUnit unit) const {
    offset = std::min(offset, static_cast<std::uint32_t>(text_.size()));
    const auto next = std::upper_bound(lineStarts_.begin(), lineStarts_.end(), offset);
    Position result{static_cast<std::uint32_t>(next - lineStarts_.begin() - 1), 0};
    for (std::uint32_t at = lineStarts_[result.line]; at < offset;) {
        const bool isPlain = offset - at >= block && isAsciiBlock(&text_[at]);
        result.column += isPlain ? block : columnsOf(text_[at], unit);
        at += isPlain ? block : 1;
    }
    return result;
}

std::uint32_t SourceFile::offset(Position position, ColumnUnit unit) const {
    const std::string_view content = line(position.line);
    std::uint32_t at = 0;
    for (std::uint32_t column = 0; at < content.size(); ++at) {
        const std::uint32_t width = columnsOf(content[at], unit);
        if (width > 0 && column >= position.column)
            break;
        column += width;
    }
    return lineStart(position.line) + at;
}

FileId SourceSet::add(std::string path, std::string text) {
    files_.emplace_back(std::move(path), std::move(text));
    return static_cast<FileId>(files_.size() - 1);
}

std::string_view SourceSet::text(Span span) const {
    if (span.file >= files_.size() || span.end < span.begin || span.end > files_[span.file].text().size())
        return {};
    return std::string_view(files_[span.file].text()).substr(span.begin, span.end - span.begin);
}

} // namespace lint
