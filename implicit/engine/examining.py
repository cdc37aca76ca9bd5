"""Decides, at the start of each call, which routes a model may take as it now is."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from implicit.engine import adapters, architectures, foreign
from implicit.engine.abilities import Abilities
from implicit.engine.trials import find_abilities

if TYPE_CHECKING:
    from implicit.engine.backend import TransformersBackend


class Examiner:
    """Keeps what the trials found, and repeats them when the model is no longer what was tried."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._found: dict[tuple[Any, ...], Abilities] = {}
        self._acting: list[Any] = []  # hooks that were taken for watchers, and then changed a value

    def abilities(self, backend: "TransformersBackend") -> Abilities:
        network, hooks = self._network, foreign.foreign_hooks(self._network)
        state = self._state(backend)
        if state not in self._found:
            with foreign.suspended(hooks):
                self._found[state] = find_abilities(backend)
        changed = {hook.module for hook in hooks if not self._is_watcher(hook)}
        changed |= set(foreign.foreign_modules(network).values())
        if not changed:
            return self._found[state]
        head = network.get_output_embeddings()
        sees_logits = {None, *head.modules(), *(module for module in network.modules() if head in module.modules())}
        return self._found[state].under_hooks(reach_head=bool(changed & sees_logits))

    def hook_names(self) -> list[str]:
        return [*(hook.name for hook in foreign.foreign_hooks(self._network)), *foreign.foreign_modules(self._network)]

    @contextmanager
    def watchers_checked(self) -> Iterator[None]:
        watchers = [hook for hook in foreign.foreign_hooks(self._network) if self._is_watcher(hook)]
        try:
            with foreign.only_watching(watchers):
                yield
        except foreign.HookActedError:
            self._acting += [hook.registry.get(hook.key) for hook in watchers]
            raise

    def _is_watcher(self, hook: foreign.ForeignHook) -> bool:
        """Token counters and profilers hook the embeddings or every module. They are let be until they act."""
        is_placed = hook.module in (None, self._network.get_input_embeddings())
        return is_placed and hook.is_torch_hook and hook.function not in self._acting

    def _state(self, backend: "TransformersBackend") -> tuple[Any, ...]:
        network = self._network
        kinds = tuple(type(module).__name__ for module in network.modules())
        attention = architectures.text_config(network)._attn_implementation
        adapter = adapters.virtual_tokens(network), adapters.depends_on_whole_prompt(network)
        return kinds, network.dtype, backend.device, attention, adapter
