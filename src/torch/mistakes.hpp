#pragma once

#include "torch/op.hpp"

/// Mistakes that PyTorch lets pass. Each of these warns through `Library::onWarning`.
namespace lint::torch {

/// For a loss that takes log-probabilities.
void expectLogProbabilities(const Op& op, const TensorInfo& input, const Size& classes);
/// For a loss that applies the softmax itself.
void expectLogits(const Op& op, const TensorInfo& input, const Size& classes);
void checkSoftmaxAxis(const Op& op, const TensorInfo& input, std::size_t axis);
/// Holds labels against the number of entries that they choose from.
void checkClasses(const Op& op, const TensorInfo& labels, const Size& count, std::string_view what);
void checkBlank(const Op& op, const TensorInfo& labels, const Size& blank, const Size& outputs);
/// `result` is the shape that the two are broadcast to.
void checkBroadcast(const Op& op, const TensorInfo& left, const TensorInfo& right, const Shape& result);
void checkReshape(const Op& op, const TensorInfo& input, const Shape& result);
/// `frames` and `batch` are the sizes that a module takes for these.
void checkBatchFirst(const Op& op, const TensorInfo& input, const Size& frames, const Size& batch, const Value& flag);
/// The longest of the lengths should be the size of the padded axis.
void checkAllFramesCount(const Op& op, const TensorInfo& lengths, const Size& frames);
/// For a dropout that is not told the mode.
void checkDropoutMode(const Op& op, std::string_view help);

} // namespace lint::torch
