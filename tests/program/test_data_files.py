"""What a config learns from the files that it reads, and those that its datasets and vocabularies name."""

import gzip
import json
import pickle
import shutil
from collections import OrderedDict
from pathlib import Path

import numpy
import pytest
from checkpoint_cases import JOB
from support import RETURNN, ROOT, SOUND, lint, needs_returnn, report, write

IMPORTS = "import gzip, json, numpy, os, pathlib, pickle, sentencepiece, torch, safetensors.torch\n"
MOMENTS = "[(['mean', 'table'], (300, 400), False)]"


@pytest.fixture(autouse=True)
def files():
    shutil.copytree(ROOT / "tests/program/files", "files")


def value_of(expression):
    """Its `repr`, by way of a layer's name. None where it is not known."""
    config = write("a.config", SOUND + IMPORTS + f"network[repr({expression})] = network.pop('output')\n")
    code = config.read_text().replace('"n_out": 10', '"n_out": 10, "is_output_layer": True')
    layers = json.loads(lint("shapes", write("a.config", code), "--output-format=json", status=None).stdout)["layers"]
    return next((name for name in layers if name not in ("data", "data:data", "hidden")), None)


def grave(code, *flags):
    return [each for each in report(write("a.config", code), *flags)["findings"] if each["severity"] != "note"]


@pytest.mark.parametrize("content", [b"a\nb\n", b"a\r\nb", b"a\rb\n\n", b"\xef\xbb\xbfa\n", b""])
@pytest.mark.parametrize(
    "expression",
    [
        "[len(line) for line in open('text')]",
        "len(open('text', 'rb').read())",
        "len(gzip.open('text.gz', 'rt').read())",
        "len(pathlib.Path('text').read_text(encoding='utf-8-sig').splitlines())",
        "[(len(f.readline()), len(f.readlines())) for f in [open('text')]]",
    ],
)
def test_text_is_read_as_python_reads_it(content, expression):
    Path("text").write_bytes(content)
    Path("text.gz").write_bytes(gzip.compress(content[:1]) + gzip.compress(content[1:]))
    assert value_of(expression) == repr(eval(expression, {"gzip": gzip, "pathlib": __import__("pathlib")}))


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_each_protocol_of_pickle(protocol):
    shared = [1, -2, 70000, 2**40, -(2**40), 0.5, None, True]
    data = {"a": shared, "b": (shared, (), ("x",)), 3: OrderedDict(k=1), "set": {1}, "array": numpy.zeros((2, 3), "f4")}
    Path("data").write_bytes(pickle.dumps(data, protocol))
    parts = "[(d['a'], d['b'], d['a'] is d['b'][0], d[3]['k'], len(d)) for d in [pickle.load(open('data', 'rb'))]]"
    assert value_of(parts) == repr(eval(parts))
    assert value_of("pickle.load(open('data', 'rb'))['array'].shape") == ("(2, 3)" if protocol < 5 else None)


def test_nothing_in_a_pickle_is_called():
    Path("data").write_bytes(b"cos\nmkdir\n(Vmade\ntR.")
    assert value_of("pickle.load(open('data', 'rb'))") is None
    assert not Path("made").exists()


@pytest.mark.parametrize(
    "expression, value",
    [
        ("numpy.load('files/means.npy').shape", "(2, 9)"),
        ("[(a.files, a['table'].shape, 'x' in a) for a in [numpy.load('files/moments.npz')]]", MOMENTS),
        ("dict(numpy.load('plain.npz'))['arr_0'].shape", "(2, 1)"),
        ("numpy.loadtxt('column', dtype='float32').shape", "(3,)"),
        ("numpy.loadtxt('table').shape", "(2, 3)"),
        ("numpy.loadtxt('table', skiprows=2).shape", None),
        ("numpy.loadtxt(open('table')).shape", None),
        ("json.load(open('sizes.json'))['width']", "12"),
        ("os.path.exists('table')", "True"),
        ("os.path.exists('absent')", None),
        ("len(open('absent').read())", None),
        ("len(open('large').read())", None),
        ("len(open('table', 'a').read())", None),
        ("[torch.load('files/model.pt')[key] for key in ('epoch', 'step')]", "[7, 1234]"),
        ("torch.load(open('files/bare.pt', 'rb'))['head.weight'].dtype == torch.bfloat16", "True"),
        ("tuple(safetensors.torch.load_file('files/model.safetensors')['encoder.weight'].shape)", "(4, 9)"),
        (
            "[(len(m), m.unk_id(), m.bos_id(), m.eos_id(), m.pad_id(), m.piece_to_id('<end>'))"
            " for m in [sentencepiece.SentencePieceProcessor('files/ten.model')]]",
            "[(10, 2, -1, 0, -1, 0)]",
        ),
    ],
)
def test_value(expression, value):
    write("column", "1\n2e-3\n\n3\n"), write("table", "# means\r\n1 2 3\r\n4\t5 6\r\n")
    write("sizes.json", '{"width": 12}'), write("large", "a\n" * 600_000)
    numpy.savez("plain.npz", numpy.zeros((2, 1)))
    assert value_of(expression) == value


def test_an_array_that_an_archive_lacks():
    [found] = grave(SOUND + IMPORTS + "numpy.load('files/moments.npz')['means']")
    assert "no array 'means'" in found["message"] and "'mean'" in found["help"]


@pytest.mark.parametrize(
    "content, call, words",
    [
        (b"", "torch.load('data')", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1", "safetensors.torch.load_file('data')", "pointer of Git LFS"),
        (b"a b\n", "gzip.open('data').read()", "not compressed with gzip"),
        (gzip.compress(b"abc" * 99)[:-9], "gzip.open('data').read()", "is cut off"),
        (pickle.dumps([1, 2])[:-1], "pickle.load(open('data', 'rb'))", "is cut off"),
        (b"<unk>\t0\n", "sentencepiece.SentencePieceProcessor('data')", "no model of SentencePiece"),
        (b'{"a": 1, "b', "json.load(open('data'))", "is no JSON"),
        (b"1 2\n3\n", "numpy.loadtxt('data')", "has 1 number in line 2, but 2 in those before"),
        ((ROOT / "tests/program/files/moments.npz").read_bytes()[:-30], "numpy.load('data')", "is cut off"),
        ((ROOT / "tests/program/files/means.npy").read_bytes()[:-1], "numpy.load('data')", "is cut off"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_damaged_file(content, call, words):
    Path("data").write_bytes(content)
    [found] = grave(SOUND + IMPORTS + call)
    assert (
        found["severity"] == "error" and found["message"].startswith("the file 'data' ") and words in found["message"]
    )


def test_means_from_a_file_are_held_against_the_features():
    write("means", "0\n" * 50)
    layers = """
network["mean"] = {"class": "constant", "value": numpy.loadtxt("means", dtype="float32"), "dtype": "float32"}
network["output"] = {"class": "combine", "kind": "sub", "from": ["data", "mean"]}
"""
    assert len(grave(SOUND + IMPORTS + layers)) == 1
    write("means", "0\n" * 40)
    assert grave(SOUND + IMPORTS + layers) == []


@needs_returnn
@pytest.mark.parametrize(
    "vocabulary, size",
    [
        ({"vocab_file": "files/three.pkl", "unknown_label": "a"}, 3),
        ({"vocab_file": "files/three.vocab.gz", "unknown_label": None}, 3),
        ({"vocab_file": "lines", "unknown_label": None}, 3),
        ({"class": "SentencePieces", "model_file": "files/ten.model"}, 10),
    ],
)
def test_a_vocabulary_is_held_against_extern_data(vocabulary, size):
    write("lines", "a\r\nb\r\n\r\n")

    def findings(declared):
        line = f"extern_data['classes'] = {{'dim': {declared}, 'sparse': True, 'vocab': {vocabulary}}}"
        return [each["message"] for each in grave(JOB + line, "--python-path", RETURNN)]

    assert findings(size) == []
    [message] = findings(size + 1)
    assert f"{size} labels" in message and str(size + 1) in message


@needs_returnn
def test_a_vocabulary_without_its_special_label():
    line = "extern_data['classes'] = {'sparse': True, 'vocab': {'vocab_file': 'files/three.pkl'}}"
    [found] = grave(JOB + line, "--python-path", RETURNN)
    assert found["message"] == "the vocabulary lacks its special label 'UNK'" and "unknown_label" in found["help"]


@pytest.mark.parametrize("name", ["features.hdf", "newest.hdf"])
def test_an_hdf_file_is_held_against_extern_data(name):
    job = JOB + f"train = hdf = {{'class': 'HDFDataset', 'files': [here + {name!r}]}}\n"
    meta = "train = {{'class': 'MetaDataset', 'datasets': {{'a': hdf}}, 'data_map': {{'data': ('a', '{}')}}}}"

    def messages(code):
        return [each["message"] for each in grave(job + code)]

    assert messages("") == messages(meta.format("data")) == []
    assert "'train' delivers 'data' with 9 features, but 8 are declared" in messages("extern_data['data']['dim'] = 8")
    assert messages(meta.format("audio")) == [f"the file '{name}' has no key 'audio', but only 'classes' and 'data'"]
    Path("files", name).write_bytes(Path("files", name).read_bytes()[:9000])
    assert [message.split(":")[0] for message in messages("")] == [f"the file '{name}' is cut off"]
    Path("files", name).unlink()
    assert messages("") == [f"the file '{name}' is not there, although its folder is"]


@needs_returnn
@pytest.mark.parametrize("declared, count", [(9, 1), (10, 0), (11, 0)])
def test_the_vocabulary_of_a_dataset_is_held_against_extern_data(declared, count):
    code = f"""
extern_data["classes"] = {{"dim": {declared}, "sparse": True}}
pieces = {{"class": "SentencePieces", "model_file": "files/ten.model"}}
train = {{"class": "OggZipDataset", "path": "a.zip", "audio": {{"num_feature_filters": 9}}, "targets": pieces}}
"""
    messages = [each["message"] for each in grave(JOB + code, "--python-path", RETURNN)]
    assert messages == ["the vocabulary of 'train' has 10 labels, but 'classes' is declared with 9"] * count


def test_a_text_file_of_unknown_content_takes_all_that_a_file_does():
    code = """
import contextlib, csv, io
with open("absent") as f, open("new", "w") as out, gzip.open("new.gz", "wt") as packed:
    read = json.load(f), numpy.loadtxt(f), csv.reader(f), next(f), sorted(f), dict(line.split() for line in f)
    assert isinstance(f, io.TextIOBase) and not f.closed and len(f.readlines()) > 3
    with contextlib.redirect_stdout(out), contextlib.closing(packed):
        print(json.dump({}, out), packed.writelines(["a"]), os.fsync(out.fileno()), file=out)
"""
    assert grave(SOUND + IMPORTS + code) == []
