#include "analysis/analyze.hpp"

namespace lint::analysis {

Analysis analyze(std::string path, std::string text, const Settings&, const FileSystem&) {
    Analysis result;
    result.sources.add(std::move(path), std::move(text));
    result.findings.push_back({"not-checked", Severity::Note, {0, 0, 0}, "the analysis is not connected yet"});
    return result;
}

std::vector<std::string> allowedWords(std::string_view, std::string_view) {
    return {};
}

} // namespace lint::analysis
