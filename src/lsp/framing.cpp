#include "lsp/framing.hpp"

#include "text/words.hpp"

#include <charconv>
#include <utility>

namespace lint::lsp {
namespace {

constexpr std::string_view headerEnd = "\r\n\r\n";

/// The field may stand anywhere, as the remains of a message with a wrong length may precede it.
std::optional<std::size_t> contentLength(std::string_view header) {
    constexpr std::string_view field = "content-length:";
    const std::size_t at = lowerCase(header).rfind(field);
    if (at == std::string::npos)
        return std::nullopt;
    header.remove_prefix(at + field.size());
    const std::string_view digits = trimmed(takeUntil(header, '\n'));
    std::size_t length = 0;
    const auto [end, problem] = std::from_chars(digits.data(), digits.data() + digits.size(), length);
    if (problem != std::errc{} || end != digits.data() + digits.size() || length > FrameReader::largestBody)
        return std::nullopt;
    return length;
}

} // namespace

void FrameReader::feed(std::string_view bytes) {
    buffer_.erase(0, std::exchange(taken_, 0)).append(bytes);
}

std::optional<Frame> FrameReader::next() {
    if (!bodySize_) {
        const std::size_t end = buffer_.find(headerEnd, taken_);
        const std::size_t reach = end == std::string::npos ? buffer_.size() : end + headerEnd.size();
        if (reach - taken_ > largestHeader)
            taken_ = reach - largestHeader;
        if (end == std::string::npos)
            return std::nullopt;
        bodySize_ = contentLength(std::string_view(buffer_).substr(taken_, end - taken_));
        taken_ = reach;
        if (!bodySize_)
            return Frame{.problem = "the header has no usable Content-Length"};
    }
    if (buffer_.size() - taken_ < *bodySize_)
        return std::nullopt;
    Frame frame{buffer_.substr(taken_, *bodySize_)};
    taken_ += *std::exchange(bodySize_, std::nullopt);
    constexpr std::size_t mostKept = std::size_t{1} << 20U;
    if (taken_ > mostKept) {
        buffer_.erase(0, std::exchange(taken_, 0));
        buffer_.shrink_to_fit();
    }
    return frame;
}

std::string framed(std::string_view body) {
    return ("Content-Length: " + std::to_string(body.size())).append(headerEnd).append(body);
}

} // namespace lint::lsp
