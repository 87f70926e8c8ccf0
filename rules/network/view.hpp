#pragma once

#include "netdict/network/lengths.hpp"
#include "rules/rule.hpp"
#include "text/words.hpp"

#include <functional>

namespace lint::rules {

using network::Declaration;
using network::Fault;
using network::Layer;

struct NetworkView {
    const SourceSet& sources;
    const config::Config& config;
    const config::Stage& stage;
    const network::Network& network;
    const std::vector<network::LengthProblem>& lengths;
    solver::Solver& solver;

    std::optional<python::Value> option(std::string_view name) const { return config.option(name, &stage); }
    /// Whether every layer was followed to all that it names, so that what is not built is really not needed.
    bool isComplete() const;
    /// The entries that RETURNN does not build and that no other layer names, for whatever task.
    std::vector<const Declaration*> unused() const;
};

/// A finding at a place in the layer, or at its name, with the calls that made the layer.
Finding& addAt(Reporter& reporter, Severity severity, const Layer* layer, Span span, std::string message);
Finding& addAt(Reporter& reporter, Severity severity, const Declaration& layer, Span span, std::string message);

using Refine = std::function<void(const Fault&, Finding&)>;

/// A finding for each fault that `policyOf` gives to the reporter's rule, which `refine` may then improve.
void reportFaults(const NetworkView& view, Reporter& reporter, const Refine& refine);
/// The same in the faults' own words. It is the check of every rule that has no source file.
void checkFaults(const NetworkView& view, Reporter& reporter);

/// The entry of a layer's dict, or null.
const python::Dict::Entry* optionOf(const Declaration& layer, std::string_view key);
/// Whether the option is true, or is not known.
bool mayBeSet(const Declaration& layer, std::string_view key);

/// An edit that adds an option to the layer's dict, where that is written as a literal.
std::optional<Edit> addOption(const SourceSet& sources, const Layer& layer, std::string_view key,
                              std::string_view value);

/// Points at where the config writes the dim, or at the layer that makes it.
void labelDim(const NetworkView& view, Finding& finding, const tensor::Dim& dim, const std::string& text);

/// A finding about a demand on lengths, with its witness.
Finding& addLengthFinding(const NetworkView& view, Reporter& reporter, Severity severity,
                          const network::LengthProblem& problem, const Layer* layer, std::string message);
/// "'data'", or "'data' and 'classes'" where they share the length.
std::string inputsNamed(const NetworkView& view, const std::string& symbol);

} // namespace lint::rules
