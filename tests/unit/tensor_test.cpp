#include "catch.hpp"
#include "tensor/axes.hpp"
#include "tensor/broadcast.hpp"
#include "tensor/dim_math.hpp"
#include "tensor/out_shape.hpp"
#include "tensor/refusal.hpp"
#include "tensor/spec.hpp"

namespace lint::tensor {
namespace {

/// A store with the dims of a usual input.
struct Fixture {
    DimStore store;
    Dim batch = store.batch();
    Dim time = dynamic("time");
    Dim features = feature("in", 40);
    Tensor input{.dims = {batch, time, features}};

    Fixture() {
        store.setStrictEquality(true);
        store.define(time, {batch}, Length::symbol("T"));
    }

    Dim dynamic(std::string name) { return store.add({.name = std::move(name), .kind = DimKind::Spatial}); }
    Dim feature(std::string name, std::int64_t size) {
        return store.add({.name = std::move(name), .kind = DimKind::Feature, .size = size});
    }
    bool surelyDiffer(const Dim& a, const Dim& b) {
        store.clearDoubt();
        return !(a == b) && !store.doubted();
    }
    bool mayBeEqual(const Dim& a, const Dim& b) {
        store.clearDoubt();
        return !(a == b) && store.doubted();
    }
};

Dim sum(const Dim& a, const Dim& b) {
    return apply(DimOp::Add, a, b);
}

} // namespace

TEST_CASE_METHOD(Fixture, "dims are equal by union or by automatic name, never by size", "[tensor]") {
    const Dim other = feature("in", 40);
    CHECK(surelyDiffer(features, other));
    store.declareSame(features, other);
    CHECK(features == other);
    CHECK(store.makeAuto(DimKind::Feature, "out", 8) == store.makeAuto(DimKind::Feature, "out", 8));
    CHECK_THROWS_AS(store.declareSame(features, feature("wide", 41)), Refused);
    CHECK_THROWS_AS(store.declareSame(time, store.singleStep()), Refused);
}

TEST_CASE_METHOD(Fixture, "a union gives a dim its lengths", "[tensor]") {
    const Dim late = dynamic("late");
    const Dim longer = apply(DimOp::Add, late, 2);
    CHECK_FALSE(longer.isSized());
    store.declareSame(late, time);
    CHECK(longer.length().evaluate({{"T", 5}}) == 7);
}

TEST_CASE_METHOD(Fixture, "dim math rewrites but knows no algebra", "[tensor]") {
    const Dim extra = feature("extra", 8);
    CHECK(sum(features, extra).size() == 48);
    CHECK(sum(features, extra) == sum(features, extra));
    CHECK(surelyDiffer(sum(features, extra), sum(extra, features)));
    CHECK(apply(DimOp::Sub, sum(features, extra), extra) == features);
    CHECK(sum(time, time) == apply(DimOp::MulLeft, time, 2));
    CHECK(apply(DimOp::Mul, time, 1) == time);
    CHECK(apply(DimOp::CeilDiv, time, 2).length().evaluate({{"T", 5}}) == 3);
    CHECK_THROWS_AS(apply(DimOp::FloorDiv, features, 0), Refused);
}

TEST_CASE_METHOD(Fixture, "a long memo is searched in part, and still finds equal operands", "[tensor]") {
    for (int count = 0; count < 1000; ++count)
        sum(features, feature("extra", 8));
    const Dim last = feature("last", 8);
    const Dim result = sum(features, last);
    CHECK(store.recall(features, last).size() < 50);
    CHECK(sum(features, last) == result);

    const Dim twin = feature("twin", 8);
    store.declareSame(last, twin);
    CHECK(sum(features, twin) == result);
    CHECK(sum(features, store.makeAuto(DimKind::Feature, "out", 3)) ==
          sum(features, store.makeAuto(DimKind::Feature, "out", 3)));
    CHECK(apply(DimOp::Add, features, 7) == sum(features, store.constant(7, DimKind::Spatial)));

    const Dim renamed = feature("renamed", 40);
    store.declareSame(features, renamed);
    CHECK(sum(renamed, last) == result);
}

TEST_CASE_METHOD(Fixture, "the hook runs before a change, and stays with its store", "[tensor]") {
    const Dim other = dynamic("other");
    int calls = 0;
    store.beforeChange = [&] { ++calls; };
    sum(time, dynamic("new"));
    CHECK(calls == 0);
    DimStore copy = store;
    copy.taint({copy, other.id()});
    CHECK(calls == 0);
    store = copy;
    store.taint(time);
    CHECK(calls == 1);

    store.beforeChange = [&] {
        CHECK_FALSE(other.isSized());
        ++calls;
    };
    store.declareSame(other, time);
    CHECK(calls == 2);
}

TEST_CASE_METHOD(Fixture, "a snapshot undoes and redoes a union", "[tensor]") {
    const Dim other = dynamic("other");
    DimStore::Snapshot snapshot = store.snapshot();
    store.declareSame(other, time);
    const Dim newer = feature("newer", 3);
    store.swap(snapshot);
    CHECK(surelyDiffer(other, time));
    CHECK_FALSE(other.isSized());
    CHECK(newer.size() == 3);
    store.swap(snapshot);
    CHECK(other == time);
}

TEST_CASE_METHOD(Fixture, "a merge doubts what only one state knows", "[tensor]") {
    const Dim always = dynamic("always");
    const Dim sometimes = dynamic("sometimes");
    const Dim apart = dynamic("apart");
    const Dim apartToo = dynamic("apart too");
    store.declareSame(always, time);
    DimStore::Snapshot snapshot = store.snapshot();
    store.declareSame(sometimes, time);
    SECTION("from the state with the union") {}
    SECTION("from the state without it") {
        store.swap(snapshot);
    }
    store.merge(snapshot);
    CHECK(always == time);
    CHECK(mayBeEqual(sometimes, time));
    CHECK_FALSE(sometimes.isSized());
    CHECK(time.isSized());
    CHECK(surelyDiffer(apart, apartToo));
}

TEST_CASE_METHOD(Fixture, "a merge of two different unions keeps neither", "[tensor]") {
    const Dim open = dynamic("open");
    const Dim labels = dynamic("labels");
    store.define(labels, {batch}, Length::symbol("L"));
    DimStore::Snapshot snapshot = store.snapshot();
    store.declareSame(open, time);
    store.swap(snapshot);
    store.declareSame(open, labels);
    store.merge(snapshot);
    CHECK(mayBeEqual(open, time));
    CHECK(mayBeEqual(open, labels));
}

TEST_CASE_METHOD(Fixture, "words and numbers name axes", "[tensor]") {
    CHECK(axesNamed(input, "T") == Axes{1});
    CHECK(axesNamed(input, "fb") == Axes{2, 0});
    CHECK(axesNamed(input, "except_batch") == Axes{1, 2});
    CHECK(axesNamed(input, "dim:40") == Axes{2});
    CHECK(axesNamed(input, "stag:TIM") == Axes{1});
    CHECK(axisAt(input, -1) == 2);
    CHECK(dependsOnOrder("static:0"));
    CHECK_FALSE(dependsOnOrder("dim:40"));
    CHECK_THROWS_AS(axesNamed(input, "dim:41"), Refused);
    CHECK_THROWS_AS(axesNamed(input, "sideways"), Refused);
    CHECK_THROWS_AS(axisAt(input, 3), Refused);
    const Tensor open = input.replaced(2, store.makeAuto(DimKind::Feature, "vocabulary", Length()));
    CHECK_THROWS_AS(axesNamed(open, "dim:40"), NotKnown);
}

TEST_CASE_METHOD(Fixture, "only match_priority tells two equal axes apart", "[tensor]") {
    CHECK(axisOf(input, dynamic("absent")) == Tensor::none);
    CHECK_THROWS_AS(axisOf({.dims = {features, features}}, features), Refused);
    CHECK(axisOf({.dims = {features, store.alias(features, DimKind::Feature, 1)}}, features) == 1);
}

TEST_CASE_METHOD(Fixture, "the time and feature axes follow their dims", "[tensor]") {
    CHECK(input.text() == "[B, time, in(40)]");
    CHECK(input.timeMajor().text() == "[time, B, in(40)]");
    CHECK(input.timeMajor().timeAxis() == 0);
    CHECK(input.moved(2, 1).featureAxis() == 1);
    CHECK(input.without(1).timeAxis() == Tensor::none);
    CHECK_THROWS_AS(input.without(1).needTime(), Refused);
}

TEST_CASE_METHOD(Fixture, "broadcasting adds the dims that a source lacks", "[tensor]") {
    const Tensor bias{.dims = {features}};
    CHECK(commonShape({&bias, &input}, false, 16).dims == input.dims);
    CHECK(fitOperand(bias, input) == Axes{2});
    CHECK(fitOperand(input.timeMajor(), input) == Axes{1, 0, 2});
    const Tensor wider{.dims = {batch, feature("wide", 41)}};
    CHECK(commonShape({&input, &wider}, false, 16).rank() == 4);
    CHECK_THROWS_AS(fitOperand(input, bias), Refused);
}

TEST_CASE_METHOD(Fixture, "an out_shape is a set that counts implicit dims", "[tensor]") {
    const Tensor labels{.dims = {batch, time}, .dtype = "int32", .sparse = features};
    CHECK(compareShape(input, {{features}, {batch}, {time}}).empty());
    CHECK(compareShape(labels, {{batch}, {time}, {features, Marker::ImplicitSparse}}).empty());
    CHECK(compareShape(labels, {{batch}, {time}}).undeclared == Dims{features});
    CHECK(compareShape(input.without(2), {{batch}, {time}, {features}}).absent == Dims{features});
    CHECK(compareShape(input.without(2), {{batch}, {time}, {features, Marker::Optional}}).empty());
    CHECK(compareShape(input, {{batch}, {time}, {features, Marker::ImplicitSparse}}).mismarked == Dims{features});
}

TEST_CASE_METHOD(Fixture, "a tensor from arguments gets RETURNN's defaults", "[tensor]") {
    const Tensor dense = makeTensor(store, {.name = "data", .dim = Size(40)});
    CHECK(dense.rank() == 3);
    CHECK(dense.dtype == "float32");
    CHECK(dense.staticFeature().size() == 40);
    const Tensor sparse = makeTensor(store, {.name = "classes", .dim = Size(5), .sparse = true});
    CHECK(sparse.rank() == 2);
    CHECK(sparse.dtype == "int32");
    CHECK(sparse.dense().staticFeature().size() == 5);
}

} // namespace lint::tensor
