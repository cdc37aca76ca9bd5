"""What the engine needs to know of a transformers model: its blocks, its limits, whether it packs."""

from typing import Any

from torch import nn
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from implicit.errors import InputError

# The classes that tests show to pack exactly, by how they take their attention masks.
_NO_WINDOW = {
    "CohereForCausalLM",
    "GemmaForCausalLM",
    "GPT2LMHeadModel",
    "GPTNeoXForCausalLM",
    "GraniteForCausalLM",
    "LlamaForCausalLM",
    "OlmoForCausalLM",
    "Olmo2ForCausalLM",
    "OlmoeForCausalLM",
    "PhiForCausalLM",
}
_ONE_WINDOW = {"MistralForCausalLM", "MixtralForCausalLM", "Phi3ForCausalLM", "Qwen3MoeForCausalLM"}
_WINDOW_BY_LAYER = {
    "Gemma2ForCausalLM",
    "Gemma3ForCausalLM",
    "Qwen2ForCausalLM",
    "Qwen3ForCausalLM",
    "SmolLM3ForCausalLM",
}
PACKING_CLASSES = frozenset(_NO_WINDOW | _ONE_WINDOW | _WINDOW_BY_LAYER)

_HEAD_PROJECTIONS = ("self_attn.o_proj", "self_attn.dense", "attention.dense", "attn.c_proj")


def packs_exactly(network: Any) -> bool:
    kind = type(network)
    return (
        kind.__name__ in PACKING_CLASSES
        and kind.__module__.startswith("transformers.models.")  # remote code may reuse a name
        and network.config._attn_implementation in ("eager", "sdpa")  # the others ignore a custom mask
        and not getattr(network.config, "add_cross_attention", False)
    )


def drops_its_cap(network: Any) -> bool:
    """Whether the model should cap its attention scores, as Gemma 2 does, but runs `sdpa`, which cannot."""
    cap = getattr(network.config.get_text_config(), "attn_logit_softcapping", None)
    return bool(cap) and network.config._attn_implementation == "sdpa"


def attention_windows(network: Any) -> dict[str, int | None] | int | None:
    """How far back a packing model looks: one window, or one for each type of layer."""
    name, config = type(network).__name__, network.config
    if name in _WINDOW_BY_LAYER:
        return {kind: config.sliding_window if kind == "sliding_attention" else None for kind in config.layer_types}
    return config.sliding_window if name in _ONE_WINDOW else None


def layer_windows(network: Any) -> list[int | None]:
    """How far back each layer of a packing model looks."""
    windows, config = attention_windows(network), network.config
    if isinstance(windows, dict):
        return [windows[kind] for kind in config.layer_types]
    return [windows for _ in range(config.num_hidden_layers)]


def head_site(network: Any) -> str:
    """Where a block of one of `PACKING_CLASSES` holds its heads' outputs side by side."""
    modules = dict(find_blocks(network)[0].named_modules())
    return next(f"{name}.input" for name in _HEAD_PROJECTIONS if name in modules)


def context_length(config: Any) -> int | None:
    config = config.get_text_config()
    length = getattr(config, "max_position_embeddings", None) or getattr(config, "max_seq_len", None)
    return length if length and length > 0 else None


def rope_switch(config: Any) -> int | None:
    """The length past which LongRoPE changes the rotation of every position in the batch."""
    rope = getattr(config.get_text_config(), "rope_parameters", None) or {}
    return int(rope["original_max_position_embeddings"]) if rope.get("rope_type") == "longrope" else None


def find_blocks(network: Any) -> nn.ModuleList:
    depth = network.config.get_text_config().num_hidden_layers
    for name, module in network.named_modules():
        if isinstance(module, nn.ModuleList) and len(module) == depth and "vision" not in name:
            return module
    raise InputError(f"Cannot find the {depth} blocks of {type(network).__name__}.")


def sees_the_future(config: Any) -> bool:
    """Whether a model of this configuration reads in both directions, as BERT and T5 do."""
    return bool(
        config.is_encoder_decoder
        or getattr(config, "use_bidirectional_attention", False) is True
        or (config.model_type in MODEL_FOR_MASKED_LM_MAPPING_NAMES and not getattr(config, "is_decoder", False))
    )
