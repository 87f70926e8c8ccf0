#include "netdict/network/size_request.hpp"

namespace lint::network {

std::optional<tensor::Size> requestedSize(Context& c) {
    std::optional<tensor::Size>& size = c.layer().request.size;
    if (const Option option = c["n_out"]; option.present && !size)
        size.emplace(option.given() ? tensor::Size(c.size(option)) : std::nullopt);
    return size;
}

std::optional<Dim> requestedDim(Context& c) {
    const std::optional<Dim>& ofTarget = c.layer().request.targetDim;
    return ofTarget ? ofTarget : c.dimIfGiven("out_dim");
}

void requestLike(Context& c, const Dim& dim, bool asTag) {
    SizeRequest& request = c.layer().request;
    if (asTag)
        request.targetDim = dim;
    else
        request.size.emplace(dim.isStatic() ? tensor::Size(dim.tagLength()) : std::nullopt);
}

} // namespace lint::network
