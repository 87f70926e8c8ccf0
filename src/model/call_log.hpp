#pragma once

#include "model/parts.hpp"
#include "model/trial.hpp"
#include "model/wiring.hpp"

namespace lint::model {

/// Writes the calls of modules into a trial and, where the model is to be described, its tensors.
class CallLog {
public:
    /// The beginning of a call, or the end of the innermost one.
    struct Event {
        const python::Object* module = nullptr; ///< Null at an end.
        Span place;
        std::vector<torch::Node> tensors; ///< Those that it gets or gives.
        std::optional<SeenTensor> result;
        bool hasReturned = false;
        bool isKnown = true;
        bool isTypical = true;
        bool isInBranch = false;
    };

    CallLog(torch::Library& torch, const Parts& parts, Trial& trial, bool describes);

    void begin(const python::Value& module, const python::Arguments& arguments);
    /// `result` is unbound after an exception. With `isTypical`, its shape is the one to show.
    void end(const python::Value& result, bool isKnown, bool isTypical);
    const std::deque<Event>& events() const { return events_; }
    /// Logs those in a range once more.
    void repeat(const std::deque<Event>& events, std::size_t from, std::size_t to, const torch::Substitution& replaced);
    std::size_t countCalls(const python::Object* module) const;

    /// For a running module that gives a result, although a part of it is not followed.
    void noteUnchecked(const python::Object* module);
    void noteInput(const std::string& key, const python::Value& tensor);
    void noteLoss(const std::string& name, const python::Value& tensor);
    void noteVariable(Span name, const python::Value& value);
    /// Nowhere for a module that was not called.
    Span placeOfFirstCall(const python::Object* module) const;

private:
    /// A call that is under way.
    struct Call {
        std::size_t index = 0;
        std::size_t marks = 0;
        Wiring::Marks feeders;
    };
    struct Progress {
        std::size_t calls = 0;
        bool hasReturned = false;
        bool mayBeSkipped = false; ///< The call that gave the result was under an unknown condition.
    };

    void log(Event event);
    void open(const Event& event);
    void close(const Event& event);
    void noteResult(std::size_t index, const Event& event);
    void connect(const Call& call, const Event& event);

    python::Interpreter& in_;
    torch::Tape& tape_;
    const Parts& parts_;
    Trial& trial_;
    bool describes_;
    Wiring wiring_;
    std::deque<Event> events_;
    std::vector<Call> open_;
    std::unordered_map<const python::Object*, std::size_t> indices_;
    std::vector<Progress> progress_; ///< By the index of the call.
};

} // namespace lint::model
