#include "netdict/network/demands.hpp"

#include "netdict/network/scope.hpp"

namespace lint::network {

void Demands::add(Demand::Kind kind, const Length& left, const Length& right, std::string_view what, Dims dims) const {
    if (layer_.scope->trial != nullptr || layer_.scope->conditional || layer_.scope->unused || !left.isKnown() ||
        !right.isKnown() || left.sameAs(right))
        return;
    if ((kind != Demand::Kind::AtLeast && kind != Demand::Kind::Exact) || !(left - right).asConstant())
        list_.push_back({kind, left, right, std::string(what), std::move(dims), &layer_});
}

void Demands::sameLength(const Dim& a, const Dim& b, std::string_view what) const {
    if (!a.isBatch() && !b.isBatch() && (a.isDynamic() || b.isDynamic() || (a.size() && b.size())))
        add(Demand::Kind::Equal, a.length(), b.length(), what, {a, b});
}

bool Demands::sameSize(const Length& a, const Length& b, std::string_view what) const {
    if (const auto difference = (a - b).asConstant())
        return difference == 0;
    add(Demand::Kind::SameSize, a, b, what);
    return true;
}

} // namespace lint::network
