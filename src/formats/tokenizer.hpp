#pragma once

#include "formats/stream.hpp"

#include <map>

namespace lint::formats {

/// The `tokenizer.json` of Hugging Face's tokenizers.
struct Tokenizer {
    std::int64_t pieces = 0;
    std::int64_t size = 0; ///< With the added tokens.
    std::map<std::string, std::int64_t> addedTokens;
};

Tokenizer readTokenizer(Stream file);

} // namespace lint::formats
