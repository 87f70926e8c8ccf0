#pragma once

#include "config/config.hpp"
#include "netdict/network/scope.hpp"

namespace lint::network {

class Context;

/// Builds one layer of whatever class: resolves its references, checks its options and sets its output.
using BuildLayer = void (*)(Context&);

inline constexpr std::size_t mostLayers = 100'000;
inline constexpr std::size_t deepestChain = 50'000;
inline constexpr std::size_t deepestNet = 200;

/// Builds the network of a stage. The dims that it makes and joins stay in the config's store.
/// Where dim math has lost its brackets and RETURNN fails for it, the result is that of the repaired network.
std::unique_ptr<Network> build(const SourceSet& sources, const config::Config& config, const config::Stage& stage,
                               BuildLayer buildLayer, solver::Solver& solver);

/// Whether the layer's dict certainly sets the key to something true.
bool isSurelySet(const python::Value& layer, std::string_view key);

/// Who asks for a layer, for the fault where there is none.
struct Site {
    const Layer* reader = nullptr;
    Span span;
};

/// Resolves names and builds layers on demand, in RETURNN's order.
class Builder {
public:
    Builder(const SourceSet& sources, const config::Config& config, const config::Stage& stage, BuildLayer buildLayer,
            Network& network, solver::Solver& solver);

    void buildAll();

    /// Reports a name that means nothing, or that closes a cycle. The input is unknown then.
    Input get(Scope& scope, std::string_view name, const Site& site);
    /// Whether the scope's dict, or a key of `extern_data`, gives the plain name a meaning.
    static bool declares(const Scope& scope, std::string_view name);
    /// A key of `extern_data`, as the layer that is being built sees it. Nothing where there is no such key.
    std::optional<Input> data(Scope& scope, const std::string& key);
    void registerData(const std::string& key, const Layer& layer);

    /// The net of the `subnetwork` layer with these options.
    Scope& subnet(Scope& scope, const std::string& name, const Options& options);
    Scope& addScope(Scope scope);
    /// Builds the outputs and the layers with a loss, and the same in each subnetwork that has been touched.
    void buildRoots(Scope& scope);
    /// Builds a layer that is no entry of the scope's dict.
    Layer& buildInline(Scope& scope, std::string name, std::string local, const Option& definition);
    /// A finished layer with a given output, such as a sub-layer.
    Layer& addPlain(Scope& scope, std::string name, std::optional<Tensor> output);
    /// The same, for another view of a layer that the network already lists.
    Layer& addAlias(Scope& scope, std::string name, std::optional<Tensor> output);
    void defer(Scope& scope, std::function<void()> work);
    const Tensor* keep(Tensor tensor) { return &network_.views.emplace_back(std::move(tensor)); }

    void report(const Scope& scope, Fault fault);
    /// The dim that a value of the config stands for, after any repair of its brackets.
    std::optional<Dim> dimOf(const python::Value& value) const;
    void repair(Span written, const Dim& dim) { repaired_.emplace(written, dim); }
    /// Remembers that a fault blames this dim, and tells whether that is the first time.
    bool blame(const Dim& dim);
    bool isBlamed(const Dim& dim) const;

    Network& network() { return network_; }
    const SourceSet& sources() const { return sources_; }
    const config::Config& config() const { return config_; }
    const config::Stage& stage() const { return stage_; }
    solver::Solver& solver() { return solver_; }

private:
    void readInputs();
    void buildSearchInTraining();
    Input getExtra(std::string_view prefix, std::string_view name, const Site& site);
    Input getPrevious(Scope& scope, std::string_view name, const Site& site);
    Input getDeclared(Scope& scope, const python::Dict::Entry& entry, std::string_view rest, const Site& site);
    Input getSubLayer(Scope& scope, const Layer& layer, std::string_view rest, const Site& site);
    Input getImplicit(Scope& scope, const std::string& name, const Site& site);
    Input getSubnetData(Scope& scope, const std::string& key, const Site& site, bool previous);
    Input missing(const Scope& scope, std::string_view name, const Site& site, const std::string& why = {});
    Input cycle(const Layer& layer, const Site& site);
    Scope& extraNet(std::string_view prefix);
    Layer& newLayer(Scope& scope, std::string name, std::string local);
    void run(Layer& layer);
    void tryToBuild(Layer& layer);
    static Input inputOf(const Layer& layer);

    const SourceSet& sources_;
    const config::Config& config_;
    const config::Stage& stage_;
    BuildLayer buildLayer_;
    Network& network_;
    solver::Solver& solver_;
    std::deque<Scope> scopes_; ///< The root comes first.
    std::map<std::string, Scope*, std::less<>> extraNets_;
    std::map<std::string, const Layer*> data_;
    std::vector<const Layer*> stack_;
    std::deque<std::function<void()>> later_;
    std::map<Span, Dim> repaired_;
    std::vector<tensor::DimId> blamed_;
    std::size_t suggestions_ = 0;
};

} // namespace lint::network
