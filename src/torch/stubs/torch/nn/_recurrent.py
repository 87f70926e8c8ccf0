from typing import Any

from _native import is_unknown
from torch._recurrent import _cell, _check_input, _recur
from torch._stubs import cast_for, check_batch_first, check_rank, derive, expect, expect_argument, expect_shape
from torch.nn._basic import _Weighted
from torch.nn.parameter import _weight
from torch.nn.utils.rnn import PackedSequence, _packed_lengths

_gates = {"LSTM": 4, "GRU": 3, "RNN_TANH": 1, "RNN_RELU": 1}


def _pair_of_states(subject: str, hx: Any) -> Any:
    expect(subject, len(hx) >= 2, "needs a pair of states, but gets {}", hx)
    return [hx[0], hx[1]]


class RNNBase(_Weighted):
    def __init__(
        self,
        mode: str,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        subject = type(self).__name__ + "()"
        is_rate = isinstance(dropout, (int, float)) and not isinstance(dropout, bool) and 0 <= dropout <= 1
        expect_argument(subject, is_rate, "needs a dropout from 0 to 1, but gets {}", dropout)
        expect_argument(subject, hidden_size > 0, "needs a positive 'hidden_size', not {}", hidden_size)
        expect_argument(subject, num_layers > 0, "needs a positive 'num_layers', not {}", num_layers)
        expect_argument(subject, 0 <= proj_size < hidden_size, "cannot project {} units to {}", hidden_size, proj_size)
        expect_argument(subject, mode == "LSTM" or proj_size == 0, "takes no 'proj_size'")
        self.__dict__.update(
            mode=mode,
            input_size=input_size,
            hidden_size=hidden_size,
            num_layers=num_layers,
            bias=bias,
            batch_first=batch_first,
            dropout=dropout,
            bidirectional=bidirectional,
            proj_size=proj_size,
            _all_weights=[],
            _flat_weights_names=[],
        )
        for layer in range(num_layers):
            for suffix in ("", "_reverse") if bidirectional else ("",):
                self._add_layer(f"_l{layer}{suffix}", input_size if layer == 0 else self._width(), device, dtype)
        self.reset_parameters()

    def _width(self) -> Any:
        units = self.proj_size or self.hidden_size
        return 2 * units if self.bidirectional else units

    def _add_layer(self, suffix: str, taken: int, device: Any, dtype: Any) -> None:
        gates = _gates[self.mode] * self.hidden_size
        shapes: Any = {"weight_ih": (gates, taken), "weight_hh": (gates, self.proj_size or self.hidden_size)}
        if self.bias:
            shapes.update(bias_ih=(gates,), bias_hh=(gates,))
        if self.proj_size:
            shapes["weight_hr"] = (self.proj_size, self.hidden_size)
        for name, shape in shapes.items():
            self._parameters[name + suffix] = _weight(self, shape, device, dtype)
        self._all_weights.append([name + suffix for name in shapes])
        self._flat_weights_names.extend(self._all_weights[-1])

    @property
    def all_weights(self) -> Any:
        return [[getattr(self, name) for name in names] for names in self._all_weights]

    @property
    def _flat_weights(self) -> Any:
        return [getattr(self, name) for name in self._flat_weights_names]

    def flatten_parameters(self) -> None:
        pass

    _init_flat_weights = _update_flat_weights = flatten_parameters

    def _run(self, data: Any, sizes: Any, batch: Any, hx: Any) -> Any:
        """`batch` holds the batch size, nothing for a single sequence, or is None where the rank is not known."""
        subject = type(self).__name__
        count = 2 * self.num_layers if self.bidirectional else self.num_layers
        widths = [self.proj_size or self.hidden_size, self.hidden_size][: 2 if self.mode == "LSTM" else 1]
        shapes = [(..., width) if batch is None else (count, *batch, width) for width in widths]
        given: Any = []
        if not is_unknown(hx) and hx is not None and batch is not None:
            given = _pair_of_states(subject, hx) if self.mode == "LSTM" else [hx]
        output = _recur(subject, data, self._flat_weights, (*sizes, self._width()), count * self.hidden_size, given)
        for index, state in enumerate(given):
            expect_shape(subject, state, shapes[index], "a state")
            # cuDNN refuses it. The state of a packed batch is copied when it is sorted.
            if not is_unknown(state) and len(sizes) > 1 and state.is_cuda is True:
                message = "gets a state of shape {} that is not contiguous, which the GPU refuses; call contiguous()"
                expect(subject, state.is_contiguous(), message, state, rule="device-mismatch")
        states = [derive(shape, output).contiguous() for shape in shapes]
        return output, tuple(states) if self.mode == "LSTM" else states[0]

    def forward(self, input: Any, hx: Any = None) -> Any:
        subject = type(self).__name__
        if is_unknown(input):
            return input, self._run(input, (...,), None, hx)[1]
        is_packed = isinstance(input, PackedSequence)
        data = input.data if is_packed else input
        rank = check_rank(subject, data, 2, 2 if is_packed else 3)
        if is_packed:
            output, states = self._run(
                data, (data.size(0),), (_packed_lengths(subject, input.batch_sizes).size(0),), hx
            )
            return PackedSequence(output, *input[1:]), states
        if rank is None:
            return self._run(data, (...,), None, hx)
        is_swapped = rank == 3 and self.batch_first
        frames = data.size(1 if is_swapped else 0)
        batch: Any = () if rank == 2 else (data.size(0 if is_swapped else 1),)
        output, states = self._run(data, (frames, *batch), batch, hx)
        expect(subject, frames > 0, "gets no frames, in shape {}", data)
        if rank == 3:
            check_batch_first(subject, data, frames, batch[0], self.batch_first)
        output = output.contiguous()
        return output.transpose(0, 1) if is_swapped else output, states


class LSTM(RNNBase):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__("LSTM", *args, **kwargs)


class GRU(RNNBase):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__("GRU", *args, **kwargs)


class RNN(RNNBase):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        nonlinearity: str = "tanh",
        *args: Any,
        **kwargs: Any,
    ) -> None:
        expect_argument("RNN()", nonlinearity in ("tanh", "relu"), "takes 'tanh' or 'relu', not '{}'", nonlinearity)
        super().__init__("RNN_" + nonlinearity.upper(), input_size, hidden_size, num_layers, *args, **kwargs)
        self.nonlinearity = nonlinearity


class RNNCellBase(_Weighted):
    def __init__(
        self, input_size: int, hidden_size: int, bias: bool, num_chunks: int, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__()
        self.input_size = input_size
        self.hidden_size = hidden_size
        self.bias = bias
        gates = num_chunks * hidden_size
        self._parameters["weight_ih"] = _weight(self, (gates, input_size), device, dtype)
        self._parameters["weight_hh"] = _weight(self, (gates, hidden_size), device, dtype)
        for name in ("bias_ih", "bias_hh"):
            self._parameters[name] = _weight(self, (gates,), device, dtype) if bias else None
        self.reset_parameters()

    def _step(self, input: Any, states: Any) -> Any:
        subject = type(self).__name__
        weights = [self.weight_ih, self.weight_hh, self.bias_ih, self.bias_hh]
        rank = check_rank(subject, input, 1, 2)
        if rank == 2:
            return _cell(subject, input, states, weights)
        input, *weights = cast_for("lstm_cell", [input, *weights])
        _check_input(subject, input, weights[0])
        for state in states if rank == 1 else ():
            expect_shape(subject, state, (self.hidden_size,), "a state")
        return derive((self.hidden_size,) if rank == 1 else (..., self.hidden_size), input, *states, *weights)


class LSTMCell(RNNCellBase):
    def __init__(
        self, input_size: int, hidden_size: int, bias: bool = True, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__(input_size, hidden_size, bias, 4, device, dtype)

    def forward(self, input: Any, hx: Any = None) -> Any:
        state = self._step(input, [] if hx is None else _pair_of_states("LSTMCell", hx))
        return state, state.clone()


class GRUCell(RNNCellBase):
    def __init__(
        self, input_size: int, hidden_size: int, bias: bool = True, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__(input_size, hidden_size, bias, 3, device, dtype)

    def forward(self, input: Any, hx: Any = None) -> Any:
        return self._step(input, [] if hx is None else [hx])


class RNNCell(RNNCellBase):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        nonlinearity: str = "tanh",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias, 1, device, dtype)
        self.nonlinearity = nonlinearity

    def forward(self, input: Any, hx: Any = None) -> Any:
        return self._step(input, [] if hx is None else [hx])
