#pragma once

#include "netdict/network/network.hpp"

#include <functional>
#include <unordered_map>

namespace lint::network {

/// Where RETURNN computes a layer: outside all loops, step by step, or for all steps of a loop at once.
enum class Place : std::uint8_t { NoLoop, InLoop, MovedOut };

/// One pass over the unit of a `rec` layer, with the subnetworks in it.
class Loop {
public:
    explicit Loop(const Dim& loopTime) : time(loopTime) {}
    virtual ~Loop() = default;

    virtual Place placeOf(const Layer& layer) const = 0;
    /// The output of a layer of this loop, as the layer that is being built sees it.
    virtual Input view(const Layer& layer) = 0;
    /// `prev:name`, for a name that the scope has.
    virtual Input previous(Scope& scope, const std::string& name) = 0;
    /// A key of `extern_data`, or `source`, for the layer that is being built. Nothing where the loop has no such key.
    virtual std::optional<Input> data(const std::string& key) = 0;
    /// The layer has been built.
    virtual void finished(Layer& layer) = 0;

    Dim time;
    /// The layer of this loop that is being built, or on whose behalf a nested net is.
    const Layer* reader = nullptr;
    /// Work for after the outputs: it would otherwise close a cycle.
    std::deque<std::function<void()>> later;
};

/// A net: the layers that one set of names refers to.
class Scope {
public:
    enum class Kind : std::uint8_t {
        Root,
        Subnetwork,
        Unit,  ///< Of a `rec` layer.
        Extra, ///< The entries of the root that share a prefix such as `extra.search:`.
        Inline ///< Holds the one layer that a `cond` or `masked_computation` has in an option.
    };

    Kind kind = Kind::Root;
    Scope* parent = nullptr;
    std::string prefix; ///< Of its layers' absolute names.
    const python::Dict* net = nullptr;
    bool takesAll = false; ///< Of an extra net: it builds the root's entries anew, where it has none of its own.
    bool open = false;     ///< The dict may have more entries than are known.
    Task task;

    /// The loop that places each of its layers, or null where they all share `place`.
    Loop* loop = nullptr;
    Place place = Place::NoLoop;
    std::optional<Dim> loopTime;
    /// Where the faults of a trial run go. Such a run builds templates only.
    std::vector<Fault>* trial = nullptr;
    bool conditional = false; ///< Its layers need not run.
    bool unused = false;      ///< RETURNN makes the templates of its layers, and never the layers themselves.

    Options owner; ///< Of a subnetwork: the options of its layer.
    std::string ownerName;
    /// Of an inline net: may put something else in the place of a name of the enclosing net.
    std::function<Input(const std::string& name, const std::function<Input()>& lookUp)> translate;

    std::unordered_map<std::string, Layer*> layers;
    std::map<std::string, Scope*> subnets;

    /// A net inside this one, which inherits its task and its place in a loop.
    Scope nested(Kind newKind, std::string newPrefix, const python::Dict* newNet) {
        return {.kind = newKind,
                .parent = this,
                .prefix = std::move(newPrefix),
                .net = newNet,
                .open = newNet != nullptr && newNet->open() != nullptr,
                .task = task,
                .loop = loop,
                .place = place,
                .loopTime = loopTime,
                .trial = trial,
                .conditional = conditional,
                .unused = unused};
    }
};

} // namespace lint::network
