#include "model/call_log.hpp"

#include "model/tensors.hpp"
#include "torch/library.hpp"

namespace lint::model {
namespace {

using python::Value;

bool haveSameExtents(const SeenTensor& a, const SeenTensor& b) {
    return a.sizes && b.sizes ? std::ranges::equal(*a.sizes, *b.sizes, {}, &SeenSize::value, &SeenSize::value)
                              : !a.sizes && !b.sizes;
}

std::vector<torch::TensorObject*> tensorsAmong(const python::Arguments& arguments) {
    std::vector<torch::TensorObject*> found;
    for (const Value& value : arguments.positional)
        std::ranges::copy(tensorsIn(value), std::back_inserter(found));
    for (const python::Arguments::Keyword& keyword : arguments.keywords)
        std::ranges::copy(tensorsIn(keyword.value), std::back_inserter(found));
    return found;
}

std::vector<torch::Node> resultNodes(const Value& value) {
    std::vector<torch::Node> nodes;
    for (const torch::TensorObject* tensor : tensorsIn(value))
        nodes.push_back(tensor->info().node);
    return nodes;
}

} // namespace

CallLog::CallLog(torch::Library& torch, const Parts& parts, Trial& trial, bool describes)
    : in_(torch.interpreter()), tape_(torch.tape), parts_(parts), trial_(trial), describes_(describes),
      wiring_(torch.tape) {}

void CallLog::begin(const Value& module, const python::Arguments& arguments) {
    Event event{module.object(), in_.placeInFile()};
    for (const torch::TensorObject* tensor : describes_ ? tensorsAmong(arguments) : std::vector<torch::TensorObject*>())
        event.tensors.push_back(tape_.nodeOf(tensor->info()));
    log(std::move(event));
}

void CallLog::end(const Value& result, bool isKnown, bool isTypical) {
    Event event{
        .hasReturned = !result.isUnbound(), .isKnown = isKnown, .isTypical = isTypical, .isInBranch = in_.isInBranch()};
    if (describes_ && event.hasReturned) {
        event.tensors = resultNodes(result);
        event.result = firstTensor(in_, result, true);
    }
    log(std::move(event));
}

void CallLog::repeat(const std::deque<Event>& events, std::size_t from, std::size_t to,
                     const torch::Substitution& replaced) {
    for (std::size_t at = from; at < to; ++at) {
        Event event = events[at];
        event.module = replaced.module(event.module);
        std::ranges::transform(event.tensors, event.tensors.begin(), replaced.node);
        log(std::move(event));
    }
}

std::size_t CallLog::countCalls(const python::Object* module) const {
    const auto found = indices_.find(module);
    return found != indices_.end() ? progress_[found->second].calls : 0;
}

void CallLog::log(Event event) {
    event.module != nullptr ? open(event) : close(event);
    events_.push_back(std::move(event));
}

void CallLog::open(const Event& event) {
    const auto [found, isFirst] = indices_.try_emplace(event.module, trial_.calls.size());
    if (isFirst) {
        trial_.calls.push_back({parts_.indexOf(event.module), event.place});
        progress_.emplace_back();
    }
    ++progress_[found->second].calls;
    open_.push_back({found->second, wiring_.size(), wiring_.feeders(event.tensors)});
}

void CallLog::close(const Event& event) {
    const Call call = std::move(open_.back());
    open_.pop_back();
    trial_.calls[call.index].isChecked &= event.isKnown;
    if (describes_ && event.hasReturned)
        noteResult(call.index, event);
    if (describes_ && wiring_.size() == call.marks)
        connect(call, event);
}

void CallLog::noteUnchecked(const python::Object* module) {
    if (const auto found = indices_.find(module); found != indices_.end())
        trial_.calls[found->second].isChecked = false;
}

void CallLog::noteResult(std::size_t index, const Event& event) {
    const std::optional<SeenTensor> tensor = event.isTypical ? event.result : std::nullopt;
    std::optional<SeenTensor>& shown = trial_.calls[index].result;
    Progress& progress = progress_[index];
    if (!std::exchange(progress.hasReturned, true)) {
        shown = tensor;
        progress.mayBeSkipped = event.isInBranch;
    } else if (shown && !event.isInBranch && std::exchange(progress.mayBeSkipped, false)) {
        // This may be the first call that is really made.
        if (!tensor || !haveSameExtents(*tensor, *shown))
            shown.reset();
    }
}

void CallLog::connect(const Call& call, const Event& event) {
    ModuleCall& logged = trial_.calls[call.index];
    // The data passes through a module that the step has made for itself. One that gets none may compute a weight.
    if (!logged.module || call.feeders.empty())
        return;
    // A module is shown with the shape of its first call. An activation that is used again passes the data on.
    if (event.result && logged.result && !haveSameExtents(*event.result, *logged.result))
        return;
    for (const std::size_t mark : call.feeders) {
        if (std::ranges::count(logged.feeders, wiring_.producer(mark)) == 0)
            logged.feeders.push_back(wiring_.producer(mark));
    }
    wiring_.mark(event.tensors, parts_.modules()[*logged.module].name, call.feeders);
}

void CallLog::noteInput(const std::string& key, const Value& tensor) {
    if (auto seen = describes_ ? firstTensor(in_, tensor, true) : std::nullopt) {
        trial_.inputs.emplace(key, std::move(*seen));
        wiring_.mark(resultNodes(tensor), "data:" + key, {});
    }
}

void CallLog::noteLoss(const std::string& name, const Value& tensor) {
    if (!describes_)
        return;
    std::vector<std::string>& feeders = trial_.losses[name];
    for (const std::size_t mark : wiring_.feeders(resultNodes(tensor)))
        feeders.push_back(wiring_.producer(mark));
}

void CallLog::noteVariable(Span name, const Value& value) {
    if (!describes_ || value.object() == nullptr || trial_.variables.contains(name))
        return;
    if (auto tensor = firstTensor(in_, value, true))
        trial_.variables.emplace(name, std::move(*tensor));
}

Span CallLog::placeOfFirstCall(const python::Object* module) const {
    const auto found = indices_.find(module);
    return found != indices_.end() ? trial_.calls[found->second].place : Span();
}

} // namespace lint::model
