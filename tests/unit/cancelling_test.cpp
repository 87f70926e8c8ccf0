#include "analysis/analyze.hpp"
#include "catch.hpp"
#include "memory_files.hpp"
#include "text/failure.hpp"

// What goes wrong here shows under the sanitizers.
TEST_CASE("an analysis can be cancelled between two equal blocks") {
    const std::string config = R"(#!rnn.py
from torch import nn
backend, optimizer, batch_size = "torch", {"class": "adamw"}, 1000
train = {"class": "OggZipDataset", "path": "a.zip", "audio": {"num_feature_filters": 4}, "targets": None}
def get_model(**_):
    return nn.ModuleList(nn.Sequential(nn.Linear(4, 4)) for _ in range(3))
def train_step(*, model, data, run_ctx, **_):
    model[0](data["data"])
    for _ in range(10**7):
        pass
)";
    lint::analysis::Settings settings;
    settings.request.isCancelled = [polls = 0]() mutable { return ++polls > 300; };
    CHECK_THROWS_AS(lint::analysis::analyze("a.config", config, settings, lint::test::MemoryFiles()), lint::Cancelled);
}
