// Any text gives findings with valid places, never an internal error, and can be shown in every way.
#include "config_mutator.hpp"
#include "fuzz.hpp"
#include "memory_files.hpp"
#include "project/check.hpp"
#include "report/format.hpp"
#include "report/graph.hpp"
#include "report/shapes.hpp"

#include <algorithm>
#include <cstdio>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t largest);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t largest,
                                               unsigned seed) {
    if (seed % 5 == 0)
        return LLVMFuzzerMutate(data, size, largest);
    const std::string text = lint::test::ConfigMutator(lint::test::textOf(data, size), seed).mutated();
    return lint::test::replaceInput(text, data, size, largest);
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace lint;
    const analysis::Analysis analysis =
        project::check("a.config", std::string(test::textOf(data, size)), {}, test::MemoryFiles(),
                       {.wantModel = true, .wantExport = size % 4 == 0, .lengths = {{"data", 14}}})
            .analysis;
    const auto requireValid = [&](Span span) {
        test::require(span.file < analysis.sources.size() && span.begin <= span.end &&
                      span.end <= analysis.sources[span.file].text().size());
    };
    for (const Finding& finding : analysis.findings) {
        if (finding.rule == "internal-error") {
            std::fprintf(stderr, "%s\n", finding.message.c_str());
            std::abort();
        }
        requireValid(finding.span);
        for (const Label& label : finding.labels)
            requireValid(label.span);
        for (const Edit& edit : finding.fix.value_or(Fix{}).edits)
            requireValid(edit.span);
    }
    for (const char* format : {"full", "json"})
        report::makeFormat(format, false)->add(analysis);
    report::shapeTable(analysis.model);
    report::dotGraph(analysis);
    return 0;
}
