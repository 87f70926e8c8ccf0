// The parts of the standard library that are shortest to model in Python itself.
#include "python/eval/frame.hpp"
#include "python/stdlib/library.hpp"

namespace lint::python {
namespace {

constexpr std::string_view itertools = R"(
def accumulate(iterable, func=lambda a, b: a + b, *, initial=None):
    totals = [] if initial is None else [initial]
    for item in iterable:
        totals.append(func(totals[-1], item) if totals else item)
    return iter(totals)

def cycle(iterable):
    items = list(iterable)
    while items:
        yield from items

def islice(iterable, *bounds):
    start, stop, step = (0, bounds[0], 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    start, step = start or 0, step or 1
    items = iter(iterable)
    for index, item in enumerate(items) if stop is None else zip(range(stop), items):
        if index >= start and (index - start) % step == 0:
            yield item

def pairwise(iterable):
    items = list(iterable)
    return zip(items, items[1:])

def zip_longest(*iterables, fillvalue=None):
    lists = [list(each) for each in iterables]
    longest = max(map(len, lists), default=0)
    return zip(*[each + [fillvalue] * (longest - len(each)) for each in lists])

def repeat(object, times=None):
    return cycle([object]) if times is None else iter([object] * times)

def flatten(iterables):
    for iterable in iterables:
        yield from iterable

def chain(*iterables):
    return flatten(iterables)

chain.from_iterable = flatten
)";

constexpr std::string_view functools = R"(
def cache(function):
    results = {}
    def cached(*args, **kwargs):
        key = args, tuple(kwargs.items())
        if key not in results:
            results[key] = function(*args, **kwargs)
        return results[key]
    cached.cache_clear = results.clear
    cached.cache_info = __import__("functools").cache_info
    return cached

def lru_cache(maxsize=128, typed=False):
    return cache(maxsize) if callable(maxsize) else cache
)";

constexpr std::string_view operators = R"(
def itemgetter(*keys):
    return lambda value: value[keys[0]] if len(keys) == 1 else tuple(value[key] for key in keys)
)";

constexpr std::string_view contextlib = R"(
class nullcontext:
    def __init__(self, enter_result=None):
        self.enter_result = enter_result
    def __enter__(self):
        return self.enter_result
    def __exit__(self, *details):
        return False

class suppress:
    def __init__(self, *exceptions):
        self.exceptions = exceptions
    def __enter__(self):
        return None
    def __exit__(self, kind, exception, traceback):
        return isinstance(exception, self.exceptions)
)";

constexpr std::string_view abc = R"(
class ABC:
    pass

def abstractmethod(function):
    return function
)";

constexpr std::string_view types = R"(
class SimpleNamespace:
    def __init__(self, mapping=(), /, **entries):
        vars(self).update(mapping, **entries)
    def __eq__(self, other):
        return isinstance(other, SimpleNamespace) and vars(self) == vars(other)
)";

constexpr std::string_view sys = R"(
import sys

class Version:
    major = 3
    def __getattr__(self, name):
        return sys.version
    def __getitem__(self, index):
        return 3 if index == 0 else sys.version
    def __eq__(self, other):
        return len(other) == 5 and sys.version
    def __gt__(self, other):
        return other <= (3, 8) or sys.version
    def __lt__(self, other):
        return other > (3, 8) and sys.version
    def __len__(self):
        return 5

version_info = Version()
)";

constexpr std::string_view dataclasses = R"(
absent = object()

class field:
    def __init__(self, *, default=absent, default_factory=None, init=True, compare=True, kw_only=None, **others):
        self.default, self.default_factory = default, default_factory
        self.init, self.compare, self.kw_only = init, compare, kw_only

def initialise(self, /, *args, **kwargs):
    wanted = {name: each for name, each in self._dataclass_fields.items() if each.init}
    positional = [name for name, each in wanted.items() if not each.kw_only]
    if len(args) > len(positional):
        raise TypeError(f"{type(self).__name__}() gets too many positional arguments")
    given = dict(**dict(zip(positional, args)), **kwargs)
    for name in given:
        if name not in wanted:
            raise TypeError(f"{type(self).__name__}() has no field {name}")
    for name, each in self._dataclass_fields.items():
        if name in given:
            setattr(self, name, given[name])
        elif each.default_factory is not None:
            setattr(self, name, each.default_factory())
        elif each.default is not absent:
            setattr(self, name, each.default)
        elif each.init:
            raise TypeError(f"{type(self).__name__}() gets no value for {name}")
    self._dataclass_finish()

def are_equal(self, other):
    names = [name for name, each in self._dataclass_fields.items() if each.compare]
    return type(self) is type(other) and all(getattr(self, name) == getattr(other, name) for name in names)

def dataclass(cls=None, /, *, init=True, eq=True, kw_only=False, **others):
    if cls is None:
        return lambda cls: dataclass(cls, init=init, eq=eq, kw_only=kw_only)
    own = vars(cls)
    found = {}
    for base in reversed(cls.__mro__[:-1]):
        found.update(vars(base).get("_dataclass_fields", {}))
    for name in own.get("__annotations__", {}):
        each = getattr(cls, name, absent)
        each = each if isinstance(each, field) else field(default=each)
        each.kw_only = kw_only if each.kw_only is None else each.kw_only
        if each.default is not absent:
            setattr(cls, name, each.default)
        found[name] = each
    cls._dataclass_fields = found
    cls._dataclass_finish = lambda self: None
    for base in reversed(cls.__mro__[:-1]):
        if "__post_init__" in vars(base):
            cls._dataclass_finish = lambda self: self.__post_init__()
    if init and "__init__" not in own:
        cls.__init__ = initialise
    if eq and "__eq__" not in own:
        cls.__eq__ = are_equal
    return cls

def replace(obj, /, **changes):
    kept = {name: getattr(obj, name) for name, each in obj._dataclass_fields.items() if each.init}
    return type(obj)(**{**kept, **changes})

def asdict(obj, *, dict_factory=dict):
    if isinstance(obj, (list, tuple)):
        return type(obj)(asdict(item, dict_factory=dict_factory) for item in obj)
    if isinstance(obj, dict):
        return {key: asdict(item, dict_factory=dict_factory) for key, item in obj.items()}
    if isinstance(obj, (int, float)) or not hasattr(obj, "_dataclass_fields"):
        return obj
    return dict_factory([(name, asdict(getattr(obj, name), dict_factory=dict_factory)) for name in obj._dataclass_fields])
)";

struct Source {
    std::string_view module;
    std::string_view names;
    std::string_view code;
};

constexpr Source sources[]{
    {"abc", "ABC abstractmethod", abc},
    {"contextlib", "nullcontext suppress", contextlib},
    {"dataclasses", "asdict dataclass field replace", dataclasses},
    {"functools", "cache lru_cache", functools},
    {"itertools", "accumulate chain cycle islice pairwise repeat zip_longest", itertools},
    {"operator", "itemgetter", operators},
    {"sys", "version_info", sys},
    {"types", "SimpleNamespace", types},
};

} // namespace

std::optional<Value> InterpretedLibrary::member(Interpreter& in, std::string_view module, std::string_view name) {
    for (const Source& source : sources) {
        if (source.module != module || !isOneOf(name, source.names))
            continue;
        if (globals_ == nullptr) {
            const Scoped nowhere(in.now.span, Span());
            Dict& globals = *in.makeNamespace().dict();
            Frame(in, globals, nullptr).runModule(in.parseString(source.code, false));
            globals_ = &globals;
        }
        if (const Dict::Entry* entry = globals_->find(name))
            return entry->value.at(in.now.span);
    }
    return std::nullopt;
}

void placeInUserCode(Raised& raised) {
    for (; !raised.where.valid() && raised.calls != nullptr; raised.calls = raised.calls->caller)
        raised.where = raised.calls->span;
}

} // namespace lint::python
