// What pickle refuses, as far as that shows in the values themselves.
#include "python/object/classes.hpp"
#include "python/object/functions.hpp"
#include "python/object/iterables.hpp"
#include "python/stdlib/library.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <unordered_set>

namespace lint::python {
namespace {

/// Whether pickle, which looks a function up by its name, would certainly not find it.
bool isLocal(Function& function) {
    if (function.owner != nullptr || !function.span().inUserCode() || function.hasAttributes())
        return false;
    const Dict::Entry* entry = function.globals().find(function.name());
    return entry == nullptr ? function.globals().open() == nullptr
                            : !entry->value.isUnknown() && entry->value.object() != &function;
}

/// What it is, if no pickler takes it. A stub says so in its attribute `_unpicklable`.
std::optional<std::string> refusedKind(const Value& value) {
    if (value.as<DictView>() != nullptr)
        return "a view of a dict";
    if (const auto* iterator = value.as<Iterator>(); iterator != nullptr && iterator->isUsersGenerator())
        return "a generator";
    const Dict* attributes = value.instance() != nullptr ? value.instance()->attributesIfAny() : nullptr;
    const Dict::Entry* mark = attributes != nullptr ? attributes->find("_unpicklable") : nullptr;
    return mark != nullptr && mark->value.isStr() ? std::optional(mark->value.asStr()) : std::nullopt;
}

/// Whether pickle takes all attributes of its instances. The class behind a stub may have rules of its own.
bool isPickledPlainly(const Class& type) {
    const auto isRead = [](const Class* each) { return each->madeAt.inUserCode() || each->madeAt.inLibrary(); };
    const auto hasOwn = [&](Name name) { return type.member(name).as<Function>() != nullptr || type.gap(name); };
    return type.madeAt.inUserCode() && std::all_of(type.order().begin(), type.order().end() - 1, isRead) &&
           !hasOwn("__getstate__") && !hasOwn("__reduce__") && !hasOwn("__reduce_ex__");
}

/// Null unless it is an object whose attributes are known and pickled.
const Dict* pickledAttributes(const Value& value) {
    const Instance* instance = value.object() != nullptr ? value.instance() : nullptr;
    if (instance == nullptr || value.as<Class>() != nullptr || !isPickledPlainly(instance->itsClass()))
        return nullptr;
    const Dict* attributes = instance->attributesIfAny();
    return attributes != nullptr && attributes->open() == nullptr ? attributes : nullptr;
}

class PickleWalk {
public:
    explicit PickleWalk(Call& call)
        : in_(call.in), subject_(call.text(1)), spared_(call.has(2) ? collect(call.in, call[2]) : std::vector<Value>()),
          minds_(call.has(3) ? call.text(3) : "all") {}

    void run(const Value& whole) {
        for (add(whole, {}); !pending_.empty();) {
            const Part part = pending_.back();
            pending_.pop_back();
            check(part);
            addPartsOf(part);
        }
    }

private:
    struct Part {
        Value value;
        std::string name; ///< The keys and attributes that lead to it.
        Span place;       ///< The last on that way which the user has written.
        Span entry;       ///< Of the outermost dict's value that holds it.
        bool isEntry = false;
    };

    void add(const Value& value, Part part) {
        in_.charge(1 + part.name.size() / 64);
        const void* address = value.object() != nullptr ? static_cast<const void*>(value.object()) : value.container();
        if (value.isUnknown() || address == nullptr || !seen_.insert(address).second)
            return;
        part.value = value;
        part.place = value.origin().inUserCode() ? value.origin() : part.place;
        pending_.push_back(std::move(part));
    }

    void addPartsOf(const Part& whole) {
        if (const Dict* attributes = pickledAttributes(whole.value))
            addEntries(*attributes, whole, false);
        // RETURNN pickles the globals of another module by its name.
        else if (whole.value.isDict() && (whole.name.empty() || !whole.value.asDict().isNamespace()))
            addEntries(whole.value.asDict(), whole, true);
        std::vector<Value> bound;
        if (const auto* partial = whole.value.as<BoundFunction>()) {
            bound = partial->parts();
            bound.push_back(partial->function());
        }
        for (const Value& item : whole.value.isListOrTuple() ? whole.value.items() : bound)
            add(item, {.name = whole.name, .place = whole.place, .entry = whole.entry});
    }

    void addEntries(const Dict& dict, const Part& whole, bool maySpare) {
        for (const Dict::Entry& entry : dict.entries()) {
            if (maySpare && std::ranges::any_of(spared_, [&](const Value& key) { return key.isIdentical(entry.key); }))
                continue;
            const std::string key = entry.key.isStr() ? entry.key.asStr() : entry.key.brief();
            add(entry.value, {.name = whole.name.empty() ? key : whole.name + "." + key,
                              .place = entry.valueSpan.inUserCode() ? entry.valueSpan : whole.place,
                              .entry = whole.name.empty() ? entry.valueSpan : whole.entry,
                              .isEntry = whole.name.empty()});
        }
    }

    void check(const Part& part) const {
        if (auto* function = part.value.as<Function>();
            function != nullptr && minds_ != "objects" && isLocal(*function)) {
            const std::string_view name = function->name();
            const std::string what = name == "<lambda>" ? "a lambda" : fmt::format("the local function {}()", name);
            refuse(part, what + " cannot be pickled",
                   "define a function at the top level of a file, and use functools.partial for its arguments");
        }
        if (const auto kind = minds_ != "functions" ? refusedKind(part.value) : std::nullopt) {
            const std::string holder = part.name.empty() ? "it" : fmt::format("'{}'", part.name);
            refuse(part, fmt::format("{} holds {}, which cannot be pickled", holder, *kind), helpFor(part));
        }
    }

    std::string helpFor(const Part& part) const {
        if (part.value.instance() == nullptr)
            return "make a list of it";
        return part.isEntry && minds_ == "objects"
                   ? fmt::format("write `del {}` after its last use: all globals of the config are sent", part.name)
                   : "make it only where it is used, or leave it out in __getstate__";
    }

    void refuse(const Part& part, std::string_view cause, std::string help) const {
        Raised raised{.type = "RuntimeError",
                      .message = fmt::format("{}: {}", subject_, cause),
                      .where = part.place,
                      .help = std::move(help),
                      .rule = "model-error"};
        if (part.entry.inUserCode() && !part.entry.contains(part.place) && !part.isEntry)
            raised.labels.emplace_back(part.entry, "it is sent as a part of this");
        in_.raise(std::move(raised));
    }

    Interpreter& in_;
    std::string subject_;
    std::vector<Value> spared_;
    std::string minds_;
    std::vector<Part> pending_;
    std::unordered_set<const void*> seen_;
};

} // namespace

Value requirePicklable(Call& call) {
    PickleWalk(call).run(call.any(0));
    return {};
}

} // namespace lint::python
