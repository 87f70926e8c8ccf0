#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lint::lsp {

/// The body of one message, or the reason why there is none.
struct Frame {
    std::string body;
    std::string problem;
};

/// Cuts a stream of bytes into messages. After a broken one it finds the next header.
class FrameReader {
public:
    static constexpr std::size_t largestBody = std::size_t{256} << 20U;
    static constexpr std::size_t largestHeader = 8192;

    void feed(std::string_view bytes);
    /// Nothing until more bytes have come.
    std::optional<Frame> next();

private:
    std::string buffer_;
    std::size_t taken_ = 0;
    std::optional<std::size_t> bodySize_; ///< Of the message whose header has been read.
};

std::string framed(std::string_view body);

} // namespace lint::lsp
