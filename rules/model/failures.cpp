// Gives each failure of a job its rule, and words those for which that rule has nothing to add.
#include "model/flips.hpp"
#include "rules/model/view.hpp"
#include "text/source.hpp"

namespace lint::rules {
namespace {

using model::Verdict;
using model::When;

/// An axis that grows with the input stands where a fixed size or the batch belongs, so that only a chance length fits.
bool fitsByChance(const Verdict& verdict) {
    const model::Failure& failure = verdict.failure;
    if (verdict.when != When::AtLengths || sidesOf(failure).first.empty() ||
        failure.decision->condition().relation != solver::Condition::Relation::NotZero)
        return false;
    const model::Formula& formula = *failure.decision->formula;
    const auto isOnRight = [&](const std::string& symbol) { return formula.right.symbols().contains(symbol); };
    return model::isMonotone(formula.left) && model::isMonotone(formula.right) &&
           std::ranges::none_of(formula.left.symbols(), isOnRight);
}

/// Data may well have one item for each sequence, or be cut to chunks of the size that fits.
bool mayBeTheOnlyLength(const ModelView& view, const Verdict& verdict) {
    return std::ranges::any_of(verdict.working->lengths, [&](const auto& fitting) {
        const auto& [key, length] = fitting;
        const model::Ranges::Range range = view.job.ranges().lengths(key);
        const bool isAtEnd = length == 1 || (range.isLimited && length == range.most);
        return isAtEnd && verdict.example.lengths.at(key) != length;
    });
}

bool lacksName(const python::Raised& raised) {
    return raised.type == "NameError" || raised.type == "UnboundLocalError";
}

std::string ownWords(const python::Raised& raised) {
    std::string message = raised.message;
    if (raised.isBare)
        message = "the code raises " + raised.type;
    else if (raised.rule.empty() && !lacksName(raised))
        message += fmt::format(" ({})", raised.type);
    std::ranges::replace(message, '\n', ' ');
    return message;
}

/// The attribute or key with which the code ends, or else all of it.
Span nameIn(const SourceSet& sources, Span code, const std::string& name) {
    const std::string_view text = sources.text(code);
    const auto size = static_cast<std::uint32_t>(name.size());
    if (text.ends_with("." + name))
        return {code.file, code.end - size, code.end};
    if (text.ends_with("[\"" + name + "\"]") || text.ends_with("['" + name + "']"))
        return {code.file, code.end - size - 3, code.end - 1};
    return code;
}

void sayMoment(const ModelView& view, Finding& finding, const Verdict& verdict) {
    const model::Example& example = verdict.example;
    if (verdict.goesByStep && !view.job.isTraining())
        finding.message += fmt::format(", once the job gets to batch {}", example.step + 1);
    else if (verdict.goesByStep)
        finding.message += fmt::format(", once the training gets to step {}", example.step);
    else if (example.epoch > 1)
        finding.message += fmt::format(", once the training gets to epoch {}", example.epoch);
    if (verdict.when == When::AtStep) {
        finding.severity = Severity::Warning;
        finding.notes.emplace_back("whether it gets there depends on the number of steps in an epoch");
    }
    if (!example.isEval)
        return;
    finding.message += ", in eval mode";
    if (verdict.working && verdict.when <= When::AtStep)
        finding.notes.emplace_back("training steps work, so this shows only after an epoch, on the dev set");
    const auto isSet = [&](std::string_view name) {
        return view.config.option(name).value_or(python::Value()).truth() != false;
    };
    if (isSet("train") && !isSet("dev") && !isSet("eval") && !isSet("eval_datasets"))
        finding.severity = Severity::Warning;
}

void addWitness(Finding& finding, const Verdict& verdict) {
    for (const auto& [key, length] : verdict.example.lengths)
        finding.witness.push_back({key, length});
    if (verdict.when == When::AtBatchSize ||
        (verdict.working && verdict.working->batchSize != verdict.example.batchSize))
        finding.witness.push_back({std::string(InputLength::batchSize), verdict.example.batchSize});
}

} // namespace

std::pair<std::string, std::string> sidesOf(const model::Failure& failure) {
    const model::Formula* formula = failure.isByDecision() ? failure.decision->formula : nullptr;
    if (formula == nullptr || !formula->left.isKnown() || !formula->right.isKnown())
        return {};
    return {formula->left.text(), formula->right.text()};
}

std::string_view ruleOf(const Verdict& verdict) {
    switch (verdict.when) {
    case When::AtLengths:
        return fitsByChance(verdict) ? "shape-mismatch" : "length-mismatch";
    case When::AtBatchSize:
    case When::WhenRagged:
        return "batch-dependent";
    case When::TooShort:
        return "minimum-length";
    case When::TooLong:
        return "maximum-length";
    case When::UnlessFitted:
        return "length-assumption";
    default:
        if (const Rule* named = findRule(verdict.failure.raised.rule))
            return named->name;
        return lacksName(verdict.failure.raised) ? "undefined-name" : "model-error";
    }
}

std::vector<const Verdict*> verdictsFor(const ModelView& view, const Reporter& reporter) {
    std::vector<const Verdict*> found;
    for (const Verdict& verdict : view.exploration.verdicts) {
        if (ruleOf(verdict) == reporter.rule())
            found.push_back(&verdict);
    }
    return found;
}

Finding& addFailure(const ModelView& view, Reporter& reporter, const Verdict& verdict) {
    const model::Failure& failure = verdict.failure;
    const python::Raised& raised = failure.raised;
    Finding& finding = reporter.add(Severity::Error, raised.where, ownWords(raised));
    if (!raised.missing.empty())
        suggest(finding, view.sources, nameIn(view.sources, finding.span, raised.missing), raised.missing,
                {raised.candidates.begin(), raised.candidates.end()});
    if (failure.fix)
        finding.fix = failure.fix;
    if (!raised.help.empty())
        finding.help = raised.help;
    for (const auto& [place, text] : raised.labels)
        finding.label(place, text);
    finding.calls = failure.calls;
    if (!failure.module.empty())
        finding.layer = failure.module;
    if (verdict.when != When::WhenRagged)
        sayMoment(view, finding, verdict);
    if (failure.doubt) {
        finding.severity = Severity::Warning;
        finding.notes.push_back("whether this is met depends on " + failure.doubt->what);
        finding.label(failure.doubt->place, "it depends on this condition");
    }
    return finding;
}

Finding& addLatent(const ModelView& view, Reporter& reporter, const Verdict& verdict, const std::string& when) {
    Finding& finding = addFailure(view, reporter, verdict);
    finding.severity = Severity::Warning;
    finding.message += ", " + when;
    addWitness(finding, verdict);
    return finding;
}

Finding& addRequirement(const ModelView& view, Reporter& reporter, const Verdict& verdict, Severity severity,
                        std::string message) {
    Finding& finding = addFailure(view, reporter, verdict);
    finding.severity = severity;
    finding.message = std::move(message);
    finding.notes = {"otherwise " + verdict.failure.raised.message};
    finding.labels.clear();
    addWitness(finding, verdict);
    return finding;
}

void checkFailures(const ModelView& view, Reporter& reporter) {
    for (const Verdict* verdict : verdictsFor(view, reporter)) {
        if (fitsByChance(*verdict)) {
            Finding& finding = addLatent(view, reporter, *verdict, "at nearly all lengths");
            finding.notes.push_back("it works only for " + exampleText(*verdict->working));
            if (verdict->failure.isCertain() && !mayBeTheOnlyLength(view, *verdict))
                finding.severity = Severity::Error;
            continue;
        }
        Finding& finding = addFailure(view, reporter, *verdict);
        if (reporter.rule() == "shape-mismatch" && !verdict->example.lengths.empty())
            finding.notes.push_back("the sizes are those of " + exampleText(verdict->example));
    }
}

} // namespace lint::rules
