#pragma once

#include "netdict/network/layer.hpp"

namespace lint::network {

/// Records what one layer needs of lengths and sizes when it runs. Nothing is kept for a layer that need not run.
class Demands {
public:
    Demands(const Layer& layer, std::vector<Demand>& list) : layer_(layer), list_(list) {}

    void add(Demand::Kind kind, const Length& left, const Length& right, std::string_view what, Dims dims = {}) const;
    void sameLength(const Dim& a, const Dim& b, std::string_view what) const;
    /// Whether two static sizes are equal. Where one is not known, that becomes a demand.
    bool sameSize(const Length& a, const Length& b, std::string_view what) const;

private:
    const Layer& layer_;
    std::vector<Demand>& list_;
};

} // namespace lint::network
