#include "config/export.hpp"

#include "config/options.hpp"
#include "config/value_writer.hpp"
#include "python/object/operations.hpp"
#include "text/tokens.hpp"
#include "text/unicode.hpp"

#include <fmt/core.h>

namespace lint::config {
namespace {

using python::Value;

/// The options that RETURNN reads while it builds a network.
constexpr std::string_view buildOptions[]{"behavior_version",
                                          "task",
                                          "default_input",
                                          "target",
                                          "num_inputs",
                                          "num_outputs",
                                          "sparse_input",
                                          "window",
                                          "extern_data",
                                          "optimize_move_layers_out",
                                          "flat_net_construction",
                                          "search_output_layer",
                                          "search_train_network_layers",
                                          "inf_value"};

std::string writeOptions(const Config& config, const Stage& stage, ValueWriter& writer) {
    std::string text = "use_tensorflow = True\n";
    for (const std::string_view name : buildOptions) {
        const auto value = config.option(name, &stage);
        // Where unread code may have set anything, only the inputs must be known.
        if (value && (config.options().entry(name) != nullptr || !value->isUnknown() ||
                      (name == "extern_data" && config.options().entry("num_outputs") == nullptr)))
            text += writer.assignment(name, *value);
    }
    if (stage.network.isDict()) {
        // `#config` has been applied above, and names options that the new file lacks.
        const Value network = python::shallowCopy(config.interpreter(), stage.network);
        network.dict()->erase(config.interpreter(), config.interpreter().intern("#config"));
        return text + "\n" + writer.assignment("network", network);
    }
    return text + writer.assignment("network", stage.network);
}

/// `printable`, but for tabs and line ends.
std::string escapedCode(std::string_view code) {
    std::string text;
    while (!code.empty()) {
        const std::size_t end = std::min(code.find_first_of("\t\r\n"), code.size());
        text += printable(code.substr(0, end)) + std::string(code.substr(end, 1));
        code.remove_prefix(std::min(end + 1, code.size()));
    }
    return text;
}

/// Writes control and bidirectional characters as escapes, which mean the same in a string and nothing in a comment.
std::string withEscapes(std::string_view code, std::vector<std::string>& obstacles) {
    std::string text;
    std::size_t done = 0;
    std::string_view prefix;
    for (const Token& token : tokensOf(code)) {
        std::string blank(code.substr(done, token.span.begin - done));
        std::erase(blank, '\f');
        const std::string_view written = code.substr(token.span.begin, token.span.end - token.span.begin);
        const std::string escaped = escapedCode(written);
        const bool isRaw = blank.empty() && prefix.size() <= 2 && prefix.find_first_of("rR") != std::string_view::npos;
        if (escaped != written && (isRaw || token.kind != Token::Kind::String))
            obstacles.push_back("a function holds a control character that no escape can stand for, in " + escaped);
        text += escapedCode(blank) + escaped;
        done = token.span.end;
        prefix = token.kind == Token::Kind::Word ? token.text : "";
    }
    return text + escapedCode(code.substr(done));
}

} // namespace

Export exportConfig(const SourceSet& sources, const Config& config, const Stage& stage) {
    ValueWriter writer(sources, config);
    std::string options;
    const python::Outcome outcome =
        config.interpreter().attempt({0, 0, 0}, [&] { return options = writeOptions(config, stage, writer), Value(); });
    Export result{std::nullopt, writer.obstacles()};
    if (outcome.value.isUnknown())
        result.obstacles.push_back("the network depends on " + outcome.value.whyUnknown().what);
    for (const std::string& name : config.customLayerClasses())
        result.obstacles.push_back(fmt::format("the config defines the layer class '{}'", name));
    const std::string text = withEscapes(writer.definitions() + options, result.obstacles);
    if (result.obstacles.empty())
        result.text = std::string(exportHeader) + text;
    return result;
}

} // namespace lint::config
