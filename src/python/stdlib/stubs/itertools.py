from typing import Any


def count(start: Any = 0, step: Any = 1) -> Any:
    while True:
        yield start
        start = start + step


def cycle(iterable: Any, /) -> Any:
    seen = []
    for item in iterable:
        seen.append(item)
        yield item
    while seen:
        yield from seen


def repeat(object: Any, times: Any = None) -> Any:
    return cycle([object]) if times is None else (object for _ in range(times))


def accumulate(iterable: Any, func: Any = None, *, initial: Any = None) -> Any:
    total = initial
    has_total = initial is not None
    if has_total:
        yield total
    for item in iterable:
        if has_total:  # noqa: SIM108
            total = total + item if func is None else func(total, item)
        else:
            total = item
        has_total = True
        yield total


def _flatten(iterables: Any, /) -> Any:
    for iterable in iterables:
        yield from iterable


def chain(*iterables: Any) -> Any:
    return _flatten(iterables)


chain.__dict__["from_iterable"] = _flatten


def compress(data: Any, selectors: Any) -> Any:
    return (item for item, keep in zip(data, selectors) if keep)


def dropwhile(predicate: Any, iterable: Any, /) -> Any:
    is_dropping = True
    for item in iterable:
        is_dropping = is_dropping and predicate(item)
        if not is_dropping:
            yield item


def takewhile(predicate: Any, iterable: Any, /) -> Any:
    for item in iterable:
        if not predicate(item):
            return
        yield item


def filterfalse(function: Any, iterable: Any, /) -> Any:
    return (item for item in iterable if not (item if function is None else function(item)))


def starmap(function: Any, iterable: Any, /) -> Any:
    return (function(*arguments) for arguments in iterable)


def islice(iterable: Any, /, *bounds: Any) -> Any:
    start, stop, step = (0, bounds[0], 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    start = start or 0
    places = count() if stop is None else range(max(start, stop))
    return (item for at, item in zip(places, iterable) if at >= start and (at - start) % (step or 1) == 0)


def pairwise(iterable: Any, /) -> Any:
    last: tuple[Any, ...] = ()
    for item in iterable:
        if last:
            yield (*last, item)
        last = (item,)


def batched(iterable: Any, n: int) -> Any:
    items = iter(iterable)
    while batch := tuple(islice(items, n)):
        yield batch


def zip_longest(*iterables: Any, fillvalue: Any = None) -> Any:
    sources = [iter(each) for each in iterables]
    while True:
        row = [list(islice(source, 1)) for source in sources]
        if not any(row):
            return
        yield tuple([found[0] if found else fillvalue for found in row])


def tee(iterable: Any, n: int = 2, /) -> Any:
    source = iter(iterable)
    seen: list[Any] = []

    def follow() -> Any:
        for at in count():
            if at == len(seen):
                seen.extend(islice(source, 1))
            if at == len(seen):
                return
            yield seen[at]

    return tuple([follow() for _ in range(n)])


def groupby(iterable: Any, key: Any = None) -> Any:
    source = ((item if key is None else key(item), item) for item in iterable)
    ahead: list[Any] = []
    current = 0

    def peek() -> bool:
        if not ahead:
            ahead.extend(islice(source, 1))
        return bool(ahead)

    def group(number: int, wanted: Any) -> Any:
        while number == current and peek() and ahead[0][0] == wanted:
            yield ahead.pop()[1]

    while peek():
        wanted = ahead[0][0]
        yield wanted, group(current, wanted)
        current += 1
        while peek() and ahead[0][0] == wanted:
            ahead.pop()


def _extended(starts: Any, pool: Any) -> Any:
    return ((*start, item) for start in starts for item in pool)


def product(*iterables: Any, repeat: int = 1) -> Any:
    rows = iter([()])
    for pool in [tuple(each) for each in iterables] * repeat:
        rows = _extended(rows, pool)
    return rows


def _choices(pool: Any, length: int, left_after: Any) -> Any:
    if length == 0:
        yield ()
        return
    for at, item in enumerate(pool):
        for rest in _choices(left_after(pool, at), length - 1, left_after):
            yield (item, *rest)


def combinations(iterable: Any, r: int) -> Any:
    return _choices(tuple(iterable), r, lambda pool, at: pool[at + 1 :])


def combinations_with_replacement(iterable: Any, r: int) -> Any:
    return _choices(tuple(iterable), r, lambda pool, at: pool[at:])


def permutations(iterable: Any, r: Any = None) -> Any:
    items = tuple(iterable)
    return _choices(items, len(items) if r is None else r, lambda pool, at: pool[:at] + pool[at + 1 :])
