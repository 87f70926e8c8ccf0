# `batch_sizes` of a packed sequence has the attribute `_packing`: the lengths, and the frames that the input had.
from collections import namedtuple
from typing import Any

from _native import is_unknown
from torch._stubs import (
    check_lengths,
    check_rank,
    derive,
    expect,
    expect_argument,
    from_data,
    keep_meaning,
    size_from_data,
)

import torch


class PackedSequence(namedtuple("PackedSequence_", ["data", "batch_sizes", "sorted_indices", "unsorted_indices"])):
    def __new__(
        cls, data: Any, batch_sizes: Any = None, sorted_indices: Any = None, unsorted_indices: Any = None
    ) -> Any:
        if batch_sizes is None:
            data, batch_sizes = data
        if unsorted_indices is None:
            unsorted_indices = invert_permutation(sorted_indices)
        return super().__new__(cls, data, batch_sizes, sorted_indices, unsorted_indices)

    def to(self, *args: Any, **kwargs: Any) -> Any:
        data = self.data.to(*args, **kwargs)
        indices = [None if each is None else each.to(device=data.device) for each in self[2:]]
        return PackedSequence(data, self.batch_sizes, *indices)

    def cpu(self) -> Any:
        return self.to("cpu")

    def cuda(self, *args: Any, **kwargs: Any) -> Any:
        return self.to("cuda")

    def float(self) -> Any:
        return self.to(torch.float32)

    def double(self) -> Any:
        return self.to(torch.float64)

    def half(self) -> Any:
        return self.to(torch.float16)

    def long(self) -> Any:
        return self.to(torch.int64)

    def int(self) -> Any:
        return self.to(torch.int32)

    def short(self) -> Any:
        return self.to(torch.int16)

    def char(self) -> Any:
        return self.to(torch.int8)

    def byte(self) -> Any:
        return self.to(torch.uint8)

    def pin_memory(self) -> Any:
        return self

    def is_pinned(self) -> Any:
        return self.data.is_pinned()

    @property
    def is_cuda(self) -> Any:
        return self.data.is_cuda


def invert_permutation(permutation: Any) -> Any:
    return None if permutation is None else torch.empty_like(permutation)


def _packed_lengths(subject: str, batch_sizes: Any) -> Any:
    if is_unknown(batch_sizes) or not hasattr(batch_sizes, "_packing"):
        return torch.empty(size_from_data(), dtype=torch.int64, device="cpu")
    lengths, frames = batch_sizes._packing
    longest = batch_sizes.size(0)
    expect(subject, longest <= frames, "gets a length of {}, but only {} frames were packed", longest, frames, lengths)
    return lengths


def pack_padded_sequence(input: Any, lengths: Any, batch_first: bool = False, enforce_sorted: bool = True) -> Any:
    subject = "pack_padded_sequence()"
    if is_unknown(lengths):
        lengths = torch.empty(size_from_data(), dtype=torch.int64, device="cpu")
    elif isinstance(lengths, torch.Tensor):
        expect(
            subject, lengths.is_cpu, "needs its lengths on the CPU; call cpu() on them", lengths, rule="device-mismatch"
        )
    lengths = torch.as_tensor(lengths, dtype=torch.int64, device="cpu")
    check_rank(subject, lengths, 1, 1, "RuntimeError")
    rank = check_rank(subject, input, 2, 64, "RuntimeError")
    batch_axis = 0 if batch_first else 1
    batch, count = input.size(batch_axis), lengths.size(0)
    message = "gets {} lengths, but axis {} of shape {} has {} sequences"
    expect(subject, count == batch if enforce_sorted else count <= batch, message, count, batch_axis, input, batch)
    expect(subject, lengths.min() > 0, "cannot pack a sequence of length {}", lengths.min().item(), lengths)
    if enforce_sorted:
        message = "needs the longest sequence first; pass enforce_sorted=False"
        expect(subject, (lengths[:-1] >= lengths[1:]).all(), message, lengths, rule="invalid-argument")
    check_lengths(subject, lengths, input.size(1 - batch_axis))
    data = derive((...,) if rank is None else (lengths.sum().item(), *input.shape[2:]), input).contiguous()
    batch_sizes = torch.empty(lengths.max().item(), dtype=torch.int64, device="cpu")
    batch_sizes._packing = (lengths.clone(), input.size(1 - batch_axis))
    order = None if enforce_sorted else torch.empty(count, dtype=torch.int64, device=data.device)
    return PackedSequence(keep_meaning(data, input), batch_sizes, order)


def pad_packed_sequence(
    sequence: Any, batch_first: bool = False, padding_value: float = 0.0, total_length: Any = None
) -> Any:
    subject = "pad_packed_sequence()"
    message = "needs a packed sequence, but gets {}"
    expect_argument(subject, hasattr(sequence, "batch_sizes"), message, sequence, error="AttributeError")
    lengths = _packed_lengths(subject, sequence.batch_sizes)
    frames = sequence.batch_sizes.size(0)
    if total_length is not None:
        message = "has a 'total_length' of {}, but the longest sequence has {}"
        expect(subject, total_length >= frames, message, total_length, frames, error="ValueError")
        frames = total_length
    data = sequence.data
    if check_rank(subject, data, 1, 64) is None:
        return derive((..., data.size(-1)), data), lengths.clone()
    sizes = (lengths.size(0), frames) if batch_first else (frames, lengths.size(0))
    return derive(sizes + tuple(data.shape[1:]), data), lengths.clone()


def pad_sequence(
    sequences: Any, batch_first: bool = False, padding_value: float = 0.0, padding_side: str = "right"
) -> Any:
    subject = "pad_sequence()"
    items = list(sequences)
    if is_unknown(len(items)):
        return from_data("the sequences that are padded")
    expect_argument(subject, len(items) > 0, "gets no sequences", error="RuntimeError")
    if any(check_rank(subject, item, 1, 64, "RuntimeError") is None for item in items):
        return derive((...,), *items)
    count = sequences.size(0) if isinstance(sequences, torch.Tensor) else len(items)
    frames = torch.tensor([item.size(0) for item in items]).max().item()
    rest = tuple(items[0].shape[1:])
    for item in items:
        message = "needs sequences that differ only in length, but gets the shapes {} and {}"
        for axis in range(1, len(rest) + 1) if item.dim() == len(rest) + 1 else ():
            expect(subject, (item.size(axis) == rest[axis - 1]) | (item.size(axis) == 1), message, items[0], item)
    return derive(((count, frames) if batch_first else (frames, count)) + rest, *items).contiguous()


def unpad_sequence(padded_sequences: Any, lengths: Any, batch_first: bool = False) -> Any:
    rows = padded_sequences if batch_first else padded_sequences.transpose(0, 1)
    return [row[:length] for row, length in zip(rows, lengths)]


def pack_sequence(sequences: Any, enforce_sorted: bool = True) -> Any:
    lengths = torch.as_tensor([each.size(0) for each in sequences], device="cpu")
    return pack_padded_sequence(pad_sequence(sequences), lengths, enforce_sorted=enforce_sorted)


def unpack_sequence(packed_sequences: Any) -> Any:
    padded, lengths = pad_packed_sequence(packed_sequences, batch_first=True)
    return unpad_sequence(padded, lengths, batch_first=True)
