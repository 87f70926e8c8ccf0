#include "project/glob.hpp"

#include "text/paths.hpp"
#include "text/words.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace lint::project {

bool Glob::matches(std::string_view absolutePath) const {
    if (pattern.empty())
        return false;
    const std::string path = relativePath(absolutePath, folder);
    const bool anchored = pattern.find('/') < pattern.size() - 1;
    const std::string whole = anchored ? relativePath(lint::absolutePath(pattern, folder), folder) : "**/" + pattern;
    const std::vector<std::string_view> names = split(path, '/');

    // reached[n]: the parts of the pattern so far can match the first n names.
    std::vector<bool> reached(names.size() + 1);
    reached[0] = true;
    for (const std::string_view part : split(whole, '/')) {
        std::vector<bool> next(reached.size());
        for (std::size_t n = 0; n < reached.size(); ++n) {
            if (part == "**")
                next[n] = reached[n] || (n > 0 && next[n - 1]);
            else if (n > 0 && reached[n - 1])
                next[n] = ::fnmatch(std::string(part).c_str(), std::string(names[n - 1]).c_str(), 0) == 0;
        }
        reached = std::move(next);
    }
    return std::find(reached.begin(), reached.end(), true) != reached.end();
}

} // namespace lint::project
