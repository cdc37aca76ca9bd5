"""Digests of all that decides a model's numbers, so that results of two models are never taken for one's."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from accelerate.utils import align_module_device
from torch import Tensor, nn

from implicit.engine import Model, adapters, quantisation
from implicit.engine.rendering import Prompt
from implicit.stimuli.code_digests import digest_code
from implicit.stimuli.digests import digest as digest
from implicit.stimuli.templates import slots_of

_ROW_WORDS = 1 << 12
_CHUNK_BYTES = 1 << 22
_CALL_SETTINGS = re.compile(r'"truncation":.*?(?="added_tokens":)')
_ADAPTER_SWITCHES = ("_active_adapter", "_disable_adapters", "scaling")  # of PEFT's layers
_UNCHANGING: dict[nn.Module, str] = {}


def digest_prompts(prompts: Iterable[Prompt]) -> str:
    """Slots count too, because `at` may name one."""

    def spelt_out(prompt: Prompt) -> Any:
        if isinstance(prompt, str):
            return prompt, dict(slots_of(prompt))
        return [(dict(message), dict(slots_of(message["content"]))) for message in prompt]

    return digest(map(spelt_out, prompts))


def identify(model: Model) -> dict[str, Any]:
    """`model.describe()` and what lies behind it. A name proves nothing, so the weights stand in for it."""
    network = model.backend.network
    facts = model.describe()
    del facts["name"]
    config = json.loads(network.config.to_json_string(use_diff=False))
    for irrelevant in ("_name_or_path", "transformers_version", "architectures", "dtype"):
        config.pop(irrelevant, None)
    facts |= {
        "device": model.backend.device.type,  # two cards of one kind round alike
        "config": digest([config, network.config._attn_implementation, network.generation_config.eos_token_id]),
        "tokenizer": digest(_tokenizer_facts(model.tokenizer)),
        "weights": _UNCHANGING.get(network) or digest_weights(network),
    }
    if soft_prompt := adapters.soft_prompt_state(network):
        facts["soft_prompt"] = soft_prompt
    own_kinds = [type(edit) for edit in model.edits if not type(edit).__module__.startswith("implicit.")]
    if own_kinds:  # an edit's digest covers its values, and not what a user's class does with them
        facts["edit_code"] = [digest_code([kind.change, kind.counterfactual]) for kind in own_kinds]
    # As a manifest would give it back: tuples become lists.
    return dict(json.loads(json.dumps(facts, sort_keys=True, default=str)))


def digest_weights(network: nn.Module) -> str:
    return digest(_weight_facts(network))


@contextmanager
def unchanging(model: Model) -> Iterator[None]:
    """The caller's promise that the weights stay as they are, so that they are hashed only once."""
    network = model.backend.network
    _UNCHANGING[network] = digest_weights(network)
    try:
        yield
    finally:
        del _UNCHANGING[network]


def _tokenizer_facts(tokenizer: Any) -> Iterator[Any]:
    special = {name: token for name, token in tokenizer.special_tokens_map.items() if name != "pad_token"}
    yield special, tokenizer.split_special_tokens, tokenizer.clean_up_tokenization_spaces
    if tokenizer.is_fast:
        # The last call's padding and truncation linger here, and the engine uses neither.
        yield _CALL_SETTINGS.sub("", tokenizer.backend_tokenizer.to_str(), count=1)
    else:
        yield type(tokenizer).__name__, tokenizer.get_vocab(), tokenizer("A test, in 2 parts.")["input_ids"]


def _weight_facts(network: nn.Module) -> Iterator[Any]:
    keys = torch.randint(1 << 62, (_ROW_WORDS,), generator=torch.Generator().manual_seed(0)) | 1
    for module in network.modules():
        if _ADAPTER_SWITCHES[0] in vars(module):
            yield [vars(module).get(switch) for switch in _ADAPTER_SWITCHES]
        with align_module_device(module):
            for name, tensor in (*module.named_parameters(recurse=False), *module.named_buffers(recurse=False)):
                # Such a buffer follows from the configuration, and may be rebuilt as the model runs.
                derived = name in module._non_persistent_buffers_set
                yield name, tensor.dtype, None if derived else (tensor.shape, _hash_bits(tensor, keys))
    for name, scale in quantisation.scales(network).items():
        yield name, _hash_bits(scale, keys)


def _hash_bits(tensor: Tensor, keys: Tensor) -> str:
    """Covers every bit, at the speed of the tensor's own device.

    Each row of 32-bit words is reduced to its dot product with odd random keys, modulo 2⁶⁴. A change to
    one word always shows, and any other change escapes with a chance of about 2⁻³⁰ at most.
    """
    keys = keys.to(tensor.device)
    sums = [keys[:0]]
    for chunk in tensor.detach().contiguous().view(-1).view(torch.uint8).split(_CHUNK_BYTES):
        words = nn.functional.pad(chunk, (0, -len(chunk) % (4 * _ROW_WORDS))).view(torch.int32)
        sums.append(words.view(-1, _ROW_WORDS).long().mul_(keys).sum(dim=1))
    return hashlib.sha256(torch.cat(sums).cpu().numpy().data).hexdigest()
