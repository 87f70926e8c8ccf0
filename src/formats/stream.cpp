#include "formats/stream.hpp"

#include "text/paths.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lint::formats {
namespace {

constexpr std::size_t blockBytes = std::size_t{16} << 10U;

} // namespace

struct Stream::Source {
    const FileSystem* files = nullptr; ///< Null where `block` is all there is.
    std::string path;
    std::string block;
    std::uint64_t blockStart = 0;
    std::uint64_t fetched = 0;

    void fetch(std::uint64_t offset, std::uint64_t size) {
        if (size > mostBytes || (fetched += std::max<std::uint64_t>(size, blockBytes)) > mostBytes)
            throw Unsupported(fmt::format("would take more than {} MiB of reading", mostBytes >> 20U));
        std::optional<FilePart> part = files->readPart(path, offset, std::max<std::size_t>(size, blockBytes));
        if (!part || part->bytes.size() < size)
            throw Unsupported("changed while it was read");
        block = std::move(part->bytes);
        blockStart = offset;
    }
};

std::optional<Stream> Stream::open(const FileSystem& files, const std::string& path) {
    std::optional<FilePart> first = files.readPart(path, 0, blockBytes);
    if (!first)
        return std::nullopt;
    return Stream(std::make_shared<Source>(Source{&files, path, std::move(first->bytes)}), first->fileSize);
}

Stream::Stream(std::string bytes)
    : source_(std::make_shared<Source>(Source{.block = std::move(bytes)})), end_(source_->block.size()) {}

Stream::Stream(std::shared_ptr<Source> source, std::uint64_t size) : source_(std::move(source)), end_(size) {}

bool Stream::startsWith(std::string_view bytes) const {
    return left() >= bytes.size() && Stream(*this).view(bytes.size()) == bytes;
}

Stream Stream::from(std::uint64_t offset) const {
    Stream rest = *this;
    rest.at_ = begin_;
    rest.skip(offset);
    return rest.part(rest.left());
}

Stream Stream::part(std::uint64_t size) {
    Stream result = *this;
    skip(size);
    result.begin_ = result.at_;
    result.end_ = at_;
    return result;
}

void Stream::skip(std::uint64_t size) {
    if (size > left())
        throw Damaged("is cut off or damaged");
    at_ += size;
}

std::string_view Stream::view(std::uint64_t size) {
    const std::uint64_t offset = at_;
    skip(size);
    if (offset < source_->blockStart || at_ > source_->blockStart + source_->block.size())
        source_->fetch(offset, size);
    return std::string_view(source_->block).substr(offset - source_->blockStart, size);
}

std::string Stream::take(std::uint64_t size) {
    return std::string(view(size));
}

std::string Stream::takeUntil(char end) {
    std::string text;
    for (char next = view(1)[0]; next != end; next = view(1)[0])
        text += next;
    return text;
}

std::uint8_t Stream::byte() {
    return static_cast<std::uint8_t>(view(1)[0]);
}

std::uint64_t Stream::number(std::size_t bytes) {
    const std::string_view digits = view(bytes);
    std::uint64_t result = 0;
    for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit)
        result = result << 8U | static_cast<std::uint8_t>(*digit);
    return result;
}

bool isMissingFromItsFolder(const FileSystem& files, const std::string& path) {
    return path.starts_with('/') && folderOf(path) != "/" && !files.isFile(path) && !files.isFolder(path) &&
           files.isFolder(folderOf(path));
}

void refuseBeyond(std::uint64_t size, std::uint64_t most) {
    if (size > most)
        throw Unsupported(fmt::format("holds more than {} MiB", most >> 20U));
}

void refusePlaceholder(const Stream& file) {
    if (file.size() == 0)
        throw Damaged("is empty");
    if (file.startsWith("version https://git-lfs"))
        throw Damaged("is only a pointer of Git LFS, in whose place `git lfs pull` puts the content");
    if (file.startsWith("<!DOCTYPE") || file.startsWith("<!doctype") || file.startsWith("<html"))
        throw Damaged("is a web page, as a failed download leaves one");
}

} // namespace lint::formats
