#include "catch.hpp"
#include "netdict/layers/layer_class.hpp"
#include "returnn/returnn_facts.hpp"
#include "text/words.hpp"

using namespace lint;
namespace facts = config::facts;

TEST_CASE("every layer class of RETURNN has a shape function") {
    REQUIRE(facts::classes(facts::Family::Layer).size() > 140);
    for (const facts::Class& each : facts::classes(facts::Family::Layer)) {
        INFO(each.name);
        const layers::LayerClass* model = layers::findLayerClass(each.name);
        CHECK((model != nullptr && model->shape != nullptr));
    }
}

TEST_CASE("the options that a class lists exist in RETURNN") {
    for (const facts::Class& each : facts::classes(facts::Family::Layer)) {
        const layers::LayerClass* model = layers::findLayerClass(each.name);
        REQUIRE(model != nullptr);
        std::vector<std::string_view> options = split(model->references, ' ');
        for (const layers::Words& words : layers::wordsOf(*model))
            options.push_back(words.option);
        for (const std::string_view option : options) {
            INFO(each.name << ": " << option);
            CHECK(each.parameter(option.substr(0, option.find_first_of("?*"))) != nullptr);
        }
    }
}
