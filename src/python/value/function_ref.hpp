#pragma once

#include <type_traits>
#include <utility>

namespace lint::python {

template <typename Signature>
class FunctionRef;

/// C++26's `std::function_ref`: a callable that is borrowed for the length of a call, and so allocates nothing.
template <typename Result, typename... Parameters>
class FunctionRef<Result(Parameters...)> {
public:
    template <typename Callable>
    requires(!std::is_same_v<Callable, FunctionRef>) FunctionRef(const Callable& callable)
        : callable_(&callable), run_([](const void* pointer, Parameters... arguments) -> Result {
              return (*static_cast<const Callable*>(pointer))(std::forward<Parameters>(arguments)...);
          }) {}

    Result operator()(Parameters... arguments) const { return run_(callable_, std::forward<Parameters>(arguments)...); }

private:
    const void* callable_;
    Result (*run_)(const void*, Parameters...);
};

} // namespace lint::python
