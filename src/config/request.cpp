#include "config/request.hpp"

#include "syntax/tree_store.hpp"

namespace lint::config {

std::shared_ptr<syntax::TreeStore> makeTreeStore() {
    return std::make_shared<syntax::TreeStore>();
}

} // namespace lint::config
