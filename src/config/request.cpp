#include "config/request.hpp"

#include "syntax/tree_store.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <stdexcept>

namespace lint::config {

std::shared_ptr<syntax::TreeStore> makeTreeStore(bool takesShortcuts) {
    using Parsing = syntax::Tree::Parsing;
    return std::make_shared<syntax::TreeStore>(nullptr, takesShortcuts ? Parsing::Quick : Parsing::Plain);
}

void Request::setTasks(std::string_view list) {
    std::vector<std::string> tasks;
    for (const std::string_view word : split(list == "all" ? "train,search,forward" : list, ',')) {
        const std::string name(trimmed(word));
        if (name != "train" && name != "search" && name != "forward")
            throw std::invalid_argument("there is no task " + inQuotes(name) + "; write train, search, forward or all");
        if (std::ranges::count(tasks, name) == 0)
            tasks.push_back(name);
    }
    if (tasks.empty())
        throw std::invalid_argument("name a task: train, search, forward or all");
    task = tasks.front();
    furtherTasks.assign(tasks.begin() + 1, tasks.end());
}

} // namespace lint::config
