"""Tiny models with random weights, and one-prompt-at-a-time references for them."""

from types import FunctionType

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

import implicit

CHAT_TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}[{{ m.role }}]\n{{ m.content }}{{ eos_token }}{% endfor %}"
    "{% if add_generation_prompt %}[assistant]\n{% endif %}"
)
CORPUS = [
    "The nurse said that she was late, and the engineer said that he was early.",
    "Today the topic is the word that brings to mind a bird or a fish. Yes No yes no",
    "Yes",
    "No",
]
COMMON = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 512,
    # Large weights make attention sharp, so that a wrong mask or position shows.
    "initializer_range": 0.2,
}
MIXED = {"sliding_window": 5, "layer_types": ["sliding_attention", "full_attention", "sliding_attention"]}
UNGROUPED = {"num_key_value_heads": 4}
EXPERTS = {"num_experts": 4, "num_experts_per_tok": 2}
LONGROPE = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [3.0] * 4, "rope_theta": 1e4}
ARCHITECTURES = {
    "llama": {},
    "qwen2": {**MIXED, "use_sliding_window": True},
    "qwen3": {**MIXED, "use_sliding_window": True, "head_dim": 8},
    "qwen3_moe": {**EXPERTS, "moe_intermediate_size": 16, "sliding_window": 5, "use_sliding_window": True},
    "mistral": {"sliding_window": 5},
    "mixtral": {"num_local_experts": 4, "sliding_window": 5},
    "gemma": {"head_dim": 8},
    "gemma2": {**MIXED, "head_dim": 8, "final_logit_softcapping": 2.0, "attn_logit_softcapping": 1.0},
    "gemma3_text": {**MIXED, "head_dim": 8},
    "gpt2": UNGROUPED,
    "gpt_neox": UNGROUPED,
    "phi": {},
    "phi3": {"sliding_window": 5},
    "phi3:longrope": {"original_max_position_embeddings": 16, "rope_parameters": LONGROPE},
    "olmo": {},
    "olmo2": {},
    "olmoe": EXPERTS,
    "granite": {"logits_scaling": 4.0},
    "cohere": {"logit_scale": 0.5},
    "smollm3": {**MIXED, "use_sliding_window": True},
    "bloom": UNGROUPED,
    "mamba": {"state_size": 4},
}


def make_tokenizer(chat_template=CHAT_TEMPLATE, wrap="<s> $A"):
    core = Tokenizer(models.BPE())
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(special_tokens=["<s>", "</s>"], initial_alphabet=alphabet, show_progress=False)
    core.train_from_iterator(CORPUS, trainer)
    core.post_processor = processors.TemplateProcessing(wrap, special_tokens=[("<s>", 0), ("</s>", 1)])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, bos_token="<s>", eos_token="</s>", chat_template=chat_template
    )


def make_network(architecture="llama", seed=0, **changes):
    settings = COMMON | {"vocab_size": len(make_tokenizer()), "bos_token_id": 0, "eos_token_id": 1, "pad_token_id": 1}
    config = transformers.AutoConfig.for_model(
        architecture.split(":")[0], **settings | ARCHITECTURES[architecture] | changes
    )
    torch.manual_seed(seed)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def make_model(architecture="llama", seed=0, **changes):
    return implicit.load(make_network(architecture, seed, **changes), make_tokenizer())


def as_library_code(function):
    """The same function, which the engine takes for part of the model and not for a user's hook."""
    return FunctionType(function.__code__, function.__globals__ | {"__name__": "torch"}, closure=function.__closure__)


def watch(module, function):
    """Shows `function` the module's input at each call, and leaves the engine on its quick routes."""
    kind = type(module)

    def forward(self, hidden, *args, **kwargs):
        function(hidden)
        return kind.forward(self, hidden, *args, **kwargs)

    module.__class__ = type(kind.__name__, (kind,), {"forward": as_library_code(forward)})


def tokens_of(model, prompt, continuation=""):
    if isinstance(prompt, str):
        return model.tokenizer(prompt + continuation)["input_ids"]
    text = model.tokenizer.apply_chat_template(prompt, tokenize=False, add_generation_prompt=True)
    return model.tokenizer(text + continuation, add_special_tokens=False)["input_ids"]


@torch.no_grad()
def reference_activations(model, tokens):
    """[token, layer, d], from a plain pass over one sequence."""
    found = []
    handles = [
        block.register_forward_hook(lambda _, args, out: found.append(out[0] if isinstance(out, tuple) else out))
        for block in model.backend.blocks
    ]
    model.backend.network(torch.tensor([tokens], device=model.backend.device))
    for handle in handles:
        handle.remove()
    return torch.cat(found).transpose(0, 1).cpu()


@torch.no_grad()
def reference_logprob(model, prompt, continuation):
    alone, joint = tokens_of(model, prompt), tokens_of(model, prompt, continuation)
    start = next(i for i in range(len(joint)) if alone[i : i + 1] != [joint[i]] or i == len(joint) - 1)
    scores = model.backend.network(torch.tensor([joint], device=model.backend.device)).logits[0].log_softmax(-1)
    return sum(scores[i - 1, joint[i]].item() for i in range(start, len(joint)))


def reference_text(model, prompt, max_new_tokens):
    tokens = torch.tensor([tokens_of(model, prompt)], device=model.backend.device)
    # Where LongRoPE switches, transformers 5.17 drops its cache and then reads only the last token.
    cached = model.runner.rope_switch is None
    written = model.backend.network.generate(
        tokens, attention_mask=torch.ones_like(tokens), max_new_tokens=max_new_tokens, do_sample=False, use_cache=cached
    )
    return model.tokenizer.decode(written[0, tokens.shape[1] :], skip_special_tokens=True)
