#include "python/object/classes.hpp"

#include "python/branch/world.hpp"
#include "python/eval/frame.hpp"
#include "python/eval/observer.hpp"
#include "python/object/descriptors.hpp"
#include "python/object/functions.hpp"
#include "python/object/native.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <utility>

namespace lint::python {
namespace {

/// The special methods that unknown code may give a class which lacks them.
constexpr std::string_view methodsToAdd = "__add__ __call__ __contains__ __ge__ __getitem__ __gt__ __iter__ __le__ "
                                          "__len__ __lt__ __mul__ __next__ __setitem__ __sub__ __truediv__";

/// `list[int]`, or `Base[T]`.
class GenericAlias final : public PartialObject {
public:
    GenericAlias(Value origin, Value index) : origin_(origin), index_(index) {}

    std::string typeName() const override { return "GenericAlias"; }
    bool isCallable() const override { return true; }
    std::optional<Value> call(Interpreter& in, const Arguments& arguments) override {
        return invoke(in, origin_, arguments);
    }
    std::optional<bool> equals(const Value&) const override { return std::nullopt; }
    Value item(Interpreter& in, const Value& index) override { return makeGenericAlias(in, origin_, index); }

    std::optional<Value> attribute(Interpreter& in, Name name, Span where) override {
        if (name == "__origin__")
            return origin_;
        if (name == "__args__")
            return index_.kind() == Value::Kind::Tuple ? index_ : in.makeTuple({index_});
        if (name == "__mro_entries__")
            return in.makeFunction("__mro_entries__", [origin = origin_](Interpreter& interpreter, const Arguments&) {
                return interpreter.makeTuple({origin});
            });
        return name.starts_with("__") ? PartialObject::attribute(in, name, where) : findAttribute(in, origin_, name);
    }

private:
    Value origin_;
    Value index_;
};

/// `int | None`.
class TypeUnion final : public PartialObject {
public:
    explicit TypeUnion(Value members) : members_(members) {}

    static Value of(Interpreter& in, const Operation& operation) {
        const auto member = [&](const Value& value) {
            return value.isNone() ? Value::ofObject(in.type(Type::None)) : value;
        };
        return in.make<TypeUnion>(in.makeTuple({member(operation.left), member(operation.right)}));
    }

    std::string typeName() const override { return "UnionType"; }
    std::optional<bool> equals(const Value&) const override { return std::nullopt; }
    std::optional<Value> binary(Interpreter& in, const Operation& operation) override {
        return operation.op == Operator::Or ? std::optional(of(in, operation)) : std::nullopt;
    }
    std::optional<bool> hasInstance(Interpreter& in, const Value& value) const override {
        return python::isInstance(in, value, members_);
    }

private:
    Value members_;
};

Value tupleOf(Interpreter& in, const std::vector<Class*>& classes) {
    std::vector<Value> items;
    items.reserve(classes.size());
    for (Class* type : classes)
        items.push_back(Value::ofObject(*type));
    return in.makeTuple(std::move(items));
}

/// Tries each member of a tuple of classes. A known match decides, whatever the unknown ones are.
bool holdsForAny(Interpreter& in, const Value& types, FunctionRef<bool(const Value&)> holds) {
    const Interpreter::Level level(in, Interpreter::Level::Of::Value);
    std::optional<Value> doubt;
    for (const Value& type : types.items()) {
        if (type.isUnknown())
            doubt = type;
        else if (holds(type))
            return true;
    }
    return doubt && known(*doubt).isNone();
}

/// The verdict of a metaclass's `__instancecheck__` or `__subclasscheck__`.
std::optional<bool> askMetaclass(Interpreter& in, const Value& type, Name hook, const Value& value) {
    const Class& metaclass = type.instance()->itsClass();
    if (metaclass.native() != nullptr || metaclass.member(hook).as<NativeMethod>() != nullptr)
        return std::nullopt;
    const auto verdict = callSpecial(in, type, hook, {value});
    return verdict ? std::optional(isTrue(in, *verdict)) : std::nullopt;
}

/// Code that searches along `__mro__` ends here.
Value membersOfObject(Interpreter& in) {
    const Value members = in.makeDict({});
    const Value unknown = in.unmodelled("a member of 'object'");
    for (const std::string_view name : split(
             "class delattr dir doc eq format ge getattribute getstate gt hash init init_subclass le lt ne new reduce "
             "reduce_ex repr setattr sizeof str subclasshook",
             ' '))
        members.dict()->set(in, fmt::format("__{}__", name), unknown);
    return members;
}

} // namespace

Instance::Instance(Interpreter& in, Class& type) : Instance(in, &type) {
    if (type.slotCount > 0)
        slots_ = in.makeList(std::vector(type.slotCount, Value::unbound())).sequence();
}

Dict& Instance::attributes() const {
    return in_.lateNamespace(attributes_, age_);
}

Dict& Instance::fields() const {
    return in_.lateNamespace(fields_, age_);
}

Value Instance::slot(Name name) const {
    const auto* found = itsClass().member(name).as<Slot>();
    return found != nullptr && found->index < slots().size() ? slots()[found->index] : Value::unbound();
}

Value Instance::blankCopy(Interpreter& in) const {
    const Value copy = in.make<Instance>(in, itsClass());
    copy.instance()->payload = payload;
    return copy;
}

void Instance::makeVolatile(std::string_view name, const Value& unknown) {
    hasVolatiles_ = true;
    fields().set(in_, fmt::format("volatile {}", name), unknown);
    attributes().set(in_, name, unknown);
}

Value Instance::volatileOr(Name name, const Value& value) const {
    const Dict::Entry* entry = fields().find(fmt::format("volatile {}", name.text()));
    return entry != nullptr && !value.isUnbound() ? entry->value : value;
}

std::string Instance::typeName() const {
    return itsClass().name();
}

void Instance::setAttribute(Interpreter& in, Name name, const Value& value, Span) {
    plainSetAttribute(in, self(), name, value);
}

bool Instance::isCallable() const {
    return !itsClass().member("__call__").isUnbound();
}

std::optional<Value> Instance::call(Interpreter& in, const Arguments& arguments) {
    const Value method = itsClass().member("__call__");
    if (method.isUnbound())
        return std::nullopt;
    const auto run = [&] { return callMember(in, method, self(), arguments); };
    const bool isWatched = in.observer != nullptr && std::ranges::any_of(itsClass().order(), &Class::isWatched);
    return isWatched ? in.observer->watchedCall(self(), arguments, run) : run();
}

std::optional<bool> Instance::equals(const Value& other) const {
    if (itsClass().overriding("__eq__").isUnbound())
        return other.object() == this;
    return areEqual(in_, const_cast<Instance*>(this)->self(), other);
}

std::size_t Instance::hash() const {
    const Value method = itsClass().overriding("__hash__");
    if (method.isUnbound() || method.isNone())
        return Object::hash();
    if (!payload.isUnbound() && method.as<NativeMethod>() != nullptr)
        return hashOf(payload);
    const Value result = known(callMember(in_, method, const_cast<Instance*>(this)->self(), {})).asBase();
    if (!result.isInteger())
        in_.raise("TypeError", "__hash__() must return an integer");
    return hashBehind(result.asInt());
}

std::optional<bool> Instance::truth() const {
    const bool hasOwn = !itsClass().member("__bool__").isUnbound() || !itsClass().member("__len__").isUnbound();
    return hasOwn ? std::nullopt : std::optional(true);
}

std::vector<Value> Instance::parts() const {
    if (std::ranges::any_of(itsClass().order(), &Class::isSealed))
        return {};
    std::vector<Value> result{Value::ofDict(attributes())};
    if (fields_ != nullptr || slots_ != nullptr)
        result.push_back(Value::ofDict(fields()));
    result.insert(result.end(), slots().begin(), slots().end());
    return result;
}

std::optional<Value> Instance::joined(Interpreter& in, const Value& other, const Unknown&) {
    if (other.instance() == nullptr || &other.instance()->itsClass() != &itsClass())
        return std::nullopt;
    const auto result = callSpecial(in, self(), "__join__", {other});
    return result && result->object() != nullptr ? result : std::nullopt;
}

Class::Class(Interpreter& in, std::string name, Class* base, NativeClass native)
    : Instance(in, nullptr), name_(std::move(name)), order_{this}, members_(*in.makeNamespace(0).dict()),
      native_(std::move(native)), hasDict_(native_->hasDict) {
    in.makeClassBody(members_);
    if (base == nullptr)
        return;
    bases_ = {base};
    order_.insert(order_.end(), base->order_.begin(), base->order_.end());
}

bool Class::derivesFrom(const Class& base) const {
    return std::ranges::find(order_, &base) != order_.end();
}

Value Class::ownMember(Name name) const {
    if (const Dict::Entry* entry = members_.find(name))
        return entry->value;
    if (!native_ || !native_->provide)
        return Value::unbound();
    if (const auto found = provided_.find(name); found != provided_.end())
        return found->second;
    const Value made = native_->provide(in_, const_cast<Class&>(*this), name).value_or(Value::unbound()).at({});
    in_.eraseLater(provided_, provided_.emplace(name, made).first->first);
    return made;
}

Value Class::memberAfter(const Class* after, Name name) const {
    in_.charge(order_.size() / 8);
    const Unknown* changed = nullptr;
    for (const Class* type : order_) {
        if (changed != nullptr && type == order_.back() && isOneOf(name, methodsToAdd))
            return Value::ofUnknown(*changed);
        if (const Value found = after == nullptr ? type->ownMember(name) : Value::unbound(); !found.isUnbound())
            return found;
        after = type == after ? nullptr : after;
        changed = changed != nullptr ? changed : type->members_.open();
    }
    return Value::unbound();
}

void Class::renewLookUp() const {
    static constexpr Name getAttribute = "__getattribute__";
    hasPlainLookUp_ = native_ || isBuiltInMethod(member(getAttribute), getAttribute);
    lookUpVersion_ = in_.classVersion();
}

std::optional<bool> Class::askAboutInstance(const Value& value, const Class* actual) {
    static constexpr Name hook = "__instancecheck__";
    if (!itsClass().judgesByClass || actual == nullptr || value.isUnknown())
        return askMetaclass(in_, self(), hook, value);
    if (std::exchange(verdictsVersion_, in_.classVersion()) != in_.classVersion())
        verdicts_.clear();
    if (const auto known = verdicts_.find(actual); known != verdicts_.end())
        return known->second;
    const std::size_t doubts = in_.doubts;
    const auto verdict = askMetaclass(in_, self(), hook, value);
    if (verdict && in_.doubts == doubts)
        verdicts_.emplace(actual, *verdict);
    return verdict;
}

Value Class::overriding(Name name) const {
    const Value found = member(name);
    const auto* method = found.as<NativeMethod>();
    return method != nullptr && &method->owner() == order_.back() ? Value::unbound() : found;
}

std::optional<Value> Class::gap(Name name) const {
    for (const Class* type : order_) {
        if (type->members_.open() != nullptr)
            return Value::ofUnknown(*type->members_.open());
        if (type->native_ && type->native_->isPartial)
            return in_.unmodelled(fmt::format("{}.{}", type->name_, name.text()));
    }
    return foreign;
}

std::vector<Value> Class::parts() const {
    return !native_ && !isSealed && madeAt.inUserCode() ? std::vector{Value::ofDict(members_)} : std::vector<Value>();
}

std::optional<Value> Class::call(Interpreter& in, const Arguments& arguments) {
    if (foreign)
        return callUnknown(in, *foreign, arguments);
    if (itsClass().native() != nullptr)
        return construct(in, arguments);
    return Instance::call(in, arguments);
}

Value Class::construct(Interpreter& in, const Arguments& arguments) {
    if (native_ && native_->constructor != nullptr)
        return runNative(in, *native_->constructor, self(), arguments);
    const Value create = member("__new__");
    const bool isPlain = create.isIdentical(order_.back()->member("__new__"));
    const Value result = isPlain ? makeInstance(in, *this)
                                 : invokeOn(in, bindMember(in, create, Value::unbound(), *this), self(), arguments);
    const Class* made = result.isUnknown() ? nullptr : classOf(in, result);
    if (made == nullptr || !made->derivesFrom(*this))
        return result;
    // Nobody can tell when that runs.
    if (const auto* finalizer = in.observer == nullptr ? made->member("__del__").as<Function>() : nullptr)
        abandon(in, finalizer->whole(), finalizer->globals(), in.unmodelled("when an object is deleted"));
    const Value initialise = made->overriding("__init__");
    if (initialise.isUnbound()) {
        if (const auto added = native_ ? std::nullopt : made->gap("__init__"))
            callUnknown(in, *added, arguments);
        else if (isPlain && (!arguments.positional.empty() || !arguments.keywords.empty()))
            in.raise("TypeError", fmt::format("{}() takes no arguments", name_));
        return result;
    }
    const Value returned = callMember(in, initialise, result, arguments);
    if (!returned.isNone() && !returned.isUnknown())
        in.raise("TypeError", fmt::format("{}.__init__() must return None, not {}", name_, returned.brief()));
    return result;
}

std::optional<Value> Class::attribute(Interpreter& in, Name name, Span) {
    return itsClass().native() != nullptr ? ownAttribute(in, name) : lookUpAttribute(in, self(), itsClass(), name);
}

std::optional<Value> Class::ownAttribute(Interpreter& in, Name name) {
    if (name.starts_with("__")) {
        if (name == "__name__")
            return in.intern(name_);
        if (name == "__class__" && !foreign)
            return Value::ofObject(itsClass());
        if (name == "__dict__" && !foreign && !native_)
            return Value::ofDict(members_);
        if (name == "__dict__" && this == &in.type(Type::Object))
            return membersOfObject(in);
        if ((name == "__mro__" || name == "__bases__") && !foreign)
            return tupleOf(in, name == "__mro__" ? order_ : bases_);
        if (name == "__base__" && !foreign && bases_.size() <= 1)
            return bases_.empty() ? Value() : Value::ofObject(*bases_.front());
        if (name == "__base__" || name == "__itemsize__" || name == "__type_params__" ||
            name.text().ends_with("offset__") || (name == "__annotations__" && members_.find(name) == nullptr))
            return in.unmodelled(fmt::format("the '{}' of a class", name.text()));
        if (name == "__qualname__" || name == "__dict__" || (name == "__module__" && native_ && !member(name).isStr()))
            return in.unmodelled(fmt::format("the '{}' of a class", name.text()))
                .ofKind(name == "__dict__" ? Value::Kind::Unknown : Value::Kind::Str);
    }
    const Value ofMetaclass = itsClass().member(name);
    if (isDataDescriptor(ofMetaclass))
        return bindMember(in, ofMetaclass, self(), itsClass());
    // A foreign base may turn plain values into something else, as Enum does.
    if (const Value found = member(name); !found.isUnbound() && (!foreign || found.as<Function>() != nullptr))
        return bindMember(in, found, Value::unbound(), *this);
    if (!ofMetaclass.isUnbound() && !foreign)
        return bindMember(in, ofMetaclass, self(), itsClass());
    const auto unknown = gap(name);
    in.doubts += unknown ? 1 : 0;
    return unknown;
}

std::optional<Value> Class::binary(Interpreter& in, const Operation& operation) {
    const auto isType = [](const Value& value) { return value.isNone() || value.object() != nullptr; };
    const bool isUnion = operation.op == Operator::Or && isType(operation.left) && isType(operation.right);
    return isUnion ? std::optional(TypeUnion::of(in, operation)) : std::nullopt;
}

Value Class::item(Interpreter& in, const Value& index) {
    if (const auto hook = ownAttribute(in, "__class_getitem__"))
        return invoke(in, *hook, {index});
    if (this == &in.type(Type::Type))
        return makeGenericAlias(in, self(), index);
    in.raise("TypeError", fmt::format("the class {} cannot be indexed", inQuotes(name_)));
}

Value makeGenericAlias(Interpreter& in, const Value& origin, const Value& index) {
    return in.make<GenericAlias>(origin, index);
}

Class* classOf(Interpreter& in, const Value& value) {
    if (const Instance* instance = value.instance())
        return &instance->itsClass();
    if (value.object() != nullptr)
        return value.object()->type(in);
    const Value::Kind kind = value.knownKind();
    if (kind == Value::Kind::Unknown)
        return nullptr;
    return &in.type(kind == Value::Kind::Set && value.sequence()->isFrozen ? Type::FrozenSet : static_cast<Type>(kind));
}

bool isInstance(Interpreter& in, const Value& value, const Value& types) {
    if (types.kind() == Value::Kind::Tuple)
        return holdsForAny(in, types, [&](const Value& type) { return isInstance(in, value, type); });
    const Class* actual = classOf(in, value);
    if (actual == nullptr)
        known(value);
    if (auto* wanted = known(types).as<Class>()) {
        if (actual == wanted)
            return true;
        if (const auto verdict = wanted->askAboutInstance(value, actual))
            return *verdict;
        if (actual == nullptr || actual->derivesFrom(*wanted))
            return actual != nullptr || wanted == &in.type(Type::Object);
        // A stand-in for an object of unknown class says which classes that may have.
        const auto verdict = value.instance() != nullptr ? callSpecial(in, value, "__is_a__", {types}) : std::nullopt;
        return verdict && isTrue(in, *verdict);
    }
    if (types.object() == nullptr)
        in.raise("TypeError", fmt::format("isinstance() needs a class, not {}", types.brief()));
    if (const auto verdict = callSpecial(in, types, "__instancecheck__", {value}))
        return isTrue(in, *verdict);
    const auto result = types.object()->hasInstance(in, value);
    if (!result)
        giveUp(in, fmt::format("whether {} is an instance of {}", value.brief(), types.brief()));
    return *result;
}

bool isSubclass(Interpreter& in, const Value& type, const Value& types) {
    if (types.kind() == Value::Kind::Tuple)
        return holdsForAny(in, types, [&](const Value& each) { return isSubclass(in, type, each); });
    const auto* derived = known(type).as<Class>();
    const auto* base = known(types).as<Class>();
    for (const Value& value : {type, types}) {
        if (value.as<Class>() == nullptr && classOf(in, value) != nullptr &&
            (value.instance() == nullptr || value.isIdentical(type)))
            in.raise("TypeError", fmt::format("issubclass() needs classes, not {}", value.brief()));
    }
    if (derived == nullptr || base == nullptr || (derived->foreign && !derived->derivesFrom(*base)))
        giveUp(in, "the bases of " + type.brief());
    return askMetaclass(in, types, "__subclasscheck__", type).value_or(derived->derivesFrom(*base));
}

} // namespace lint::python
