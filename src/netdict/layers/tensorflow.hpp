#pragma once

#include "netdict/network/layer.hpp"
#include "python/eval/interpreter.hpp"

/// TensorFlow as the code in a layer's options sees it.
namespace lint::layers {

/// The module whose names such code has without an import.
inline constexpr std::string_view utilities = "returnn.tf.util.basic";

/// `path` is empty or such as `.nn`. The names of TensorFlow 1 count too, since the config does not say which version
/// it runs on.
bool tensorflowHas(const std::string& path, std::string_view name);

/// A tensor that has been computed from a layer's sources.
class Operand : public python::Object {
public:
    /// As TensorFlow knows it while it builds the graph: an empty entry is a size that only the run tells.
    using Shape = std::vector<std::optional<std::int64_t>>;

    Operand(std::string type, std::optional<Shape> sizes, network::Scores kind = network::Scores::Unknown)
        : dtype(std::move(type)), shape(std::move(sizes)), scores(kind) {}

    std::string typeName() const override { return "Tensor"; }
    std::optional<bool> truth() const override { return std::nullopt; }
    std::optional<bool> equals(const python::Value&) const override { return std::nullopt; }
    std::optional<python::Value> attribute(python::Interpreter& python, python::Name, Span) override;
    python::Value item(python::Interpreter& python, const python::Value& index) override;
    std::optional<python::Value> negate(python::Interpreter& python, Span) override;
    std::optional<python::Value> binary(python::Interpreter& python, const python::Operation& operation) override;

    std::string dtype;
    std::optional<Shape> shape;
    network::Scores scores;
};

/// Such as `[?, ?, 40]`.
std::string shapeText(const Operand::Shape& shape);

/// The result of an operation that is not modelled.
python::Value unknownTensor(python::Interpreter& python);
/// The function of TensorFlow or of `utilities` with this name. Unknown where it is not modelled.
python::Value tensorflowFunction(python::Interpreter& python, std::string_view name);
python::Value tensorflowModule(python::Interpreter& python);

} // namespace lint::layers
