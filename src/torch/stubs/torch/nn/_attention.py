from typing import Any

from _native import is_unknown
from torch._stubs import (
    cast_for,
    check_batch_first,
    check_padding_mask,
    check_rank,
    derive,
    expect,
    expect_argument,
    expect_causal_mask,
    expect_dtype,
    expect_shape,
    note_unmasked_keys,
)
from torch.nn._basic import NonDynamicallyQuantizableLinear
from torch.nn._module import Module
from torch.nn.parameter import _weight

import torch

_subject = "MultiheadAttention"
_weight_names = (
    "in_proj_weight",
    "q_proj_weight",
    "k_proj_weight",
    "v_proj_weight",
    "in_proj_bias",
    "bias_k",
    "bias_v",
)


def _check_mask(mask: Any, shape: Any, role: str) -> None:
    is_usable = (mask.dtype == torch.bool) | mask.is_floating_point()
    message = "needs {} of bool or floats, but gets {}"
    expect(_subject, is_usable, message, role, str(mask.dtype)[6:], mask, error="AssertionError", rule="dtype-mismatch")
    expect_shape(_subject, mask, shape, role)


def _cast_once(inputs: Any) -> Any:
    """A tensor that serves twice is projected once."""
    query, key, value = inputs
    cast = [cast_for("linear", query)]
    cast.append(cast[0] if key is query else cast_for("linear", key))
    return [*cast, cast[1] if value is key else cast_for("linear", value)]


def _attend(inputs: Any, widths: Any, heads: int, masks: Any, weights: Any, batch_first: bool, options: Any) -> Any:
    """The output before its projection, with the frames first, and the attention weights that were asked for."""
    added_keys, dropout, need_weights, average = options
    query, key, value = inputs = _cast_once(inputs)
    weights = cast_for("linear", weights)
    key_padding_mask, attn_mask = masks
    rank = check_rank(_subject, query, 2, 3, "AssertionError")
    for index, role in enumerate(("query", "key", "value")):
        taken, given = widths[index], inputs[index].size(-1)
        check_rank(_subject, inputs[index], rank or 2, rank or 3, "AssertionError")
        expect(_subject, given == taken, "takes {} features, but its {} has {}", taken, role, given, inputs[index])
        expect_dtype(_subject, inputs[index], weights[0], f"its {role} and its weight")
    if rank is None:
        sources = [*inputs, *weights, *masks]
        return derive((..., widths[0]), *sources), derive((...,), *sources) if need_weights else None
    time = 1 if batch_first and rank == 3 else 0
    frames, keys = query.size(time), key.size(time)
    batch: Any = (query.size(1 - time),) if rank == 3 else ()
    if rank == 3:
        check_batch_first(_subject, query, frames, batch[0], batch_first)
    expect(_subject, keys == value.size(time), "gets {} keys and {} values", keys, value.size(time), key, value)
    for each in (key, value) if batch else ():
        message = "gets a batch of {} queries and one of {} keys or values, on axis {}"
        expect(_subject, each.size(1 - time) == batch[0], message, batch[0], each.size(1 - time), 1 - time, query, each)
    if not is_unknown(key_padding_mask) and key_padding_mask is not None:
        _check_mask(key_padding_mask, (*batch, keys), "a 'key_padding_mask'")
        check_padding_mask(_subject, key_padding_mask)
    if not is_unknown(attn_mask) and attn_mask is not None:
        per_head = (batch[0] * heads if batch else heads,) if check_rank(_subject, attn_mask, 2, 3) == 3 else ()
        _check_mask(attn_mask, (*per_head, frames, keys), "an 'attn_mask'")
    if not any(is_unknown(mask) or mask is not None for mask in masks):
        note_unmasked_keys(_subject, key, keys)
    # The queries, keys and values of all heads.
    projected = derive((frames + 2 * keys, *batch, widths[0]), *inputs, *weights, keeps=[*inputs, *weights])
    if not need_weights:  # A fused kernel runs, which never holds the scores.
        return derive((frames, *batch, widths[0]), projected, *masks, dtype=query.dtype, keeps=[projected]), None
    scores = derive((*batch, heads, frames, keys + added_keys), projected, *masks, dtype=query.dtype, keeps=[projected])
    attention = torch.nn.functional.dropout(scores.softmax(-1), dropout, True)
    kept = [cast_for("bmm", attention), projected]
    return derive((frames, *batch, widths[0]), *kept, keeps=kept), attention.mean(-3) if average else attention


def _check_hint(is_causal: bool, attn_mask: Any) -> None:
    if not is_unknown(is_causal) and not is_unknown(attn_mask) and is_causal and attn_mask is None:
        expect_causal_mask(_subject)


def multi_head_attention_forward(
    query: Any,
    key: Any,
    value: Any,
    embed_dim_to_check: int,
    num_heads: int,
    in_proj_weight: Any,
    in_proj_bias: Any,
    bias_k: Any,
    bias_v: Any,
    add_zero_attn: bool,
    dropout_p: float,
    out_proj_weight: Any,
    out_proj_bias: Any,
    training: bool = True,
    key_padding_mask: Any = None,
    need_weights: bool = True,
    attn_mask: Any = None,
    use_separate_proj_weight: bool = False,
    q_proj_weight: Any = None,
    k_proj_weight: Any = None,
    v_proj_weight: Any = None,
    static_k: Any = None,
    static_v: Any = None,
    average_attn_weights: bool = True,
    is_causal: bool = False,
) -> Any:
    if static_k is not None or static_v is not None:
        return derive((..., out_proj_weight.size(0)), query, out_proj_weight), derive((...,), query, out_proj_weight)
    _check_hint(is_causal, attn_mask)
    projections = [q_proj_weight, k_proj_weight, v_proj_weight] if use_separate_proj_weight else [in_proj_weight] * 3
    widths = [each.size(1) for each in projections]
    added_keys = (bias_k is not None) + bool(add_zero_attn)
    masks = (key_padding_mask, attn_mask)
    sources = [*projections, in_proj_bias, bias_k, bias_v]
    options = (added_keys, dropout_p if training else 0.0, need_weights, average_attn_weights)
    output, weights = _attend((query, key, value), widths, num_heads, masks, sources, False, options)
    return torch.nn.functional.linear(output, out_proj_weight, out_proj_bias), weights


class MultiheadAttention(Module):
    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: Any = None,
        vdim: Any = None,
        batch_first: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        subject = _subject + "()"
        expect_argument(subject, num_heads > 0, "needs a positive number of heads, not {}", num_heads)
        message = "cannot divide {} features among {} heads"
        expect(subject, embed_dim % num_heads == 0, message, embed_dim, num_heads, error="AssertionError")
        self.embed_dim = embed_dim
        self.kdim = embed_dim if kdim is None else kdim
        self.vdim = embed_dim if vdim is None else vdim
        self.num_heads = num_heads
        self.head_dim = embed_dim // num_heads
        self.dropout = dropout
        self.batch_first = batch_first
        self.add_zero_attn = add_zero_attn
        is_joint = (kdim is None or kdim == embed_dim) and (vdim is None or vdim == embed_dim)
        self._qkv_same_embed_dim = is_joint
        shapes = {
            "in_proj_weight": (3 * embed_dim, embed_dim) if is_joint else None,
            "q_proj_weight": None if is_joint else (embed_dim, embed_dim),
            "k_proj_weight": None if is_joint else (embed_dim, self.kdim),
            "v_proj_weight": None if is_joint else (embed_dim, self.vdim),
            "in_proj_bias": (3 * embed_dim,) if bias else None,
            "bias_k": (1, 1, embed_dim) if add_bias_kv else None,
            "bias_v": (1, 1, embed_dim) if add_bias_kv else None,
        }
        for name, shape in shapes.items():
            self._parameters[name] = None if shape is None else _weight(self, shape, device, dtype)
        self.out_proj = NonDynamicallyQuantizableLinear(embed_dim, embed_dim, bias, device, dtype)

    def _reset_parameters(self) -> None:
        pass

    def forward(
        self,
        query: Any,
        key: Any,
        value: Any,
        key_padding_mask: Any = None,
        need_weights: bool = True,
        attn_mask: Any = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> Any:
        if self.training:  # Otherwise a fused kernel may run, which does not ask.
            _check_hint(is_causal, attn_mask)
        added_keys = (self.bias_k is not None) + bool(self.add_zero_attn)
        output, weights = _attend(
            (query, key, value),
            (self.embed_dim, self.kdim, self.vdim),
            self.num_heads,
            (key_padding_mask, attn_mask),
            [weight for name in _weight_names if (weight := getattr(self, name)) is not None],
            self.batch_first,
            (added_keys, self.dropout if self.training else 0.0, need_weights, average_attn_weights),
        )
        output = torch.nn.functional.linear(output, self.out_proj.weight, self.out_proj.bias)
        if not self.training:  # The fused kernel has a layout of its own.
            output = derive((..., self.embed_dim) if is_unknown(output.ndim) else output.shape, output)
        if self.batch_first and check_rank(_subject, output, 2, 3) == 3:
            output = output.transpose(0, 1)
        return output, weights
