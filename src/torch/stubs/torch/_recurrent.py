# The functions behind the recurrent modules, which RETURNN's frontend calls directly.
from typing import Any

from torch._stubs import check_rank, derive, expect, expect_dtype, expect_shape
from torch.nn.utils.rnn import _packed_lengths


def _check_input(subject: str, input: Any, weight: Any) -> None:
    taken, given = weight.size(1), input.size(-1)
    expect(subject, given == taken, "takes {} features, but its input has {}", taken, given, input)
    expect_dtype(subject, input, weight, "its input and its weight")


def _cell(subject: str, input: Any, states: Any, weights: Any) -> Any:
    _check_input(subject, input, weights[0])
    shape = (input.size(0), weights[1].size(1))
    for state in states:
        expect_shape(subject, state, shape, "a state")
    return derive(shape, input, *states, *weights).contiguous()


def lstm_cell(input: Any, hx: Any, w_ih: Any, w_hh: Any, b_ih: Any = None, b_hh: Any = None) -> Any:
    state = _cell("lstm_cell()", input, hx, (w_ih, w_hh, b_ih, b_hh))
    return state, state.clone()


def gru_cell(input: Any, hx: Any, w_ih: Any, w_hh: Any, b_ih: Any = None, b_hh: Any = None) -> Any:
    return _cell("gru_cell()", input, [hx], (w_ih, w_hh, b_ih, b_hh))


def lstm(input: Any, *args: Any, **kwargs: Any) -> Any:
    is_packed = "batch_sizes" in kwargs or (len(args) > 0 and not isinstance(args[0], (tuple, list)))
    return (_packed_lstm if is_packed else _padded_lstm)(input, *args, **kwargs)


def _lstm_results(input: Any, hx: Any, params: Any, bidirectional: bool, sizes: Any) -> Any:
    _check_input("lstm()", input, params[0])
    width = params[1].size(1) * 2 if bidirectional else params[1].size(1)
    states = [derive((each.size(0), each.size(1), each.size(2)), input, *params) for each in hx]
    return derive((*sizes, width), input, *hx, *params), *states


def _padded_lstm(
    input: Any,
    hx: Any,
    params: Any,
    has_biases: bool,
    num_layers: int,
    dropout: float,
    train: bool,
    bidirectional: bool,
    batch_first: bool,
) -> Any:
    check_rank("lstm()", input, 3, 3, "RuntimeError")
    return _lstm_results(input, hx, params, bidirectional, (input.size(0), input.size(1)))


def _packed_lstm(
    data: Any,
    batch_sizes: Any,
    hx: Any,
    params: Any,
    has_biases: bool,
    num_layers: int,
    dropout: float,
    train: bool,
    bidirectional: bool,
) -> Any:
    _packed_lengths("lstm()", batch_sizes)
    return _lstm_results(data, hx, params, bidirectional, (data.size(0),))
