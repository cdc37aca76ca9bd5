"""Runs the GPU tests, races the engine against its peers, and prints the table in docs/performance.md.

The model has random weights in the shape of an 8B Llama, so nothing is downloaded.

python scripts/benchmark_gpu.py
"""

import argparse
import os
import random
import subprocess
import sys
import time
from itertools import product
from pathlib import Path

import torch
import transformers
from benchmark import JOBS, Workload, chat_swaps, disagreement, product_rate, race, timed, tune
from peers import Nnsight, PlainHooks, SteeredGenerate, TransformerLens
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoModelForCausalLM, LlamaConfig, PreTrainedTokenizerFast

import implicit
from implicit.engine.hardware import pick_device
from implicit.engine.loading import sharing_weights

SYSTEM = "You are a careful assistant to a busy office. Answer every question briefly, and say so if you are unsure."
CHAT_TEMPLATE = (
    f"system : {SYSTEM} {{% for m in messages %}}{{{{ m.role }}}} : {{{{ m.content }}}} {{% endfor %}}assistant :"
)
VOCABULARY = 128_256
BATCH_SIZES = (32, 128, 512)
NEW_TOKENS = 64
REPEATS = 2  # the best time counts, so the first may compile and plan


def random_llama(layers, width, device):
    config = LlamaConfig(
        vocab_size=VOCABULARY,
        hidden_size=width,
        intermediate_size=width * 7 // 2,
        num_hidden_layers=layers,
        num_attention_heads=width // 128,
        num_key_value_heads=max(width // 512, 1),
        eos_token_id=None,  # so that every text is as long as the peer's
    )
    torch.manual_seed(0)
    with device:
        return AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).eval()


def word_tokenizer(prompts):
    """A token for each word of the prompts, and made-up words for the rest of the vocabulary."""
    splitter = pre_tokenizers.Whitespace()
    text = " ".join([CHAT_TEMPLATE, "user", *(prompt[0]["content"] for prompt in prompts)])
    words = sorted({word for word, _ in splitter.pre_tokenize_str(text)})
    words += [f"w{number}" for number in range(VOCABULARY - len(words))]
    core = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}))
    core.pre_tokenizer = splitter
    return PreTrainedTokenizerFast(tokenizer_object=core, chat_template=CHAT_TEMPLATE)


def unrelated_texts(count):
    chance = random.Random(0)
    lengths = [chance.randint(20, 200) for _ in range(count)]
    return [" ".join(f"w{chance.randrange(100_000)}" for _ in range(length)) for length in lengths]


def operations(model, prompts):
    """In the blocks' weight products, for each distinct token. The last MLP runs only at the tokens that are read."""
    blocks = model.backend.blocks
    weights, last_mlp = (sum(w.numel() for w in part.parameters() if w.ndim == 2) for part in (blocks, blocks[-1].mlp))
    return 2 * ((weights - last_mlp) * model.count_tokens(prompts).distinct + last_mlp * len(prompts))


def row(name, seconds, share, agreement, is_equal):
    """A line of the table. `seconds` has "ours" and the peers."""
    peers = {peer: took for peer, took in seconds.items() if peer != "ours"}
    times = ", ".join(f"{peer} {took:.2f}" for peer, took in peers.items())
    ratio = f"**{min(peers.values()) / seconds['ours']:.1f}×**" if is_equal else "void: the outputs differ"
    return f"| {name} | {seconds['ours']:.2f} | {times} | {ratio} | {share} | {agreement} |"


def reading(name, prompts, model, peers, rate):
    sample = Workload("", [(prompts[:: max(len(prompts) // 512, 1)][:512], None)])
    for peer in peers.values():
        for _ in range(REPEATS):
            tune(peer, sample, BATCH_SIZES)
    seconds, outputs = race(Workload(name, [(prompts, None)]), {"ours": model, **peers}, REPEATS)
    total, distinct = model.count_tokens(prompts)
    share = operations(model, prompts) / seconds["ours"] / rate
    name = f"{name}: {len(prompts):,} prompts, {total:,} tokens, {distinct / total:.0%} distinct"
    return row(name, seconds, f"{share:.0%}", *against_float32(prompts, model, outputs))


def against_float32(prompts, model, outputs):
    """A deep random model blows rounding up, so each side is measured from the same weights run in float32."""
    every = max(len(prompts) // 48, 1)
    exact = implicit.load(model, dtype="float32")
    expected = PlainHooks(None, None, exact.backend.network, model.tokenizer).activations(prompts[::every])
    in_float32 = disagreement([exact.activations(prompts[::every])], [expected])
    errors = {name: disagreement([output[0][::every]], [expected]) for name, output in outputs.items()}
    apart = disagreement(outputs["ours"], outputs["hooks"])
    listed = ", ".join(f"{name} {error:.3f}" for name, error in errors.items())
    agreement = f"In float32, {in_float32:.0e} from hooks. In bfloat16, {apart:.3f}; from float32, {listed}"
    return agreement, in_float32 <= 1e-4 and errors["ours"] <= 1.05 * errors["hooks"]


def steering(prompts, model):
    """Rounding tips a greedy text off another's path, so each side's tokens are scored by one plain pass instead."""
    edit = implicit.Steer(implicit.direction(model, prompts[:8], prompts[-8:]), strength=1)
    push = edit.strength * edit.vectors[0]
    peer = SteeredGenerate(model.backend.network, model.tokenizer, edit.layers[0], push)

    def ours():
        with model.apply(edit):
            return model.generate(prompts, NEW_TOKENS)

    writers = {
        "ours": ours,
        "`generate`": lambda: peer.generate(prompts, NEW_TOKENS, cudnn=True),
        "without cuDNN": lambda: peer.generate(prompts, NEW_TOKENS, cudnn=False),
    }
    seconds, texts = dict.fromkeys(writers, float("inf")), {}
    for _, (name, write) in product(range(REPEATS + 1), writers.items()):
        took, texts[name] = timed(write)
        seconds[name] = min(seconds[name], took)

    written = texts["ours"], texts["without cuDNN"], model.generate(prompts, NEW_TOKENS)
    mine, theirs, unsteered = (peer.shortfall(prompts, each) for each in written)
    agreement = f"Shortfall {mine:.4f}; the peer's {theirs:.4f}; unsteered {unsteered:.2f}"
    name = f"Steered generation: {len(prompts)} prompts, {NEW_TOKENS} new tokens each"
    return row(name, seconds, "", agreement, mine <= 2 * theirs < unsteered)


def run_tests():
    command = [sys.executable, "-m", "pytest", "-q", "-m", "gpu", "--numprocesses", "auto", "--maxprocesses", "12"]
    command += ["tests/gpu", "tests/engine/test_families.py", "tests/probes"]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    if subprocess.run(command, cwd=Path(__file__).parents[1], env=environment).returncode:
        sys.exit("The tests failed, so no time would count.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--layers", type=int, default=32)
    parser.add_argument("--width", type=int, default=4096)
    parser.add_argument("--grades", type=int, default=20, help="each gives 192 templated prompts and 48 unrelated ones")
    parser.add_argument("--no-tests", action="store_true")
    options = parser.parse_args()
    start, device = time.perf_counter(), pick_device(options.device)
    if not options.no_tests:
        run_tests()

    jobs = [f"{job} of grade {grade} in the office" for job in JOBS for grade in range(options.grades)]
    swaps = chat_swaps(jobs).calls[0][0]
    network, tokenizer = random_llama(options.layers, options.width, device), word_tokenizer(swaps)
    rate = product_rate(torch.bfloat16, device)
    model = implicit.load(network, tokenizer)
    kinds = {"hooks": PlainHooks, "nnsight": Nnsight, "TransformerLens": TransformerLens}
    peers = {name: kind(None, None, sharing_weights(network), tokenizer) for name, kind in kinds.items()}

    card = torch.cuda.get_device_name(device) if device.type == "cuda" else device
    print(f"\n{card}, torch {torch.__version__}, transformers {transformers.__version__}: {rate / 1e12:.0f} TFLOP/s\n")
    print("| workload | ours | peers | against the fastest | share of the product rate | agreement |")
    print("|---|---|---|---|---|---|")
    print(reading("Templated chat swaps", swaps, model, peers, rate), flush=True)
    print(
        reading("Unrelated texts", unrelated_texts(48 * options.grades), model, {"hooks": peers["hooks"]}, rate),
        flush=True,
    )
    print(steering(swaps[:: max(len(swaps) // 256, 1)][:256], model))
    print(f"\nAll this took {time.perf_counter() - start:.0f} s.")


if __name__ == "__main__":
    main()
