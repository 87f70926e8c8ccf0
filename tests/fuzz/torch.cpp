// Any calls to PyTorch, one a line, give findings and never an internal error. They run in a model's training step.
#include "call_mutator.hpp"
#include "fuzz.hpp"
#include "memory_files.hpp"
#include "project/check.hpp"
#include "report/format.hpp"
#include "report/shapes.hpp"

#include <algorithm>
#include <cstdio>

namespace {

/// It has the names that `CallMutator` and the templates of the conformance tests use.
constexpr std::string_view prelude = R"(#!rnn.py
import copy, torch, torchaudio, unknown
from torch import nn
from torch.ao.quantization import observer
from torch.nn import functional as F
from torch.nn.utils import parametrizations, parametrize, rnn
from torchaudio import transforms

backend = "torch"
train = {"class": "OggZipDataset", "path": "a.zip", "audio": {}, "targets": {"class": "Utf8ByteTargets"}}
get_model = lambda **_: nn.Linear(40, 3)
R = lambda *shape: torch.rand(shape)
L = lambda *shape: torch.ones(shape, dtype=torch.int64)
M = lambda *shape: torch.ones(shape, dtype=torch.bool)
N = lambda *shape: torch.arange(L(*shape).numel()).view(shape)
run = lambda module, *args, **kwargs: module(*args, **kwargs)
parts = lambda module: module.state_dict()
assign = lambda tensor, index, value: tensor.__setitem__(index, value)

def train_step(*, model, data, run_ctx, **_):
    last = x = data["data"]
    labels, lengths, weight = data["classes"], data["data:size1"], model.weight
    B, T, _ = x.shape
    mask, vague, counted = x[..., 0] > 0, model(unknown.f()), labels.max().item()
)";

/// The step goes on after a call has failed. Only the last may end it, so that its finding is worded too.
std::string configWith(std::string_view calls) {
    std::string text(prelude);
    std::string_view call = "None";
    for (const std::string_view next : lint::split(calls, '\n')) {
        if (next.empty())
            continue;
        text += fmt::format("    try: last = {}\n    except Exception: pass\n", call);
        call = next;
    }
    return text + fmt::format("    last = {}\n    run_ctx.mark_as_loss(model(x).sum(), 'loss')\n", call);
}

} // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t largest,
                                               unsigned seed) {
    // A run costs far more than a call, so each changes several.
    lint::test::CallMutator mutator(seed);
    std::string text(lint::test::textOf(data, size));
    for (unsigned round = 0; round <= seed % 48; ++round)
        text = mutator.mutated(text);
    return lint::test::replaceInput(text, data, size, largest);
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace lint;
    static const project::Settings settings; // It keeps the parsed stubs.
    const analysis::Analysis analysis = project::check("a.config", configWith(test::textOf(data, size)), settings,
                                                       test::MemoryFiles(), {.wantModel = true})
                                            .analysis;
    for (const Finding& finding : analysis.findings) {
        if (finding.rule == "internal-error") {
            std::fprintf(stderr, "%s\n", finding.message.c_str());
            std::abort();
        }
    }
    report::makeFormat("full", false)->add(analysis);
    report::shapeTable(analysis.model);
    return 0;
}
