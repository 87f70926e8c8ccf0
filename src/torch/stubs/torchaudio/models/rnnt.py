from typing import Any

from torch._stubs import derive, expect_argument
from torchaudio.models.emformer import Emformer

from torch import nn


class _TimeReduction(nn.Module):
    def __init__(self, stride: int) -> None:
        super().__init__()
        self.stride = stride

    def forward(self, input: Any, lengths: Any) -> Any:
        batch, frames, width = input.shape
        return derive((batch, frames // self.stride, width * self.stride), input).contiguous(), lengths // self.stride


class _CustomLSTM(nn.Module):
    def __init__(
        self, input_dim: int, hidden_dim: int, layer_norm: bool = False, layer_norm_epsilon: float = 1e-5
    ) -> None:
        super().__init__()
        norm = nn.LayerNorm if layer_norm else nn.Identity
        self.x2g = nn.Linear(input_dim, 4 * hidden_dim, bias=not layer_norm)
        self.p2g = nn.Linear(hidden_dim, 4 * hidden_dim, bias=False)
        self.c_norm = norm(hidden_dim)
        self.g_norm = norm(4 * hidden_dim)
        self.hidden_dim = hidden_dim

    def forward(self, input: Any, state: Any) -> Any:
        """One step stands for all."""
        gates = self.x2g(input)
        hidden, cell = [input.new_zeros(input.size(1), self.hidden_dim)] * 2 if state is None else state
        step = self.g_norm(gates[0] + self.p2g(hidden))
        cell = self.c_norm(cell + step[:, : self.hidden_dim])
        return derive((input.size(0), *cell.shape), cell).contiguous(), [cell.tanh(), cell]


class _Transcriber:
    pass


class _EmformerEncoder(nn.Module, _Transcriber):
    def __init__(
        self,
        *,
        input_dim: int,
        output_dim: int,
        segment_length: int,
        right_context_length: int,
        time_reduction_input_dim: int,
        time_reduction_stride: int,
        **transformer: Any,
    ) -> None:
        super().__init__()
        stride = time_reduction_stride
        width = time_reduction_input_dim * stride
        self.input_linear = nn.Linear(input_dim, time_reduction_input_dim, bias=False)
        self.time_reduction = _TimeReduction(stride)
        self.transformer = Emformer(
            width,
            segment_length=segment_length // stride,
            right_context_length=right_context_length // stride,
            **{name.removeprefix("transformer_"): value for name, value in transformer.items()},
        )
        self.output_linear = nn.Linear(width, output_dim)
        self.layer_norm = nn.LayerNorm(output_dim)

    def forward(self, input: Any, lengths: Any) -> Any:
        x, lengths = self.transformer(*self.time_reduction(self.input_linear(input), lengths))
        return self.layer_norm(self.output_linear(x)), lengths

    def infer(self, input: Any, lengths: Any, states: Any) -> Any:
        x, lengths, states = self.transformer.infer(*self.time_reduction(self.input_linear(input), lengths), states)
        return self.layer_norm(self.output_linear(x)), lengths, states


class _Predictor(nn.Module):
    def __init__(
        self,
        num_symbols: int,
        output_dim: int,
        symbol_embedding_dim: int,
        num_lstm_layers: int,
        lstm_hidden_dim: int,
        lstm_layer_norm: bool = False,
        lstm_layer_norm_epsilon: float = 1e-5,
        lstm_dropout: float = 0.0,
    ) -> None:
        super().__init__()
        widths = [symbol_embedding_dim] + [lstm_hidden_dim] * num_lstm_layers
        self.embedding = nn.Embedding(num_symbols, symbol_embedding_dim)
        self.input_layer_norm = nn.LayerNorm(symbol_embedding_dim)
        self.lstm_layers = nn.ModuleList(_CustomLSTM(width, lstm_hidden_dim, lstm_layer_norm) for width in widths[:-1])
        self.dropout = nn.Dropout(lstm_dropout)
        self.linear = nn.Linear(lstm_hidden_dim, output_dim)
        self.output_layer_norm = nn.LayerNorm(output_dim)
        self.lstm_dropout = lstm_dropout

    def forward(self, input: Any, lengths: Any, state: Any = None) -> Any:
        x = self.input_layer_norm(self.embedding(input.permute(1, 0)))
        states = []
        for at, layer in enumerate(self.lstm_layers):
            x, last = layer(x, None if state is None else state[at])
            x = self.dropout(x)
            states.append(last)
        return self.output_layer_norm(self.linear(x)).transpose(0, 1), lengths, states


class _Joiner(nn.Module):
    def __init__(self, input_dim: int, output_dim: int, activation: str = "relu") -> None:
        super().__init__()
        expect_argument("the joiner", activation in ("relu", "tanh"), "has no activation '{}'", activation)
        self.linear = nn.Linear(input_dim, output_dim)
        self.activation = nn.ReLU() if activation == "relu" else nn.Tanh()

    def forward(self, source_encodings: Any, source_lengths: Any, target_encodings: Any, target_lengths: Any) -> Any:
        lattice = source_encodings.unsqueeze(2) + target_encodings.unsqueeze(1)
        return self.linear(self.activation(lattice)), source_lengths, target_lengths


class RNNT(nn.Module):
    """The parts may be the user's own, and get their arguments by keyword."""

    def __init__(self, transcriber: Any, predictor: Any, joiner: Any) -> None:
        super().__init__()
        self.transcriber = transcriber
        self.predictor = predictor
        self.joiner = joiner

    def forward(
        self, sources: Any, source_lengths: Any, targets: Any, target_lengths: Any, predictor_state: Any = None
    ) -> Any:
        frames, frame_counts = self.transcriber(input=sources, lengths=source_lengths)
        labels, label_counts, state = RNNT.predict(self, targets, target_lengths, predictor_state)
        return *RNNT.join(self, frames, frame_counts, labels, label_counts), state

    def transcribe(self, sources: Any, source_lengths: Any) -> Any:
        return self.transcriber(sources, source_lengths)

    def transcribe_streaming(self, sources: Any, source_lengths: Any, state: Any) -> Any:
        return self.transcriber.infer(sources, source_lengths, state)

    def predict(self, targets: Any, target_lengths: Any, state: Any) -> Any:
        return self.predictor(input=targets, lengths=target_lengths, state=state)

    def join(self, source_encodings: Any, source_lengths: Any, target_encodings: Any, target_lengths: Any) -> Any:
        frames = {"source_encodings": source_encodings, "source_lengths": source_lengths}
        scores, frame_counts, label_counts = self.joiner(
            **frames, target_encodings=target_encodings, target_lengths=target_lengths
        )
        return scores, frame_counts, label_counts


def emformer_rnnt_model(
    *,
    encoding_dim: int,
    num_symbols: int,
    symbol_embedding_dim: int,
    num_lstm_layers: int,
    lstm_layer_norm: bool,
    lstm_layer_norm_epsilon: float,
    lstm_dropout: float,
    **encoder: Any,
) -> Any:
    width = symbol_embedding_dim
    lstm = (num_lstm_layers, width, lstm_layer_norm, lstm_layer_norm_epsilon, lstm_dropout)
    return RNNT(
        _EmformerEncoder(output_dim=encoding_dim, **encoder),
        _Predictor(num_symbols, encoding_dim, width, *lstm),
        _Joiner(encoding_dim, num_symbols),
    )


def emformer_rnnt_base(num_symbols: int) -> Any:
    sizes = {"num_heads": 8, "ffn_dim": 2048, "num_layers": 20, "activation": "gelu", "left_context_length": 30}
    encoder = _EmformerEncoder(
        input_dim=80,
        output_dim=1024,
        segment_length=16,
        right_context_length=4,
        time_reduction_input_dim=128,
        time_reduction_stride=4,
        **sizes,
    )
    return RNNT(encoder, _Predictor(num_symbols, 1024, 512, 3, 512, True), _Joiner(1024, num_symbols))
