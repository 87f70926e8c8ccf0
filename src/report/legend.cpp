#include "report/legend.hpp"

#include "report/shapes.hpp"
#include "text/unicode.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace lint::report {
namespace {

bool hasNumbered(std::string_view text, std::string_view prefix) {
    for (std::size_t at = text.find(prefix); at != std::string_view::npos; at = text.find(prefix, at + 1)) {
        const std::size_t end = at + prefix.size();
        if (end < text.size() && std::isdigit(static_cast<unsigned char>(text[end])) != 0)
            return true;
    }
    return false;
}

} // namespace

Legend::Legend(const analysis::Model& model, const analysis::Model& other) {
    constexpr std::size_t longestShown = 24;
    std::set<std::string_view> texts;
    const auto add = [&](const analysis::Shape& shape) {
        for (std::size_t axis = 0; shape.dims && axis < shape.dims->size(); ++axis) {
            const auto& dim = (*shape.dims)[axis];
            if (!dim || dim->size || !texts.insert(dim->length ? *dim->length : dim->name).second)
                continue;
            if (dim->length && dim->length->size() > longestShown) {
                indices_.emplace(*dim->length, formulas_.size());
                formulas_.push_back(*dim->length);
            }
        }
    };
    for (const analysis::LayerInfo& layer : model.layers)
        add(layer.shape);
    for (const analysis::Variable& variable : model.variables)
        add(variable.shape);
    for (const analysis::LayerInfo& layer : other.layers)
        add(layer.shape);
    // The user's own dims may have such names.
    while (std::ranges::any_of(texts, [&](std::string_view text) { return hasNumbered(text, prefix_); }))
        prefix_ += '_';
}

std::string Legend::shapeText(analysis::Shape shape) {
    for (std::size_t axis = 0; shape.dims && axis < shape.dims->size(); ++axis) {
        auto& dim = (*shape.dims)[axis];
        const auto found = dim && !dim->size && dim->length ? indices_.find(*dim->length) : indices_.end();
        if (found != indices_.end()) {
            used_.insert(found->second);
            dim->length = nameOf(found->second);
        }
    }
    return report::shapeText(shape);
}

std::vector<std::string> Legend::takeLines() {
    std::vector<std::string> lines;
    for (const std::size_t index : std::exchange(used_, {}))
        lines.push_back(nameOf(index) + " = " + formulas_[index]);
    return lines;
}

std::string Legend::takeText() {
    std::string text;
    for (const std::string& line : takeLines())
        text += (text.empty() ? "\n" : "") + printable(line) + "\n";
    return text;
}

} // namespace lint::report
