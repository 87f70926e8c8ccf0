#pragma once

#include "netdict/network/axis_options.hpp"
#include "netdict/network/broadcasting.hpp"
#include "netdict/network/size_request.hpp"
#include "tensor/axes.hpp"
#include "tensor/refusal.hpp"
#include "text/words.hpp"

/// What most shape functions need: their input, RETURNN's default output, and the usual checks of operands.
namespace lint::layers {

using network::Context;
using network::Demand;
using network::Fault;
using network::Input;
using network::IntAxes;
using network::Layer;
using network::Option;
using network::Place;
using network::Scores;
using solver::Length;
using tensor::Axes;
using tensor::Dim;
using tensor::DimKind;
using tensor::DimOp;
using tensor::Dims;
using tensor::Size;
using tensor::Tensor;
using tensor::TensorSpec;

/// The sources, concatenated along their feature axes. `featureOption` may name the axis to use as the feature.
Tensor joinedInput(Context& c, std::string_view featureOption = {});

/// Puts the layer's `out_type` over the arguments.
TensorSpec withOutType(Context& c, TensorSpec spec = {});

/// The sources' common shape with a new feature dim, as far as `spec` does not say otherwise.
Tensor defaultOutput(Context& c, TensorSpec spec);

/// The layer hands on its one source unchanged, and with it all that is known of its values.
void handOn(Context& c, const Input& source, bool sameTensor = true);

/// `out_dim`, or else a new dim of size `n_out`.
Dim outputFeature(Context& c, std::string_view suffix);

Size sizeOf(const std::optional<Dim>& dim);
std::string sizeText(const Size& size);
/// Whether a static size is as expected. Where that is not known, it is assumed and recorded.
bool hasSize(Context& c, const std::optional<Dim>& dim, const Size& size, std::string_view what);
/// Refuses a static size that the divisor leaves a rest of.
void needDivisible(Context& c, const Length& size, const Option& divisor, const std::string& what);

void needDense(Context& c, const Tensor& tensor);
void needSparse(Context& c, const Tensor& tensor);
void needRank(Context& c, const Tensor& tensor, int rank);
void needDtype(Context& c, const Tensor& tensor, std::string_view dtype);
void needInts(Context& c, const Tensor& tensor);
/// Refuses a dynamic dim that nothing has given lengths.
void needSized(Context& c, const Dim& dim, const Option& where);
/// The layer that the option names, if any, must give a scalar.
void needScalar(Context& c, std::string_view option);
/// The layer that the option names, if any, must broadcast to the result.
void needFitting(Context& c, std::string_view option, const Tensor& result);

std::string dtypeOption(Context& c, std::string_view otherwise);
/// A dim tag, or a word that names an axis of the tensor.
Dim dimOrAxis(Context& c, const Tensor& tensor, const Option& option);
/// A dim tag, or an int as dim math takes it.
Dim dimOrInt(Context& c, const Option& option);
/// One value for each of `count` axes, from a list or a single value.
std::vector<Option> perAxis(Context& c, const Option& option, std::size_t count);
/// The tensor with its axes in another order. The marks go with their dims.
Tensor withAxesFirst(const Tensor& tensor, Axes first);
/// The same by an option such as `perm`: a list of all axes, or a dict that says which goes where.
Tensor permuted(Context& c, const Tensor& input, const Option& perm);
Axes axesExcept(const Tensor& tensor, const Axes& left);
Dims dimsAt(const Tensor& tensor, const Axes& axes);
Length productOf(const Dims& dims);
/// The tag that dim math gave, with the length that the axis really has.
Dim measured(const Dim& tag, const Length& length);
/// A batch dim that holds further axes. All batch dims are equal, so only its length tells it apart.
Dim mergedBatch(Context& c, const Dims& parts, const Length& length);

[[noreturn]] void abstain(Context& c, std::string what, const Option& where = {});

} // namespace lint::layers
