#pragma once

#include "python/import/importer.hpp"

namespace lint::config {

/// The packages that Python installations hold, found without running Python.
class Installations {
public:
    explicit Installations(const FileSystem& files) : files_(files) {}

    /// Adds the folders of the installation that has `bin/python` below this one.
    void addPrefix(const std::string& prefix);
    /// Adds an entry of `PYTHONPATH`.
    void addFolder(const std::string& folder);
    /// Extends `places` by where the top-level package `name` may be read.
    void find(std::string_view name, python::ModulePlaces& places) const;

private:
    void addLinks(const std::string& site, const std::vector<std::string>& entries);
    bool isOwnPackage(const std::string& site, std::string_view name) const;

    const FileSystem& files_;
    std::vector<std::string> folders_;
    /// Where the packages that were installed with `pip install -e` are.
    std::map<std::string, std::string, std::less<>> editable_;
};

} // namespace lint::config
