"""Models from transformers, peft, einops, Whisper and ESPnet, which are read from their installation."""

import json
import math
import shutil
from pathlib import Path

import pytest
from support import RETURNN, ROOT, lint, needs_returnn, report, write

PACKAGES = ROOT / "build/packages"
pytestmark = [needs_returnn, pytest.mark.skipif(not PACKAGES.is_dir(), reason="scripts/test.sh installs the packages")]
each_age = pytest.mark.parametrize("age", ["newest", "older"])

JOB = """\
#!rnn.py
import returnn.frontend as rf
import torch
from torch import nn
import transformers as hf
backend, behavior_version, device = "torch", 24, "cpu"
optimizer = {"class": "adamw"}
batch_size = 10000
train = {"class": "HDFDataset", "files": ["train.hdf"]}
extern_data = {"data": {"dim": 16}, "text": {"dim": 50, "sparse": True}}
def get_model(**_):
    return nn.ModuleDict({"adapter": nn.Linear(16, WIDTH), "llm": make()})
def train_step(*, model, extern_data, **_):
    data, text = extern_data["data"], extern_data["text"]
    loss = step(model.llm, model.adapter(data.raw_tensor), text.raw_tensor.long(), data.dims[1].dyn_size_ext.raw_tensor)
    rf.get_run_ctx().mark_as_loss(loss.float().sum(), "loss")
WIDTH = 32
"""
SMALL = dict(vocab_size=50, hidden_size=32, intermediate_size=8, num_hidden_layers=2, num_attention_heads=4)
LLAMA = f"make = lambda: hf.AutoModelForCausalLM.from_config(hf.LlamaConfig(**{SMALL}))\n"
PREFIX = (
    "step = lambda llm, x, text, _: llm(inputs_embeds=torch.cat([x, llm.get_input_embeddings()(text)], 1)).logits\n"
)
SPEECH = "step = lambda llm, x, text, _: llm(inputs_embeds=x).logits\n"


def flags(age="newest"):
    return "--python-path", f"{RETURNN}:{PACKAGES / age}:{PACKAGES / 'newest'}"


def said(code, age="newest"):
    """Errors, warnings and gaps."""
    findings = report(write("a.config", JOB + code), *flags(age))["findings"]
    return [
        f"{each['severity']}: {each['message']}"
        for each in findings
        if each["severity"] != "note" or each["rule"] == "not-checked"
    ]


def shapes(code, age="newest"):
    return json.loads(lint("shapes", write("a.config", JOB + code), *flags(age), "--output-format=json").stdout)


def save_model(folder, **options):
    write(f"{folder}/config.json", json.dumps({"model_type": "llama", "torch_dtype": "float32", **SMALL, **options}))


@each_age
def test_a_language_model_is_followed(age):
    assert said(LLAMA + PREFIX, age) == []
    assert shapes(LLAMA + PREFIX, age)["weights"]["llm.model.layers.1.mlp.down_proj.weight"] == [32, 8]


@each_age
def test_a_fault_inside_is_told_in_terms_of_the_call(age):
    assert said(LLAMA + SPEECH + "WIDTH = 24", age) == ["error: 'llm' takes embeddings of size 32, but gets 24"]


@each_age
def test_a_refusal_of_the_library_is_an_error(age):
    [message] = said(LLAMA + "step = lambda llm, x, text, _: llm(text, inputs_embeds=x).logits", age)
    assert message.startswith("error: 'llm.model' refuses") and "exactly one of input_ids or inputs_embeds" in message


def test_a_gap_inside_is_no_error():
    code = "class Odd:\n    pass\nstep = lambda llm, x, text, _: llm(inputs_embeds=x, past_key_values=Odd()).logits\n"
    messages = said(LLAMA + code)
    assert messages and all(message.startswith("note") for message in messages), messages


@each_age
def test_the_cache_makes_the_keys_longer(age):
    code = """
def step(llm, x, text, _):
    cache = llm(inputs_embeds=x, use_cache=True).past_key_values
    out = llm(text[:, :1], past_key_values=cache, output_attentions=True)
    return out.attentions[0] @ x.new_ones(x.shape[1] + MORE)
"""
    assert said(LLAMA + code + "MORE = 1", age) == []
    assert [message[:5] for message in said(LLAMA + code + "MORE = 2", age)] == ["error"]


@each_age
def test_a_step_without_a_cache_or_a_mask(age):
    assert said(LLAMA + "step = lambda llm, x, text, _: llm(inputs_embeds=x, use_cache=False).logits", age) == []


def test_generate_gives_labels_of_any_length():
    code = "step = lambda llm, x, text, _: x.sum() + llm.generate(inputs_embeds=x, num_beams=4)[:, 0{}].sum()"
    assert said(LLAMA + code.format("")) == []
    assert [message[:5] for message in said(LLAMA + code.format(", 0"))] == ["error"]


@each_age
def test_from_pretrained_reads_a_folder_with_its_ties(age):
    save_model("llm", tie_word_embeddings=True)
    code = (
        'make = lambda: hf.LlamaForCausalLM.from_pretrained("llm", num_hidden_layers=1, use_kernels=False)\n' + PREFIX
    )
    assert said(code, age) == []
    result = shapes(code, age)
    assert not {"llm.lm_head.weight", "llm.model.layers.1.mlp.down_proj.weight"} & set(result["weights"])
    assert result["weight_states"]["llm.model.norm.weight"] == {"loaded": True, "file": "llm", "frozen": False}


def test_from_pretrained_reads_the_cache_of_the_hub(monkeypatch):
    save_model("home/hub/models--team--llm/snapshots/abc", hidden_size=64)
    write("home/hub/models--team--llm/refs/main", "abc")
    code = 'make = lambda: hf.AutoModelForCausalLM.from_pretrained("team/llm")\n' + SPEECH
    assert said(code) == [
        "note: a part of the model was not checked: it depends on the model 'team/llm', which was not found"
    ]
    monkeypatch.setenv("HF_HOME", str(Path("home").absolute()))
    assert said(code) == ["error: 'llm' takes embeddings of size 64, but gets 32"]


def test_the_dtype_of_a_pretrained_model_depends_on_the_release():
    save_model("llm", torch_dtype="bfloat16")
    code = 'make = lambda: hf.AutoModelForCausalLM.from_pretrained("llm")\n' + SPEECH
    assert said(code, "older") == []
    [message] = said(code)
    assert message.startswith("error") and "bfloat16" in message


ABSENT = """
def make():
    ear, llm = {}, hf.AutoModelForCausalLM.from_pretrained("team/llm")
    adapter = nn.Linear(STACKED * ear.config.hidden_size, WIDER * llm.config.hidden_size)
    return nn.ModuleDict(dict(ear=ear, adapter=adapter, llm=llm))
def step(parts, x, text, _):
    frames = parts.ear(x[:, :, 0]).last_hidden_state
    batch, length, width = frames.shape
    speech = parts.adapter(frames[:, : length // 5 * 5].reshape(batch, -1, 5 * width))
    inputs = torch.cat([speech, parts.llm.get_input_embeddings()(text)], 1)
    return parts.llm(inputs_embeds=inputs, labels=nn.functional.pad(text, (speech.shape[1], 0)).to(LABELS)).loss
STACKED, WIDER, LABELS = 5, 1, torch.int64
"""


def errors(code, age="newest"):
    messages = said(code, age)
    assert any("which was not found" in message for message in messages), messages
    return [message.removeprefix("error: ") for message in messages if message.startswith("error")]


@each_age
@pytest.mark.parametrize(
    "encoder",
    [
        'hf.AutoModel.from_pretrained("team/ear")',
        'hf.HubertModel(hf.HubertConfig.from_pretrained("team/ear"))',
        'hf.Wav2Vec2ForCTC.from_pretrained("team/ear").wav2vec2',
    ],
)
def test_the_code_around_absent_models_is_checked(encoder, age):
    code, width = ABSENT.format(encoder), "hidden_size(team/ear)"
    assert errors(code, age) == []
    assert errors(code + "STACKED = 4", age) == [
        f"'llm.adapter' takes 4 * {width} features, but its input has 5 * {width}"
    ]
    [message] = errors(code + "WIDER = 2", age)
    assert "2 * hidden_size(team/llm) differs from hidden_size(team/llm)" in message
    assert errors(code + "LABELS = torch.int32", age) == ["'llm.llm' needs labels of int64, but gets int32"]


@pytest.mark.parametrize(
    "kind, sound, slip",
    [
        ("BertModel", "llm(text)[0] * text[..., None]", "llm(text)[0][:, 1:] * text[..., None]"),
        ("AutoModel", "llm(input_ids=text).hidden_states[-1]", "llm(input_ids=x[:, :, 0]).hidden_states[-1]"),
        ("HubertModel", "torch.stack(llm(x[:, :, 0]).hidden_states)", "llm(x)[0]"),
        ("WhisperModel", "llm.encoder(x)[0].permute(0, 2, 1)", "llm.encoder(x)[0].permute(1, 0)"),
        ("WhisperForConditionalGeneration", "llm(x, labels=text).loss", "llm(x, labels=text.int()).loss"),
        ("AutoModelForSeq2SeqLM", "llm(text[:, :2], labels=text)[1][..., 0] * text", "llm(text, labels=text)[0][0]"),
        ("GPT2LMHeadModel", "sum(llm(text, labels=text)[:2])", "llm(text, labels=text[:, 1:]).loss"),
        (
            "AutoModelForCausalLM",
            "llm(text).logits @ torch.ones(llm.config.vocab_size)",
            "llm(text).logits @ torch.ones(llm.config.vocab_size + 1)",
        ),
    ],
)
def test_the_results_of_an_absent_model(kind, sound, slip):
    code = f'make = lambda: hf.{kind}.from_pretrained("team/it")\nstep = lambda llm, x, text, _: x.sum() + '
    assert errors(code + sound) == []
    assert len(errors(code + slip)) == 1


@pytest.mark.parametrize(
    "change",
    [
        "llm.resize_token_embeddings(labels)",
        "llm.lm_head = nn.Linear(llm.config.hidden_size, labels)",
        "llm.set_output_embeddings(nn.Linear(llm.config.hidden_size, labels))",
        "labels -= 1; assert isinstance(llm, hf.LlamaForCausalLM) and not isinstance(llm, nn.Conv1d)",
        "labels -= 1; assert not hasattr(llm.config, 'text_config')",
        "labels -= 1; llm = peft.get_peft_model(llm, peft.LoraConfig())",
        "labels = labels if os.environ['A'] else labels - 1",
    ],
)
def test_what_the_code_does_to_an_absent_model_gives_no_error(change):
    code = f"""
import os, peft
def make():
    llm = hf.AutoModelForCausalLM.from_pretrained("team/llm")
    labels = llm.config.vocab_size + 1
    {change}
    return nn.ModuleList([llm, nn.Linear(labels, 2)])
step = lambda both, x, text, _: both[1](both[0](text).logits)
"""
    assert errors(code) == []


def test_the_parts_of_an_absent_codec_may_give_tensors():
    code = 'make = lambda: hf.AutoModel.from_pretrained("team/codec")\n'
    assert errors(code + "step = lambda llm, x, text, _: 2 * llm.encoder(x[:, None, :, 0]) * llm.decoder(x)") == []


def test_blocks_that_differ_only_in_a_symbol_are_each_checked():
    code = """
width = hf.AutoConfig.from_pretrained("team/ear").hidden_size
block = lambda taken: nn.Sequential(nn.Linear(taken, width), nn.ReLU())
make = lambda: nn.Sequential(nn.Linear(32, width), *(block(factor * width) for factor in (1, 1, 1, 2)))
step = lambda llm, x, text, _: llm(x)
"""
    assert any(message.startswith("error: 'llm.4.0' takes 2 * hidden_size") for message in said(code))


def test_an_absent_model_counts_as_not_checked():
    code = ABSENT.format('hf.AutoModel.from_pretrained("team/ear")')
    [file] = report(write("a.config", JOB + code), *flags())["files"]
    assert file["layers_checked"] < file["layers"] and file["stages"]["model"] == "partly"
    assert shapes(code)["layers"]["llm.ear"]["parameters"] is None


@pytest.mark.parametrize("is_there", [True, False])
def test_a_model_that_is_pretrained_or_built_as_the_environment_says(is_there):
    if is_there:
        save_model("llm")
    code = """
import os
built = lambda: hf.LlamaForCausalLM(hf.AutoConfig.from_pretrained("llm"))
make = lambda: built() if os.environ["RESUME"] else hf.LlamaForCausalLM.from_pretrained("llm")
step = lambda llm, x, text, _: llm(text, labels=text.int()).loss
"""
    assert "error: 'llm' needs labels of int64, but gets int32" in said(code)


@pytest.mark.parametrize("is_there", [True, False])
def test_a_class_of_the_user_around_a_pretrained_model(is_there):
    if is_there:
        save_model("llm")
    code = """
class Tagger(hf.LlamaPreTrainedModel):
    def __init__(self, config):
        super().__init__(config)
        self.model, self.tags = hf.LlamaModel(config), nn.Linear(FACTOR * config.hidden_size, 3)
        self.post_init()
make = lambda: Tagger.from_pretrained("llm")
step = lambda llm, x, text, _: llm.tags(llm.model(text)[0])
"""
    for factor, count in (1, 0), (2, 1):
        assert sum(message.startswith("error") for message in said(f"{code}FACTOR = {factor}")) == count


def save_shards(folder, weights):
    """Each weight in a shard of its own."""
    for name, shape in weights.items():
        size = 4 * math.prod(shape)
        header = json.dumps({name: {"dtype": "F32", "shape": shape, "data_offsets": [0, size]}}).encode()
        Path(folder, f"{name}.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + bytes(size))
    index = {"weight_map": {name: f"{name}.safetensors" for name in weights}}
    write(f"{folder}/model.safetensors.index.json", json.dumps(index))


@pytest.fixture
def sharded():
    save_model("llm")
    weights = shapes(LLAMA + PREFIX)["weights"]
    save_shards("llm", {name.removeprefix("llm."): shape for name, shape in weights.items() if name.startswith("llm.")})


@each_age
@pytest.mark.usefixtures("sharded")
def test_from_pretrained_holds_the_model_against_its_shards(age):
    code = PREFIX + 'make = lambda: hf.AutoModelForCausalLM.from_pretrained("llm", {})'
    assert said(code.format(""), age) == said(code.format("vocab_size=60, ignore_mismatched_sizes=True"), age) == []
    [message] = said(code.format("vocab_size=60"), age)
    assert "'model.embed_tokens.weight' is [60, 32] in the model, but [50, 32] in the checkpoint 'llm'" in message
    states = shapes(code.replace("CausalLM", "SequenceClassification").format("pad_token_id=0"), age)["weight_states"]
    assert states["llm.model.norm.weight"]["loaded"] is True and states["llm.score.weight"]["loaded"] is False


@pytest.mark.parametrize("age, module", [("newest", "trainer_utils"), ("older", "modeling_utils")])
@pytest.mark.usefixtures("sharded")
def test_load_sharded_checkpoint(age, module):
    code = f"""
from transformers.{module} import load_sharded_checkpoint
def make():
    llm = hf.AutoModelForCausalLM.from_config(hf.AutoConfig.from_pretrained("llm", num_hidden_layers=BLOCKS))
    load_sharded_checkpoint(llm, "llm")
    return llm
"""
    assert said(code + PREFIX + "BLOCKS = 2", age) == []
    assert said(code + PREFIX + "BLOCKS = 3", age) == [
        "error: the checkpoint 'model.safetensors.index.json' has no weights for 'model.layers.2' (9 parameters)"
    ]


@each_age
def test_t5(age):
    code = "make = lambda: hf.T5ForConditionalGeneration(hf.T5Config(num_layers=1, decoder_start_token_id=0))\n"
    code += "step = lambda llm, x, text, _: llm(inputs_embeds=x, labels=text).loss\n"
    assert said(code + "WIDTH = 512", age) == []
    assert said(code, age) == ["error: 'llm' takes embeddings of size 512, but gets 32"]


def test_a_tokenizer_gives_its_size_and_special_labels():
    added = [{"id": 0, "content": "<s>"}, {"id": 3, "content": "</s>"}]
    write("llm/tokenizer.json", json.dumps({"added_tokens": added, "model": {"vocab": {"<s>": 0, "a": 1, "b": 2}}}))
    write("llm/tokenizer_config.json", '{"eos_token": "</s>"}')
    code = (
        'words = hf.AutoTokenizer.from_pretrained("llm")\nmake = lambda: nn.Embedding(len(words), words.eos_token_id)\n'
    )
    code += "step = lambda llm, x, text, _: x"
    assert shapes(code)["weights"]["llm.weight"] == [4, 3]
    shutil.rmtree("llm")
    assert shapes(code)["weights"]["llm.weight"] == [None, None]


def test_a_tokenizer_is_held_against_extern_data():
    write("llm/tokenizer.json", json.dumps({"added_tokens": [], "model": {"vocab": {"a": 0, "b": 1}}}))
    code = (
        LLAMA
        + SPEECH
        + 'extern_data["text"]["vocab"] = dict(huggingface_repo_dir="llm", **{"class": "HuggingFaceTokenizer"})\n'
    )
    assert said(code + 'extern_data["text"]["dim"] = 2') == []
    assert said(code) == ["error: the vocabulary of 'text' has 2 labels, but 'dim' is 50"]


@each_age
def test_a_tokenizer_has_the_special_tokens_of_its_class(age):
    write("ear/vocab.json", json.dumps({"<unk>": 0, "<s>": 1, "</s>": 2, "<pad>": 3, "a": 4}))
    code = 'words = hf.Wav2Vec2CTCTokenizer.from_pretrained("ear")\nstep = lambda llm, x, text, _: x\n'
    code += "make = lambda: nn.Embedding(len(words), words.pad_token_id)"
    assert shapes(code, age)["weights"]["llm.weight"] == [5, 3]
    write("ear/tokenizer_config.json", '{"pad_token": "[PAD]"}')
    assert shapes(code, age)["weights"]["llm.weight"] == [None, None]


def test_lora():
    code = (
        LLAMA + PREFIX + "import peft\nplain = make\nmake = lambda: peft.get_peft_model(plain(), peft.LoraConfig({}))"
    )
    code = code.replace("{'", "{{'").replace("4})", "4}})")
    result = shapes(code.format('r=2, target_modules=["v_proj"]'))
    projection = "llm.base_model.model.model.layers.0.self_attn.v_proj."
    assert result["weights"][projection + "lora_A.default.weight"] == [2, 32]
    trained = [name for name, state in result["weight_states"].items() if not state["frozen"]]
    assert len(trained) == 6 and projection + "lora_B.default.weight" in trained
    assert said(code.format('target_modules=["value"]')) == ["error: the model has none of LoRA's target_modules"]
    assert all("not checked" in each for each in said(code.format('target_modules=["v_proj"], use_dora=True')))


def test_lora_has_targets_of_its_own_and_trains_copies():
    code = """
import peft
gpt = lambda: hf.GPT2LMHeadModel(hf.GPT2Config(n_embd=32, n_layer=1, n_head=4))
make = lambda: peft.get_peft_model(gpt(), peft.LoraConfig(r=2, modules_to_save=["lm_head"]))
"""
    result = shapes(code + SPEECH)
    trained = {name: shape for name, shape in result["weights"].items() if not result["weight_states"][name]["frozen"]}
    assert {name.removeprefix("llm.base_model.model."): trained[name] for name in trained if "llm" in name} == {
        "transformer.h.0.attn.c_attn.lora_A.default.weight": [2, 32],
        "transformer.h.0.attn.c_attn.lora_B.default.weight": [96, 2],
        "lm_head.modules_to_save.default.weight": [50257, 32],
    }


def test_einops():
    code = "from einops import rearrange\nmake = nn.Identity\nstep = lambda llm, x, text, _: rearrange(x, {})"
    assert said(code.format("'b t (h f) -> b h t f', h=4")) == []
    assert [message[:5] for message in said(code.format("'b t (h f) -> b h t f', h=5"))] == ["error"]
    assert [message[:7] for message in said(code.format("'b (t s) f -> b t (s f)', s=2"))] == ["warning"]


def test_whisper():
    code = """
import whisper
make = lambda: whisper.Whisper(whisper.ModelDimensions(32, 1500, 8, 2, 1, 50, 448, 8, 2, 1))
step = lambda llm, x, text, _: llm(whisper.pad_or_trim(x.transpose(1, 2), FRAMES), text)
"""
    assert said(code + "FRAMES = 3000") == []
    assert "incorrect audio shape" in said(code + "FRAMES = 1500")[0]


def test_a_published_whisper_needs_no_file():
    code = """
import whisper
make = lambda: whisper.load_model("tiny", "cpu")
step = lambda llm, x, text, _: llm.encoder(x.new_ones(2, MELS, 3000)) @ torch.ones(384)
"""
    assert said(code + "MELS = 80") == []
    assert [message[:5] for message in said(code + "MELS = 128")] == ["error"]


def test_espnet():
    code = """
from espnet2.asr.encoder.conformer_encoder import ConformerEncoder
make = lambda: ConformerEncoder(32, output_size=16, num_blocks=2)
step = lambda llm, x, text, lengths: llm(x, lengths)[0]
"""
    assert said(code) == []
    assert [message[:5] for message in said(code + "WIDTH = 40")] == ["error"]


def test_a_recurrent_encoder_and_a_decoder_of_espnet():
    code = """
from espnet2.asr.decoder.transformer_decoder import TransformerDecoder
from espnet2.asr.encoder.rnn_encoder import RNNEncoder
make = lambda: nn.ModuleList([RNNEncoder(32, output_size=16), TransformerDecoder(50, ENCODED, num_blocks=1)])
def step(both, x, text, lengths):
    encoded = both[0](x, torch.full_like(lengths, x.shape[1]))[:2]
    return both[1](*encoded, text, torch.full_like(lengths, text.shape[1]))[0]
"""
    assert said(code + "ENCODED = 16") == []
    assert [message[:5] for message in said(code + "ENCODED = 32")] == ["error"]


def test_a_recurrent_decoder_of_espnet():
    code = """
from espnet2.asr.decoder.rnn_decoder import RNNDecoder
make = lambda: RNNDecoder(50, ENCODED)
def step(decoder, x, text, lengths):
    return decoder(x, torch.full_like(lengths, x.shape[1]), text, torch.full_like(lengths, text.shape[1]))[0]
"""
    assert said(code + "ENCODED = 32") == []
    assert [message[:5] for message in said(code + "ENCODED = 16")] == ["error"]


def test_the_sample_is_followed_in_full_and_its_checkpoint_is_known():
    sample = ROOT / "samples/speech_llm/speech_llm.config"
    result = report(sample, *flags(), "--min-coverage=100", status=0)
    assert result["files"][0]["layers"] > 800
    shutil.copytree(sample.parent, "copy")
    later = sample.read_text().replace("r=16", "r=8") + 'import_model_train_epoch1 = "first"\n'
    findings = report(write("copy/later.config", later), *flags(), "--checkpoint-from", sample)["findings"]
    assert [each["rule"] for each in findings if each["severity"] == "error"] == ["checkpoint-mismatch"]


def test_a_part_from_another_library_leaves_the_rest_checked():
    code = "import fairseq\nmake = fairseq.load\nstep = lambda llm, x, text, _: llm(x) + x.permute(1, 0)"
    assert "error" in [message[:5] for message in said(code)]
    assert "whose count is not known" in lint("shapes", "a.config", *flags(), status=None).stdout
