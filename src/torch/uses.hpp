#pragma once

#include "torch/tensor.hpp"
#include "torch/version.hpp"

/// What operations take their arguments for. PyTorch does not check these things, so they are noted on the tape, and
/// the rules about silent mistakes judge them.
namespace lint::torch {

class Op;

/// Where and when an operation ran.
struct Site {
    std::string_view name;    ///< The operation's own, such as `mse_loss`.
    std::string_view subject; ///< How messages name it, where that is not by `name`.
    Span place;               ///< In the user's code.
    const python::CallSite* calls = nullptr;
    const python::Object* module = nullptr; ///< The innermost one that is being called.
};

/// Labels choose among entries.
struct LabelUse {
    Site site;
    Size classes; ///< The labels go from 0 up to this.
    Size entries;
    std::string_view what; ///< Such as "outputs".
};

/// A loss takes one of its outputs for the blank.
struct BlankUse {
    Site site;
    Size classes;
    Size blank;
    Size outputs;
};

/// A loss takes scores over the classes.
struct ScoreUse {
    Site site;
    Node scores = Node::None;
    Size classes;
    bool takesLogits = false; ///< Otherwise log-probabilities.
};

/// The longest of the lengths that describe a time axis is shorter than that.
struct ShortLengths {
    Site site;
    Node lengths = Node::None;
    Size longest;
    Size frames;
};

/// The sizes that a module with a `batch_first` takes for the time and the batch.
struct SequenceAxes {
    Site site;
    Node input = Node::None;
    Size frames;
    Size batch;
    Value batchFirst;
};

/// A dropout that is not told the mode has run in eval mode.
struct ModelessDropout {
    Site site;
    bool isInAttention = false;
};

/// A dropout has dropped something, in whatever mode.
struct Dropping {
    Site site;
    Node at = Node::None; ///< Where the tape ended then.
};

/// Random numbers are drawn.
struct Noise {
    Site site;
    Node numbers = Node::None;
};

/// The user's code has called `train()` on a module.
struct TrainCall {
    Site site;
    Node at = Node::None;
};

/// A batch normalization has changed its running statistics.
struct StatisticsUpdate {
    Site site;
    Node at = Node::None;
    bool hasGradients = false; ///< They were enabled.
};

/// A mask that hides something is set on the real frames of sequences, so that only their padding is left.
struct InvertedMask {
    Site site;
    Node mask = Node::None;
    std::string_view meaning; ///< What a set element means to the operation.
};

/// An operation takes in all positions of a time axis, and so the padding of the shorter sequences too.
struct PaddingRead {
    enum class Kind : std::uint8_t {
        Window,    ///< It reaches beyond the end. Zeros there do no harm.
        Average,   ///< Over the axis.
        Attention, ///< Without any mask.
        Loss,      ///< Over all frames, with `input` as the labels.
    };
    Site site;
    Node input = Node::None;
    Kind kind = Kind::Window;
};

/// What PyTorch raises where the job has a GPU.
struct DeviceClash {
    Site site;
    python::Raised raised;
};

/// What some releases of PyTorch raise, where the job's is not known.
struct VersionClash {
    Site site;
    python::Raised raised;
    Change change;
};

/// A change in place.
struct Write {
    Site site;
    Node versions = Node::None; ///< See `Record::versions`.
    Node at = Node::None;       ///< It comes after the records before this.
};

/// Any change in place, also where autograd does not mind it.
struct Overwrite {
    std::shared_ptr<Memory> memory;
};

void noteLabels(const Op& op, const TensorInfo& labels, const Size& entries, std::string_view what);
void noteBlank(const Op& op, const TensorInfo& labels, const Size& blank, const Size& outputs);
void noteScores(const Op& op, const TensorInfo& scores, const Size& classes, bool takesLogits);
void noteLengths(const Op& op, const TensorInfo& lengths, const Size& frames);
/// `hidesWhereSet` says whether the operation hides the positions at which the mask is set, or else all others.
void noteHidingMask(const Op& op, const TensorInfo& mask, bool hidesWhereSet, std::string_view meaning);
/// Only where `axis` is a time axis, and the tensor has a batch axis too.
void notePaddingRead(const Op& op, const TensorInfo& input, const Size& axis, PaddingRead::Kind kind);
/// Gives `numbers` back.
Value noteNoise(const Op& op, const Value& numbers);
void noteModelessDropout(const Op& op, bool isInAttention);

} // namespace lint::torch
