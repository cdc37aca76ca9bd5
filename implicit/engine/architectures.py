"""What the engine reads from a transformers model's modules and configuration: its blocks and its limits."""

import inspect
import re
from typing import Any

from torch import nn
from transformers import PreTrainedModel
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from implicit.errors import InputError

_HEAD_PROJECTIONS = ("self_attn.o_proj", "self_attn.dense", "attention.dense", "attn.c_proj")
_PLAIN_ATTENTION = {"full_attention", "sliding_attention"}

# Settings that limit what a token sees. They act only on long prompts, so a short trial would not show them.
_LIMITS_ATTENTION = re.compile(r"window|chunk|local_att|index_|attention_types|attn_every|_horizon|bucket")
_UNDERSTOOD = re.compile(r"_?(use_)?sliding_window(_pattern)?|max_window_layers|chunk_size_feed_forward")


def text_config(network: Any) -> Any:
    return network.config.get_text_config()


def find_decoder(network: Any) -> Any:
    """The innermost model that reads text. In a multimodal model, that leaves out the towers for images and sound."""
    config = text_config(network)
    models = [module for module in network.modules() if isinstance(module, PreTrainedModel) and module.config is config]
    return next((model for model in reversed(models) if _blocks_in(model, config.num_hidden_layers)), network)


def find_blocks(network: Any) -> nn.ModuleList:
    depth = text_config(network).num_hidden_layers
    if not (found := _blocks_in(find_decoder(network), depth)):
        raise InputError(f"Cannot find the {depth} blocks of {type(network).__name__}.")
    return found[0]


def _blocks_in(model: nn.Module, depth: int) -> list[nn.ModuleList]:
    lists = {name: module for name, module in model.named_modules() if isinstance(module, nn.ModuleList)}
    return [blocks for name, blocks in lists.items() if len(blocks) == depth and not re.search("visi|visu|audio", name)]


def may_pack(network: Any) -> bool:
    """Whether nothing in the model's settings stands against packing. A trial then decides."""
    config, decoder = text_config(network), find_decoder(network)
    declared = (name for name in _declared(config) if _LIMITS_ATTENTION.search(name))
    limits = [name for name in declared if getattr(config, name, None) and not _UNDERSTOOD.fullmatch(name)]
    return (
        type(decoder).__module__.startswith("transformers.models.")  # remote code may limit attention in any way
        and hasattr(inspect.getmodule(decoder), "ALL_ATTENTION_FUNCTIONS")
        and config._attn_implementation in ("eager", "sdpa")  # the others ignore a custom mask
        and set(_layer_types(config) or ()) <= _PLAIN_ATTENTION
        and not (limits or decoder._is_stateful or getattr(config, "add_cross_attention", False))
    )


def sliding_window(network: Any) -> int | None:
    """A configuration may carry a setting that its model never reads, so only one that its class declares counts."""
    config = text_config(network)
    return (config.sliding_window or None) if "sliding_window" in _declared(config) else None


def attention_windows(network: Any) -> dict[str, int | None] | int | None:
    """How far back a packing model looks: one window, or one for each type of layer."""
    window, kinds = sliding_window(network), _layer_types(text_config(network))
    return {kind: window if kind == "sliding_attention" else None for kind in kinds} if kinds else window


def layer_windows(network: Any) -> list[int | None]:
    """How far back each layer of a packing model looks."""
    windows, config = attention_windows(network), text_config(network)
    if isinstance(windows, dict):
        return [windows[kind] for kind in config.layer_types]
    return [windows for _ in range(config.num_hidden_layers)]


def _layer_types(config: Any) -> list[str] | None:
    return config.layer_types if "layer_types" in _declared(config) else None


def _declared(config: Any) -> set[str]:
    properties = inspect.getmembers_static(type(config), lambda member: isinstance(member, property))
    return {*inspect.signature(type(config)).parameters, *(name for name, _ in properties)}


def drops_its_cap(network: Any) -> bool:
    """Whether the model should cap its attention scores, as Gemma 2 does, but runs `sdpa`, which cannot."""
    config = text_config(network)
    return bool(getattr(config, "attn_logit_softcapping", None)) and config._attn_implementation == "sdpa"


def head_site(network: Any) -> str | None:
    """Where a block holds its heads' outputs side by side, if that is known."""
    modules = dict(find_blocks(network)[0].named_modules())
    return next((f"{name}.input" for name in _HEAD_PROJECTIONS if name in modules), None)


def context_length(config: Any) -> int | None:
    config = config.get_text_config()
    length = getattr(config, "max_position_embeddings", None) or getattr(config, "max_seq_len", None)
    if not length or length < 0:
        return None
    # The usual recipe for a longer context adds the scaling, and leaves the length as it was.
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") in ("yarn", "linear"):
        return max(length, int((rope.get("factor") or 1) * (rope.get("original_max_position_embeddings") or length)))
    return int(length)


def rope_switch(config: Any) -> int | None:
    """The length past which LongRoPE changes the rotation of every position in the batch.

    Llama 4 has such a length too. Past it, queries are scaled by their place in the row, which padding would move.
    """
    if getattr(config.get_text_config(), "attn_temperature_tuning", False):
        return int(config.get_text_config().floor_scale) - 1
    rope = getattr(config.get_text_config(), "rope_parameters", None) or {}
    return int(rope["original_max_position_embeddings"]) if rope.get("rope_type") == "longrope" else None


def sees_the_future(config: Any) -> bool:
    """Whether a model of this configuration reads in both directions, as BERT and T5 do."""
    return bool(
        config.is_encoder_decoder
        or getattr(config.get_text_config(), "use_bidirectional_attention", False) in (True, "all")
        or (config.model_type in MODEL_FOR_MASKED_LM_MAPPING_NAMES and not getattr(config, "is_decoder", False))
    )
