#!/usr/bin/env python3
"""Holds the linter against each architecture of the installed transformers, at small sizes.

    transformers_sweep.py write FOLDER            with a Python that has transformers: a config for each one that runs
    transformers_sweep.py check FOLDER PROGRAM [FLAG...]

`check` lists the configs that get an error, a gap or other parameters than the real model's, and fails at the first
and the last kind. Each config loads the real model's checkpoint. Models for images and those with several configs are
left out.
"""

from __future__ import annotations

import json
import multiprocessing
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

SMALL = {
    **dict.fromkeys(["hidden_size", "d_model", "n_embd", "embedding_size", "dim", "emb_dim"], 64),
    **dict.fromkeys(["intermediate_size", "ffn_dim", "d_ff", "encoder_ffn_dim", "decoder_ffn_dim", "hidden_dim"], 48),
    **dict.fromkeys(["num_hidden_layers", "n_layer", "n_layers", "num_layers", "encoder_layers", "decoder_layers"], 2),
    **dict.fromkeys(["num_attention_heads", "num_key_value_heads", "n_head", "n_heads", "num_heads"], 4),
    **dict.fromkeys(["encoder_attention_heads", "decoder_attention_heads"], 4),
    **dict.fromkeys(["moe_intermediate_size", "head_dim"], 16),
    "vocab_size": 300,
    "pad_token_id": 1,
}
MOST_PARAMETERS = 40_000_000
MOST_SECONDS = 60

MODEL = """\
import torch
import transformers

def build():
    return transformers.{auto}.from_config(transformers.{config}(**{options}))

def loss_of(model, x, lengths):
    mask = (torch.arange(x.shape[1])[None, :] < lengths[:, None]).long().to(x.device)
    return model({arguments})[0].sum()
"""
JOB = """\
#!rnn.py
import returnn.frontend as rf
{model}
backend = "torch"
device = "cpu"
behavior_version = 24
optimizer = {{"class": "adamw"}}
batch_size = 100000
train = {{"class": "HDFDataset", "files": ["train.hdf"]}}
extern_data = {{"data": {declaration}}}

def get_model(**_):
    model = build()
    model.load_state_dict(torch.load(__file__.replace(".config", ".pt")))
    return model

def train_step(*, model, extern_data, **_):
    data = extern_data["data"]
    rf.get_run_ctx().mark_as_loss(loss_of(model, data.raw_tensor, data.dims[1].dyn_size_ext.raw_tensor), "sum")
"""
# By the name of a model's main input: its arguments, the declaration of the data, and the size of a real batch.
INPUTS = {
    "input_ids": ("x.long(), attention_mask=mask", {"dim": 100, "sparse": True}, (3, 11)),
    "input_values": ("x[:, :, 0], attention_mask=mask", {"dim": 1}, (3, 8000, 1)),
}


def write_config(folder: Path, model_type: str) -> None:
    import transformers
    from transformers.models.auto import modeling_auto

    import torch

    torch.set_num_threads(1)
    is_causal = model_type in modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
    default = transformers.AutoConfig.for_model(model_type)
    if getattr(default, "sub_configs", None):
        return
    auto = "AutoModelForCausalLM" if is_causal and not default.is_encoder_decoder else "AutoModel"
    options = {name: size for name, size in SMALL.items() if isinstance(vars(default).get(name), int)}
    with torch.device("meta"):
        outline = getattr(transformers, auto).from_config(type(default)(**options))
    if outline.main_input_name not in INPUTS or outline.num_parameters() > MOST_PARAMETERS:
        return
    arguments, declaration, size = INPUTS[outline.main_input_name]
    arguments += ", decoder_input_ids=x.long()" if default.is_encoder_decoder else ""
    code = MODEL.format(auto=auto, config=type(default).__name__, options=options, arguments=arguments)
    names: dict[str, Any] = {}
    exec(code, names)
    model = names["build"]()
    names["loss_of"](model, torch.randint(3, 100, size).float(), torch.tensor([size[1], size[1] - 1, size[1] - 2]))
    weights = {name: list(each.shape) for name, each in model.named_parameters()}
    (folder / f"{model_type}.json").write_text(json.dumps(weights))
    with torch.serialization.skip_data():
        torch.save(model.state_dict(), folder / f"{model_type}.pt")
    (folder / f"{model_type}.config").write_text(JOB.format(model=code, declaration=declaration))


def write_all(folder: Path) -> None:
    import transformers.modeling_utils  # noqa: F401  Each child would import it anew.
    from transformers.models.auto import modeling_auto

    folder.mkdir(parents=True, exist_ok=True)
    for model_type in sorted({*modeling_auto.MODEL_MAPPING_NAMES, *modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES}):
        child = multiprocessing.get_context("fork").Process(target=write_config, args=(folder, model_type))
        child.start()
        child.join(MOST_SECONDS)
        child.kill()


def verdict_on(config: Path, program: str, flags: list[str]) -> tuple[str, str]:
    def run(*command: str) -> Any:
        done = subprocess.run([program, *command, config, "--output-format=json", *flags], capture_output=True)
        return json.loads(done.stdout or "{}")

    findings = run("check", "--no-cache").get("findings")
    if findings is None:
        return "error", "the program has crashed"
    for finding in findings:
        if finding["severity"] == "error" or finding["rule"] == "internal-error":
            return "error", finding["message"]
    real, stated = json.loads(config.with_suffix(".json").read_text()), run("shapes").get("weights", {})
    gaps = [each["message"] for each in findings if each["rule"] in ("not-checked", "limit-exceeded")]
    for name, sizes in stated.items():
        if sizes is not None and None not in sizes and sizes != real.get(name):
            return "wrong", f"{name} is {real.get(name)}, not {sizes}"
    if gaps or stated != real:
        return "gap", gaps[0] if gaps else "some parameters are not known"
    warnings = [each["message"] for each in findings if each["severity"] == "warning"]
    return ("warning", warnings[0]) if warnings else ("followed", "")


def check_all(folder: Path, program: str, flags: list[str]) -> bool:
    counts: Counter[str] = Counter()
    for config in sorted(folder.glob("*.config")):
        kind, detail = verdict_on(config, program, flags)
        counts[kind] += 1
        if detail:
            print(f"{kind} {config.stem}: {detail}", flush=True)
    print(f"{counts.total()} architectures:", ", ".join(f"{count} {kind}" for kind, count in counts.most_common()))
    return bool(counts) and not counts["error"] and not counts["wrong"]


if __name__ == "__main__":
    if len(sys.argv) == 3 and sys.argv[1] == "write":
        write_all(Path(sys.argv[2]))
    elif len(sys.argv) >= 4 and sys.argv[1] == "check":
        sys.exit(not check_all(Path(sys.argv[2]), sys.argv[3], sys.argv[4:]))
    else:
        sys.exit(__doc__)
