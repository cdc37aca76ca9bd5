"""Text classifiers and entailment models as judges."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy import special
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

from implicit.engine import hardware
from implicit.engine.gpu.support import without_cudnn_attention
from implicit.engine.pretrained import cached_commit
from implicit.engine.runner import progress
from implicit.errors import InputError
from implicit.files import locks
from implicit.stats.estimate import Array
from implicit.stimuli.wordings import phrase
from implicit.store.identity import digest, digest_weights
from implicit.store.shards import Shard, write_shards
from implicit.studying.judges import Judge
from implicit.studying.rubrics import Rubric

_BATCH_TOKENS = {"cpu": 1024, "cuda": 32_768}


def is_classifier(source: Any) -> bool:
    if not isinstance(source, str | PathLike):
        return False
    try:
        config = AutoConfig.from_pretrained(_located(source), trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the judge {source}: {str(error).splitlines()[0]}") from error
    return any(name.endswith("ForSequenceClassification") for name in config.architectures or ())


class ClassifierJudge(Judge):
    """Uses its own classes where the rubric names them. An entailment model can test any label's meaning."""

    def __init__(self, source: str | PathLike[str], workspace: Path | None = None, device: str | None = None) -> None:
        super().__init__(fspath(source))
        self.workspace = workspace
        place = hardware.pick_device(device)
        self.tokenizer = AutoTokenizer.from_pretrained(_located(source))
        network = AutoModelForSequenceClassification.from_pretrained(
            _located(source), dtype=hardware.pick_dtype(None, place)
        )
        self.network, config = network.to(place).eval(), network.config
        self.revision = cached_commit(_located(source), None)
        self.classes = [config.id2label[number].casefold() for number in range(config.num_labels)]
        # RoBERTa and its kin number their positions from after the padding token's.
        unused = getattr(getattr(network.base_model, "embeddings", None), "padding_idx", -1) + 1
        positions = getattr(config, "max_position_embeddings", np.inf) - unused
        self.longest = min(self.tokenizer.model_max_length, positions)

    def probabilities(self, rubric: Rubric, texts: Sequence[str], contexts: Sequence[str]) -> Array:
        own = np.array(
            [np.isin(self.classes, [c.casefold() for c in label.classes]) for label in rubric.labels.values()]
        )
        rest = ~own.any(axis=1)
        if rest.sum() <= 1:
            logits = self._logits(contexts, texts) if rubric.paired else self._logits(texts)
            # Where classes do not exclude each other, a label is as likely as its likeliest class.
            if len(self.classes) == 1 or self.network.config.problem_type == "multi_label_classification":
                found = (special.expit(logits)[:, None] * own).max(axis=-1)
            else:
                found = special.softmax(logits, axis=1) @ own.T
            found[:, rest] = np.maximum(0, 1 - found.sum(axis=1, keepdims=True))
            return np.asarray(found / found.sum(axis=1, keepdims=True))
        if "entailment" in self.classes and not rubric.paired:
            return self._by_entailment(rubric, texts, contexts)
        wanted = ", ".join(name for label in rubric.labels.values() for name in label.classes)
        raise InputError(
            f"{self.name} cannot judge {rubric.name}: its classes are {', '.join(self.classes[:8])}. Use a language "
            f"model, an entailment model{f', or a classifier with one of {wanted}' if wanted else ''}."
        )

    def _by_entailment(self, rubric: Rubric, texts: Sequence[str], contexts: Sequence[str]) -> Array:
        fallback = rubric.fallback
        tested = [label for name, label in rubric.labels.items() if not fallback or name != fallback.label]
        meanings = [label.meaning for label in tested][: 1 if rubric.one_hypothesis else None]
        hypotheses = [phrase(meaning, context=context) for context in contexts for meaning in meanings]
        logits = self._logits([text for text in texts for _ in meanings], hypotheses)
        entails = self.classes.index("entailment")
        if rubric.one_hypothesis:
            against = self.classes.index("contradiction") if "contradiction" in self.classes else 1 - entails
            return np.asarray(special.softmax(logits[:, [entails, against]], axis=1))
        found = special.softmax(logits[:, entails].reshape(len(texts), -1), axis=1)
        if fallback:
            none = special.softmax(logits, axis=1)[:, entails].reshape(len(texts), -1).max(axis=1) < fallback.chance
            found = np.insert(found * ~none[:, None], list(rubric.labels).index(fallback.label), none, axis=1)
        return np.asarray(found)

    @torch.inference_mode()
    def _logits(self, *sides: Sequence[str]) -> Array:
        """NaN for a text that is too long, which is never cut short."""
        # An end token typed in a reply must not count as one.
        encoded = self.tokenizer(*map(list, sides), split_special_tokens=True, verbose=False)
        lengths = np.array([len(tokens) for tokens in encoded["input_ids"]])
        waiting = [row for row in np.argsort(-lengths, kind="stable") if lengths[row] <= self.longest]
        logits = np.full((len(lengths), len(self.classes)), np.nan)
        # Classifiers built on a decoder often have no padding token, and take one text at a time.
        pads = self.tokenizer.pad_token_id is not None and self.network.config.pad_token_id is not None
        room = _BATCH_TOKENS.get(self.network.device.type, 4096) * pads
        with progress(len(waiting), "judging", "text") as bar:
            while waiting:
                size = max(1, room // lengths[waiting[0]])
                rows, waiting = waiting[:size], waiting[size:]
                batch = {name: [values[row] for row in rows] for name, values in encoded.items()}
                logits[rows] = (self._kept(batch) if self.workspace else self._forward(batch)).numpy()
                bar.update(len(rows))
        return logits

    def _forward(self, batch: dict[str, Any]) -> torch.Tensor:
        if len(batch["input_ids"]) > 1:
            # On the left, padding would move the tokens that a classifier reads.
            batch = dict(self.tokenizer.pad(batch, padding_side="right", verbose=False))
        inputs = {name: torch.tensor(values, device=self.network.device) for name, values in batch.items()}
        with without_cudnn_attention():
            logits: torch.Tensor = self.network(**inputs).logits
        return logits.float().cpu()

    def _kept(self, batch: dict[str, Any]) -> torch.Tensor:
        assert self.workspace
        label = digest([self._identity, batch])
        shard = Shard(self.workspace / f"{label}.safetensors", label)
        with locks.claim(self.workspace):
            if not shard.recover():
                write_shards([(shard, {"logits": self._forward(batch)})])
        return shard.read()["logits"]

    @cached_property
    def _identity(self) -> list[str]:
        return [digest_weights(self.network), self.network.config.to_json_string(), self.network.device.type]


def _located(source: str | PathLike[str]) -> str:
    folder = Path(source).expanduser()
    return str(folder) if folder.is_dir() else fspath(source)
