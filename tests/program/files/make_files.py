"""Writes the files beside it with the real libraries. It needs PyTorch, safetensors, SentencePiece, h5py and RETURNN.

Each holds a model with `encoder = Linear(9, 4)`, `norm = BatchNorm1d(4)` and `head = Linear(4, 2)`, or a few labels.
"""

import gzip
import io
import json
import os
import pickle
import zipfile
from pathlib import Path

import h5py
import numpy
import sentencepiece
from returnn.datasets.hdf import SimpleHDFWriter
from safetensors.torch import save_file

import torch


def write_shards(state):
    shards = {name: f"model-0000{1 + name.startswith('head')}-of-00002.safetensors" for name in state}
    for shard in set(shards.values()):
        save_file({name: state[name] for name in state if shards[name] == shard}, shard)
    Path("model.safetensors.index.json").write_text(json.dumps({"metadata": {}, "weight_map": shards}, indent=2) + "\n")


def write_checkpoints():
    parts = {"encoder": torch.nn.Linear(9, 4), "norm": torch.nn.BatchNorm1d(4), "head": torch.nn.Linear(4, 2)}
    state = torch.nn.ModuleDict(parts).state_dict()
    checkpoint = {"model": state, "epoch": 7, "step": 1234}
    torch.save(checkpoint, "model.pt")
    torch.save(checkpoint, "legacy.pt", _use_new_zipfile_serialization=False)
    torch.save({name: tensor.bfloat16() for name, tensor in state.items()}, "bare.pt")
    save_file(state, "model.safetensors")
    write_shards(state)
    # As for a file of more than 4 GiB, all sizes and offsets stand in the fields of ZIP64.
    zipfile.ZIP64_LIMIT = 0
    with zipfile.ZipFile("model.pt") as source, zipfile.ZipFile("zip64.pt", "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            target.writestr(name, source.read(name))


def write_vocabularies():
    labels = {"<s>": 0, "a": 1, "\u00fc": 2}
    Path("three.pkl").write_bytes(pickle.dumps(labels))
    Path("three.vocab.gz").write_bytes(gzip.compress(repr(labels).encode(), mtime=0))
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["a cab", "a bad cad"]),
        model_writer=model,
        vocab_size=10,
        model_type="bpe",
        normalization_rule_name="identity",
        unk_id=2,
        bos_id=-1,
        eos_id=0,
        eos_piece="<end>",
    )
    Path("ten.model").write_bytes(model.getvalue())


def write_arrays():
    numpy.save("means.npy", numpy.zeros((2, 9), "float32"))
    numpy.savez_compressed("moments.npz", mean=numpy.zeros(9, "float32"), table=numpy.zeros((300, 400), "int64"))
    Path("features.hdf").unlink(missing_ok=True)
    writer = SimpleHDFWriter("features.hdf", dim=9, ndim=2, extra_type={"classes": (2, 1, "int32")})
    writer.insert_batch(numpy.zeros((1, 5, 9), "float32"), [5], ["a"], {"classes": numpy.zeros((1, 5), "int32")})
    writer.close()
    with h5py.File("features.hdf") as source, h5py.File("newest.hdf", "w", libver="latest") as target:
        target.attrs.update(source.attrs)
        for name in source:
            source.copy(name, target)


if __name__ == "__main__":
    os.chdir(Path(__file__).parent)
    write_checkpoints()
    write_vocabularies()
    write_arrays()
