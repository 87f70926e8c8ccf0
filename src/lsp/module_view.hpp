#pragma once

#include "analysis/analyze.hpp"

#include <set>

namespace lint::lsp {

/// The offsets in a module at which a config's job has left a trace.
std::set<std::uint32_t> reachOf(const analysis::Analysis& whole, FileId module);

/// What the checks of several configs have found in one module that they import.
class ModuleView {
public:
    /// Whether the config has another task than those before, or runs code of the module that they do not.
    bool gainsFrom(const analysis::Analysis& whole, FileId module) const;
    /// Says whether that has brought a further error or warning.
    bool add(analysis::Analysis whole, FileId module);
    /// The module is file 0. It has the findings that stand in the module or are reached through it, the model of the
    /// first config, and the variables of all.
    const analysis::Analysis& analysis() const { return view_; }

private:
    /// The number of each file of `whole` in the view.
    std::vector<FileId> addSources(const SourceSet& whole, FileId module);
    void addModel(analysis::Model model);

    analysis::Analysis view_{.isConfig = false};
    std::set<std::string> tasks_;
    std::set<std::uint32_t> reached_; ///< Offsets in the module.
};

} // namespace lint::lsp
