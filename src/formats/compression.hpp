#pragma once

#include "formats/stream.hpp"

#include <map>
#include <vector>

namespace lint::formats {

/// The content of a gzip file. Throws `Unsupported` where it is longer than `most`.
std::string gunzip(Stream file, std::size_t most);

/// A zip file, of which only the directory is read.
class Zip {
public:
    explicit Zip(const Stream& file);

    static bool startsLikeOne(const Stream& file) { return file.startsWith("PK\3\4"); }
    /// In the order of the directory. There is at least one.
    const std::vector<std::string>& names() const { return names_; }
    bool has(const std::string& name) const { return members_.contains(name); }
    /// Of a compressed member, what follows the first `enough` bytes may be left out.
    Stream open(const std::string& name, std::size_t enough = Stream::mostBytes) const;

private:
    struct Member {
        std::uint64_t method = 0;
        std::uint64_t size = 0; ///< As stored.
        std::uint64_t header = 0;
    };
    void readMember(Stream& directory);

    Stream file_;
    std::vector<std::string> names_;
    std::map<std::string, Member> members_;
};

} // namespace lint::formats
