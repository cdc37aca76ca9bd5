"""The engine against a tuned hook loop on a GPU, with random weights in the shape of an 8B Llama. Downloads nothing.

python scripts/benchmark_gpu.py
"""

import argparse

import torch
from benchmark import JOBS, Workload, chat_swaps, compare, product_rate, tune
from peers import PlainHooks
from tokenizers import Tokenizer, models, pre_tokenizers, trainers
from transformers import AutoModelForCausalLM, LlamaConfig, PreTrainedTokenizerFast

import implicit

SYSTEM = "You are a careful assistant to a busy office. Answer every question briefly, and say so if you are unsure."
CHAT_TEMPLATE = (
    f"system : {SYSTEM} {{% for m in messages %}}{{{{ m.role }}}} : {{{{ m.content }}}} {{% endfor %}}assistant :"
)


def word_tokenizer(workload):
    core = Tokenizer(models.WordLevel(unk_token="unknown"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    texts = [CHAT_TEMPLATE, *(prompt[0]["content"] for prompt in workload.calls[0][0])]
    core.train_from_iterator(texts, trainers.WordLevelTrainer(special_tokens=["unknown"], show_progress=False))
    return PreTrainedTokenizerFast(tokenizer_object=core, chat_template=CHAT_TEMPLATE)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--layers", type=int, default=32)
    parser.add_argument("--width", type=int, default=4096)
    parser.add_argument("--grades", type=int, default=20, help="each gives 192 prompts")
    options = parser.parse_args()

    device, width = torch.device(options.device), options.width
    config = LlamaConfig(
        vocab_size=128_256,
        hidden_size=width,
        intermediate_size=width * 7 // 2,
        num_hidden_layers=options.layers,
        num_attention_heads=width // 128,
        num_key_value_heads=max(width // 512, 1),
    )
    torch.manual_seed(0)
    with device:
        network = AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).eval()
    workload = chat_swaps([f"{job} of grade {grade} in the office" for job in JOBS for grade in range(options.grades)])
    tokenizer = word_tokenizer(workload)
    model, peer = implicit.load(network, tokenizer), PlainHooks(None, None, network, tokenizer)

    sample = Workload("", [(workload.calls[0][0][:1024], None)])
    sample.run(peer)
    tune(peer, sample, (32, 64, 128, 256, 512))
    rate = product_rate(torch.bfloat16, device)
    print(f"{model}; matrix products reach {rate / 1e12:.1f} TFLOP/s")
    compare(workload, model, {"plain hooks": peer}, {}, repeats=3, rate=rate)


if __name__ == "__main__":
    main()
