#include "model/parts.hpp"

#include "python/object/classes.hpp"
#include "text/words.hpp"

#include <unordered_set>

namespace lint::model {

using python::Value;

Span placeOf(const Value& value) {
    const bool isInstance = value.object() != nullptr && value.instance() != nullptr;
    return (isInstance ? value.instance()->madeAt : Span()).orElse(value.origin());
}

std::vector<Parts::Part> partsIn(const Value& pairs) {
    std::vector<Parts::Part> parts;
    for (const Value& pair : pairs.isListOrTuple() ? pairs.items() : std::vector<Value>()) {
        if (pair.isListOrTuple() && pair.items().at(0).isStr())
            parts.push_back({pair.items()[0].asStr(), pair.items().at(1), placeOf(pair.items()[1])});
    }
    return parts;
}

void Parts::addModules(const Value& pairs) {
    std::unordered_set<std::string> names;
    for (Part& part : partsIn(pairs)) {
        if (part.value.object() == nullptr || indices_.contains(part.value.object()) || !names.insert(part.name).second)
            continue;
        indices_.emplace(part.value.object(), modules_.size());
        modules_.push_back(std::move(part));
    }
    std::unordered_set<std::string_view> parents;
    for (const Part& part : modules_) {
        if (const std::size_t dot = part.name.rfind('.'); dot != std::string::npos)
            parents.insert(std::string_view(part.name).substr(0, dot));
    }
    for (Part& part : modules_)
        part.hasParts = parents.contains(part.name);
}

void Parts::addParameters(const Value& pairs) {
    parameters_ = partsIn(pairs);
}

std::optional<std::size_t> Parts::indexOf(const python::Object* module) const {
    const auto found = indices_.find(module);
    return found != indices_.end() ? std::optional(found->second) : std::nullopt;
}

const std::string* Parts::nameOf(const python::Object* module) const {
    const auto index = indexOf(module);
    return index ? &modules_[*index].name : nullptr;
}

std::string Parts::shownName(const python::Object& module) const {
    const std::string* name = nameOf(&module);
    return name != nullptr && !name->empty() ? inQuotes(*name) : module.typeName();
}

} // namespace lint::model
