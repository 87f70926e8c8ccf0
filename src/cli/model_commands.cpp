#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/written_files.hpp"
#include "project/check.hpp"
#include "project/disk.hpp"
#include "report/differences.hpp"
#include "report/folding.hpp"
#include "report/format.hpp"
#include "report/graph.hpp"
#include "report/memory.hpp"
#include "report/shapes.hpp"
#include "text/paths.hpp"
#include "text/words.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

namespace lint::cli {
namespace {

using project::Error;

/// Has Graphviz draw the picture.
std::string render(const std::string& dot, const std::string& format) {
    Progress progress("drawing the graph");
    const OwnedFile input(std::tmpfile(), std::fclose);
    const OwnedFile output(std::tmpfile(), std::fclose);
    if (!input || !output || std::fwrite(dot.data(), 1, dot.size(), input.get()) != dot.size() ||
        std::fseek(input.get(), 0, SEEK_SET) != 0)
        throw project::systemError("write", "a temporary file");
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, ::fileno(input.get()), STDIN_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, ::fileno(output.get()), STDOUT_FILENO);
    std::string program = "dot";
    std::string flag = "-T" + format;
    const std::array<char*, 3> arguments{program.data(), flag.data(), nullptr};
    pid_t child = 0;
    const int failure = ::posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
    ::posix_spawn_file_actions_destroy(&actions);
    if (failure != 0)
        throw Error("a picture needs the program 'dot': install Graphviz, or choose the format dot or mermaid");
    if (int status = 0; ::waitpid(child, &status, 0) != child || status != 0)
        throw Error("Graphviz could not draw the graph");
    std::rewind(output.get());
    return project::readAll(::fileno(output.get()), "the picture");
}

std::string formatOfName(const std::string& path) {
    const std::string ending = lowerCase(std::filesystem::path(path).extension().string());
    for (const char* picture :
         {".svg", ".png", ".pdf", ".jpg", ".jpeg", ".gif", ".webp", ".eps", ".ps", ".bmp", ".tif", ".tiff"}) {
        if (ending == picture)
            return ending.substr(1);
    }
    return ending == ".mmd" ? "mermaid" : "dot";
}

void writeGraph(const Options& options, const analysis::Analysis& analysis) {
    const std::string format = options.format.empty() ? formatOfName(options.outputFile) : options.format;
    std::string text =
        format == "mermaid" ? report::mermaidGraph(analysis, options.depth) : report::dotGraph(analysis, options.depth);
    if (format != "mermaid" && format != "dot")
        text = render(text, format);
    Output(options.outputFile).write(text);
}

/// False where there is nothing to write.
bool writeExport(const Options& options, const analysis::Analysis& analysis) {
    if (analysis.exported)
        Output(options.outputFile).write(*analysis.exported);
    for (const std::string& obstacle : analysis.exportObstacles)
        complain("cannot export: " + obstacle);
    return analysis.exported.has_value();
}

void writeMemory(const Options& options, const analysis::Analysis& analysis) {
    if (!analysis.modelIsCode)
        throw Error("memory needs a PyTorch job, whose model comes from get_model");
    if (options.format == "json")
        Output(options.outputFile).write(report::memoryJson(analysis.model.memory));
    else if (analysis.model.memory)
        Output(options.outputFile).write(report::memoryText(*analysis.model.memory));
    else if (!analysis.model.layers.empty())
        complain("the job has no step whose memory could be counted");
}

/// A mistyped key would otherwise just show no extents.
void checkLengthKeys(const std::vector<InputLength>& lengths, const analysis::Model& model) {
    const auto& layers = model.layers;
    const bool listsInputs =
        std::ranges::any_of(layers, [](const auto& layer) { return layer.name.starts_with("data:"); });
    for (const InputLength& input : lengths) {
        if (listsInputs && std::ranges::find(layers, "data:" + input.key, &analysis::LayerInfo::name) == layers.end())
            complain("--length names " + inQuotes(input.key) + ", which is no input that the network reads");
    }
}

struct AnalyzedModel {
    analysis::Analysis analysis;
    bool failsGate = false;
};

AnalyzedModel analyzeModel(const Options& options, const std::string& path, std::string text) {
    const project::DiskFileSystem disk;
    const auto settings = project::SettingsFinder(disk, options.flags, options.settingsFile)
                              .forFolder(folderOf(absolutePath(path, disk.workingFolder())));
    const bool exports = options.command == "export";
    Progress progress("analysing the model");
    analysis::Analysis analysis = project::check(path, std::move(text), *settings, disk,
                                                 {.wantModel = !exports,
                                                  .wantExport = exports,
                                                  .lengths = options.lengths,
                                                  .batchSize = options.batchSize,
                                                  .wantMemory = options.command == "memory"})
                                      .analysis;
    if (!analysis.isConfig)
        throw Error("'" + path + "' is no RETURNN config");
    const bool fails = project::failsGate(analysis, *settings);
    return {std::move(analysis), fails};
}

/// They follow the output, and explain its gaps.
void tellFindings(const Options& options, analysis::Analysis& analysis) {
    std::erase_if(analysis.findings,
                  [](const Finding& each) { return each.severity == Severity::Note && each.rule != "not-checked"; });
    const auto format = report::makeFormat("concise", wantsColour(options.colour, stderr));
    tell(format->add(analysis));
    tell(format->end({}));
}

/// False where the other config fails the gate.
bool writeDifferences(const Options& options, const std::string& path, const analysis::Model& model) {
    auto [other, fails] = analyzeModel(options, options.against, project::readFile(options.against));
    const bool hasBoth = !model.layers.empty() && !other.model.layers.empty();
    if (hasBoth)
        Output(options.outputFile).write(report::differenceTable({path, model}, {options.against, other.model}));
    tellFindings(options, other);
    if (other.model.layers.empty())
        complain("there is no model in '" + options.against + "' to compare with");
    return hasBoth && !fails;
}

} // namespace

ExitStatus runModelCommand(const Options& options) {
    const bool readsInput = options.paths.at(0) == "-";
    const std::string& path = readsInput ? options.stdinName : options.paths[0];
    const bool compares = !options.against.empty();
    if (compares && options.format == "json")
        throw Error("--against gives a table only");
    protectOutputFile(options, compares ? std::vector{path, options.against} : std::vector{path});
    const bool exports = options.command == "export";
    auto [analysis, failed] =
        analyzeModel(options, path, readsInput ? project::readStandardInput() : project::readFile(path));

    // The tree of a model's modules folds its own repeats.
    if (options.command == "graph" && !options.unfold && !analysis.model.isCode)
        report::foldRepeats(analysis.model, analysis.findings);
    if (exports)
        failed |= !writeExport(options, analysis);
    else if (options.command == "graph")
        writeGraph(options, analysis);
    else if (options.command == "memory")
        writeMemory(options, analysis);
    else if (compares)
        failed |= !writeDifferences(options, path, analysis.model);
    else if (options.format == "json")
        Output(options.outputFile).write(report::shapesJson(analysis.model));
    else if (!analysis.model.layers.empty())
        Output(options.outputFile).write(report::shapeTable(analysis.model));

    tellFindings(options, analysis);
    checkLengthKeys(options.lengths, analysis.model);
    if (!exports && analysis.model.layers.empty())
        complain(analysis.modelIsCode ? "the model is code (get_model) that could not be followed"
                                      : "there is no network to show");
    return failed ? Failed : Passed;
}

} // namespace lint::cli
