#include "formats/compression.hpp"

#include <fmt/core.h>

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

namespace lint::formats {
namespace {

constexpr std::string_view gzipStart = "\x1F\x8B";
constexpr int bareDeflate = -MAX_WBITS;
constexpr int deflateInGzip = MAX_WBITS + 16;

/// Adds the content of one deflated stream to `text`, and passes it in `packed`. Stops once `text` is longer than
/// `most`.
void inflateOnto(std::string& text, Stream& packed, int kind, std::size_t most) {
    constexpr std::size_t step = std::size_t{64} << 10U;
    z_stream state{};
    if (inflateInit2(&state, kind) != Z_OK)
        throw std::bad_alloc();
    const std::unique_ptr<z_stream, int (*)(z_stream*)> end(&state, inflateEnd);
    for (int status = Z_OK; status != Z_STREAM_END && text.size() <= most;) {
        const std::string input = Stream(packed).take(std::min<std::uint64_t>(packed.left(), step));
        const std::size_t before = text.size();
        text.resize(before + step);
        state.next_in = reinterpret_cast<const Bytef*>(input.data());
        state.avail_in = static_cast<uInt>(input.size());
        state.next_out = reinterpret_cast<Bytef*>(text.data() + before);
        state.avail_out = step;
        status = inflate(&state, Z_NO_FLUSH);
        text.resize(text.size() - state.avail_out);
        packed.skip(input.size() - state.avail_in);
        if (status != Z_OK && status != Z_STREAM_END)
            throw Damaged(status == Z_BUF_ERROR ? "is cut off" : "has damaged compressed data");
    }
}

/// Follows the record at the end of the file, and for ZIP64 the two before it.
Stream zipDirectory(const Stream& file) {
    constexpr std::uint64_t endBytes = 22;
    constexpr std::uint64_t locatorBytes = 20;
    constexpr std::uint64_t longestComment = 0xFFFF;
    const std::uint64_t tailStart = file.size() - std::min(file.size(), endBytes + longestComment);
    const std::size_t found = file.from(tailStart).takeRest().rfind("PK\5\6");
    if (found == std::string::npos)
        throw Damaged("is cut off: it starts as a zip archive, but lacks the directory at the end");
    const std::uint64_t end = tailStart + found;
    const bool isZip64 = end >= locatorBytes && file.from(end - locatorBytes).startsWith("PK\6\7");
    Stream record = isZip64 ? file.from(file.from(end - locatorBytes + 8).number(8)).from(40) : file.from(end + 12);
    const std::uint64_t size = record.number(isZip64 ? 8 : 4);
    return file.from(record.number(isZip64 ? 8 : 4)).part(size);
}

} // namespace

std::string gunzip(Stream file, std::size_t most) {
    if (file.size() > 0 && !file.startsWith(gzipStart))
        throw Damaged("is not compressed with gzip");
    constexpr std::size_t mostMembers = 1000;
    std::string text;
    for (std::size_t members = 0; file.startsWith(gzipStart); ++members) {
        if (members == mostMembers)
            throw Unsupported(fmt::format("is joined from more than {} parts", mostMembers));
        inflateOnto(text, file, deflateInGzip, most);
        refuseBeyond(text.size(), most);
    }
    return text;
}

Zip::Zip(const Stream& file) : file_(file) {
    for (Stream directory = zipDirectory(file); directory.startsWith("PK\1\2");)
        readMember(directory);
    if (names_.empty())
        throw Damaged("is a damaged zip archive");
}

void Zip::readMember(Stream& directory) {
    constexpr std::uint64_t inExtraField = 0xFFFFFFFF;
    const Stream fixed = directory.part(46);
    Member member{fixed.from(10).number(2), fixed.from(20).number(4), fixed.from(42).number(4)};
    std::uint64_t fullSize = fixed.from(24).number(4);
    Stream lengths = fixed.from(28);
    const std::string name = directory.take(lengths.number(2));
    for (Stream extra = directory.part(lengths.number(2)); extra.left() >= 4;) {
        const bool isZip64 = extra.number(2) == 1;
        Stream field = extra.part(extra.number(2));
        for (std::uint64_t* value : {&fullSize, &member.size, &member.header}) {
            if (isZip64 && *value == inExtraField)
                *value = field.number(8);
        }
    }
    directory.skip(lengths.number(2));
    if (members_.emplace(name, member).second)
        names_.push_back(name);
}

Stream Zip::open(const std::string& name, std::size_t enough) const {
    const auto found = members_.find(name);
    if (found == members_.end())
        throw Damaged(fmt::format("is a zip archive without '{}'", name));
    const Member& member = found->second;
    Stream content = file_.from(member.header);
    if (!startsLikeOne(content))
        throw Damaged("is a damaged zip archive");
    content.skip(26);
    const std::uint64_t nameBytes = content.number(2);
    content.skip(nameBytes + content.number(2));
    content = content.part(member.size);
    if (member.method == 0)
        return content;
    if (member.method != Z_DEFLATED)
        throw Unsupported("is compressed in a rare way");
    std::string text;
    inflateOnto(text, content, bareDeflate, enough);
    refuseBeyond(text.size(), Stream::mostBytes);
    return Stream(std::move(text));
}

} // namespace lint::formats
