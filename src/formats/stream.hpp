#pragma once

#include "text/file_system.hpp"

#include <memory>
#include <stdexcept>

/// Readers of the files around a job. They take names, shapes and dtypes, and neither run code nor read bulk data.
namespace lint::formats {

/// The job cannot read the file either. The text completes "the file ...".
class Damaged : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The file may be sound, but is too large or has a part that no reader knows. The text completes "the file ...".
class Unsupported : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A place in some bytes, which are fetched in blocks as they are needed. Reading past the end throws `Damaged`.
class Stream {
public:
    /// Of one file, over all streams that stem from it.
    static constexpr std::uint64_t mostBytes = std::uint64_t{128} << 20U;

    /// Nothing where the file cannot be read.
    static std::optional<Stream> open(const FileSystem& files, const std::string& path);
    explicit Stream(std::string bytes);

    std::uint64_t size() const { return end_ - begin_; }
    std::uint64_t left() const { return end_ - at_; }
    bool startsWith(std::string_view bytes) const;

    /// The bytes from `offset` on, counted from the start of this stream.
    Stream from(std::uint64_t offset) const;
    /// The next bytes, as a stream of their own. They are not read.
    Stream part(std::uint64_t size);
    void skip(std::uint64_t size);
    std::string take(std::uint64_t size);
    std::string takeRest() { return take(left()); }
    /// The bytes before the next `end`, which is passed too.
    std::string takeUntil(char end);
    std::uint8_t byte();
    /// An unsigned little-endian number of at most 8 bytes.
    std::uint64_t number(std::size_t bytes);

private:
    struct Source;
    Stream(std::shared_ptr<Source> source, std::uint64_t size);
    std::string_view view(std::uint64_t size);

    std::shared_ptr<Source> source_;
    std::uint64_t begin_ = 0;
    std::uint64_t at_ = 0;
    std::uint64_t end_ = 0;
};

/// A file that is absent here may well be there where the job runs. That is improbable where its folder is here.
bool isMissingFromItsFolder(const FileSystem& files, const std::string& path);

/// Throws `Unsupported` where a size is above `most`, which is some MiB.
void refuseBeyond(std::uint64_t size, std::uint64_t most);

/// Throws `Damaged` for what often lies in a data file's place: nothing, a pointer of Git LFS, a web page.
void refusePlaceholder(const Stream& file);

} // namespace lint::formats
