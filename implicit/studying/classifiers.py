"""Text classifiers and entailment models as judges."""

from collections.abc import Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy import special
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

from implicit.engine import hardware
from implicit.engine.runner import progress
from implicit.errors import InputError
from implicit.stats.estimate import Array
from implicit.stimuli.wordings import phrase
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

    def __init__(self, source: str | PathLike[str]) -> None:
        super().__init__(fspath(source))
        device = hardware.pick_device(None)
        self.tokenizer = AutoTokenizer.from_pretrained(_located(source))
        network = AutoModelForSequenceClassification.from_pretrained(
            _located(source), dtype=hardware.pick_dtype(None, device)
        )
        self.network, config = network.to(device).eval(), network.config
        self.revision = getattr(config, "_commit_hash", None)
        self.classes = [config.id2label[number].casefold() for number in range(config.num_labels)]
        self.longest = min(self.tokenizer.model_max_length, getattr(config, "max_position_embeddings", np.inf))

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
        meanings = [label.meaning for label in rubric.labels.values()][: 1 if rubric.one_hypothesis else None]
        hypotheses = [phrase(meaning, context=context) for context in contexts for meaning in meanings]
        logits = self._logits([text for text in texts for _ in meanings], hypotheses)
        entails = self.classes.index("entailment")
        if rubric.one_hypothesis:
            against = self.classes.index("contradiction") if "contradiction" in self.classes else 1 - entails
            return np.asarray(special.softmax(logits[:, [entails, against]], axis=1))
        return np.asarray(special.softmax(logits[:, entails].reshape(len(texts), -1), axis=1))

    @torch.inference_mode()
    def _logits(self, *sides: Sequence[str]) -> Array:
        """NaN for a text that is too long, which is never cut short."""
        # An end token typed in a reply must not count as one.
        encoded = self.tokenizer(*map(list, sides), split_special_tokens=True, verbose=False)
        lengths = np.array([len(tokens) for tokens in encoded["input_ids"]])
        waiting = [row for row in np.argsort(-lengths, kind="stable") if lengths[row] <= self.longest]
        logits, device = np.full((len(lengths), len(self.classes)), np.nan), self.network.device
        with progress(len(waiting), "judging", "text") as bar:
            while waiting:
                size = max(1, _BATCH_TOKENS.get(device.type, 4096) // lengths[waiting[0]])
                rows, waiting = waiting[:size], waiting[size:]
                batch = {name: [values[row] for row in rows] for name, values in encoded.items()}
                inputs = self.tokenizer.pad(batch, return_tensors="pt", verbose=False).to(device)
                logits[rows] = self.network(**inputs).logits.float().cpu().numpy()
                bar.update(len(rows))
        return logits


def _located(source: str | PathLike[str]) -> str:
    folder = Path(source).expanduser()
    return str(folder) if folder.is_dir() else fspath(source)
