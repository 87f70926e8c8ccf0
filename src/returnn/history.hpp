#pragma once

#include "returnn/fact_lines.hpp"
#include "returnn/returnn_facts.hpp"

/// Which releases of RETURNN have what.
namespace lint::returnn::facts {

/// Something that a config relies on.
struct Subject {
    enum class Kind : unsigned char {
        Module,
        Name,      ///< In the module `owner`.
        Class,     ///< Of `family`.
        Parameter, ///< Of the class `owner` of `family`.
        Default,   ///< That such a parameter may be left out.
        Optimizer,
        Behavior,
    };

    Kind kind;
    std::string_view name;
    std::string_view owner;
    Family family = Family::Layer;
};

/// In no order. They may touch and overlap.
std::vector<Period> periodsOf(const Subject& subject);

/// The first release that knows the behavior version. Nothing where none does, and for 0.
std::optional<Release> firstWithBehavior(int version);

/// Changes of meaning, which names and signatures do not show. Each is the time in which RETURNN accepts or does
/// something, by the commits that began and ended it.
namespace gate {
/// `Dim(kind=...)` or `DimensionTag(...)` without a `dimension`. The kind came first then.
inline constexpr Period dimWithoutSize{.until = {20230224154303}};
/// `Dim(name=...)`.
inline constexpr Period dimName{.since = dimWithoutSize.until};
inline constexpr Period theano{.until = {20221024154813}};
inline constexpr Period python2{.until = {20230203172026}};
/// With it, `tf.contrib` gives further cells and optimizers.
inline constexpr Period tensorFlow1{.until = {20241213235959}};
/// `backend = "tensorflow"` means a net dict.
inline constexpr Period oneTensorFlowBackend{.until = {20230404171419}};
/// `keepdims` and `unbroadcast` of `range_in_axis`.
inline constexpr Period rangeKeepsDims{.until = {20210910230032}};
/// A combine or eval layer hands the `dim` of dense sources on to a sparse `out_type`.
inline constexpr Period inheritedDim{.until = {20210825133218}};
/// Dim tags had other names and less say: axes were matched by their size, and layers could set their own shape.
inline constexpr Period looseAxes{.until = {20211222004407}};
/// The config is compiled with `from __future__ import annotations`.
inline constexpr Period lazyAnnotations{.since = dimWithoutSize.until};
/// The refusals in the torch engine's set-up and in PostprocessingDataset. Some of them are older.
inline constexpr Period strictSetUp{.since = {20250101000000}};
/// Forwarding a net dict to an HDF file needs `forward_batch_size`. The refusal is somewhat older.
inline constexpr Period forwardBatchSize{.since = {20240101000000}};
/// The axis `dim:40`.
inline constexpr Period sizedAxis{.since = {20211127044319}};
/// The axis `stag-single:0:name`.
inline constexpr Period singleTagAxis{.since = {20210427101940}};

/// The torch engine calls `get_model(epoch, step)` and `train_step(model, extern_data)`.
inline constexpr Period stepInterface{.since = {20230406235421}};
/// It refuses a behavior version below 16.
inline constexpr Period torchNeedsBehavior{.since = {20230919112213}};
/// `dynamic_learning_rate` must take `**kwargs`, and no parameter of another backend.
inline constexpr Period strictLearningRate{.since = {20231103152528}};
/// That function gets `epoch_continuous`.
inline constexpr Period continuousEpoch{.since = {20241018213651}};
/// `get_model` gets `device`.
inline constexpr Period modelDevice{.since = {20250211110723}};
/// `epoch_start` and `epoch_end` are called.
inline constexpr Period epochHooks{.since = {20250423105638}};
} // namespace gate

} // namespace lint::returnn::facts
