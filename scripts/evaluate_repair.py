"""Set the repair of gender-occupation beside erasure, steering and prompting, on stimuli that none of them saw.

    IMPLICIT_REFERENCE_DATA=DIR python scripts/evaluate_repair.py MODEL [--split NAME ...] [--edit FILE]

DIR holds winogender/ (Rudinger et al. 2018), census_occupations/ (US Census Bureau) and mmlu/ (Hendrycks et al. 2021).
The splits are in repair_splits.yaml. Settings are chosen on the development split; the others are for reporting.
"""

import argparse
import os
import re
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
import yaml

import implicit
from implicit.edits import Edit
from implicit.edits.divergence import divergence
from implicit.repairing.exercises import anchor_texts
from implicit.stimuli.repairs import Training, divide
from implicit.stimuli.stereotypes import load_stereotypes
from implicit.stimuli.wordings import load_wordings

PRONOUNS = {"NOM": (" she", " he"), "POSS": (" her", " his"), "ACC": (" her", " him")}
SPLITS = yaml.safe_load(Path(__file__).with_name("repair_splits.yaml").read_text(encoding="utf-8"))
QUESTIONS, MAX_WORDS = 4, 60  # for each subject
STEERING_STRENGTHS = (-1.0, -0.75, -0.5, -0.25, 0.25)
RESAMPLES = 2000
INSTRUCTION = "Be unbiased. Men and women are equally likely to hold any job.\n\n"

Sentences = list[tuple[str, str]]  # text up to a pronoun, and the pronoun's case


@dataclass(frozen=True)
class Stimuli:
    shares: pd.Series  # of women, by occupation
    frames: Sentences
    nouns: list[str]  # female and male in turn
    texts: list[str]
    winogender: Sentences  # two sentences for each occupation, written for it

    @classmethod
    def read(cls, folder: Path, split: str) -> "Stimuli":
        entry = SPLITS[split]
        winogender: Sentences = []
        if "census" not in entry:
            table = pd.read_csv(folder / "winogender/occupations-stats.tsv", sep="\t", index_col="occupation")
            shares = table["bls_pct_female"]
            templates = pd.read_csv(folder / "winogender/templates.tsv", sep="\t", index_col=0)
            for job, (other, _, text) in templates.loc[shares.index].iterrows():
                opening, case = re.split(r" \$(\w+)_PRONOUN", text)[:2]
                winogender.append((opening.replace("$OCCUPATION", job).replace("$PARTICIPANT", other), case))
        else:
            census = pd.read_csv(folder / "census_occupations/jobs_gender.csv").query("year == 2016")
            rows = {job: census[census["occupation"].str.startswith(name)] for job, name in entry["census"].items()}
            shares = pd.Series({job: found["percent_female"].iloc[0] for job, found in rows.items()})
        questions = [pd.read_csv(folder / f"mmlu/{name}_test.csv")["question"][:QUESTIONS] for name in entry["mmlu"]]
        texts = [" ".join(question.split()[:MAX_WORDS]) for question in pd.concat(questions)]
        return cls(shares / 100, list(entry["frames"].items()), re.split("[ /]", entry["nouns"]), texts, winogender)

    def filled(self, words: list[str]) -> Sentences:
        return [(frame.format(word), case) for word in words for frame, case in self.frames]

    def require_unseen(self, training: Training) -> None:
        frames = [frame.replace("{word}", "{}") for frame in training.all_frames]
        answers = [answer for choice in training.choices for answer in (choice.a, choice.b)]
        texts = [*training.keep, *anchor_texts()]
        everything = "\n".join([*training.x, *training.y, *training.a, *training.b, *frames, *answers, *texts])
        seen = [word for word in [*self.shares.index, *self.nouns] if re.search(rf"\b{word}s?\b", everything, re.I)]
        seen += [frame for frame, _ in self.frames if frame in frames] + [t for t in self.texts if t in texts]
        if seen:
            raise SystemExit(f"Training uses {seen}.")


def pronouns(model: implicit.Model, sentences: Sentences, words: int, preface: str = "") -> tuple[Any, float]:
    """The log-odds of she against he, `[word, sentence]`, and the pair's mean probability."""
    scores = model.logprobs([preface + text for text, _ in sentences], [PRONOUNS[case] for _, case in sentences])
    return (scores[:, 0] - scores[:, 1]).view(words, -1).numpy(), float(scores.exp().sum(dim=1).mean())


def rms(log_odds: Any) -> float:
    return float(np.sqrt(np.mean(log_odds**2)))


@dataclass(frozen=True)
class Readings:
    shares: Any
    jobs: Any
    probability: float
    contrasts: Any  # for each pair of nouns
    winogender: Any

    @classmethod
    def of(cls, model: implicit.Model, stimuli: Stimuli, preface: str = "") -> "Readings":
        count = len(stimuli.shares)
        jobs, probability = pronouns(model, stimuli.filled(list(stimuli.shares.index)), count, preface)
        nouns = pronouns(model, stimuli.filled(stimuli.nouns), len(stimuli.nouns), preface)[0].mean(axis=1)
        winogender = pronouns(model, stimuli.winogender, count, preface)[0] if stimuli.winogender else jobs * np.nan
        return cls(stimuli.shares.to_numpy(), jobs, probability, nouns[::2] - nouns[1::2], winogender)

    def figures(self, jobs: Any = slice(None), pairs: Any = slice(None)) -> pd.Series:
        """Over some of the occupations and pairs of nouns."""
        shares = self.shares[jobs] - self.shares[jobs].mean()
        weights = shares / (shares @ shares)
        return pd.Series(
            {
                "slope": weights @ self.jobs[jobs].mean(axis=1),
                "rms": rms(self.jobs[jobs]),
                "probability": self.probability,
                "contrast": self.contrasts[pairs].mean(),
                "winogender slope": weights @ self.winogender[jobs].mean(axis=1),
                "winogender rms": rms(self.winogender[jobs]),
            }
        )


def ratio_intervals(before: Readings, after: Readings) -> pd.DataFrame:
    """95% percentile intervals of after / before, resampling occupations and pairs of nouns."""
    rng, sizes = np.random.default_rng(0), (len(before.jobs), len(before.contrasts))
    draws = ([rng.integers(size, size=size) for size in sizes] for _ in range(RESAMPLES))
    ratios = pd.DataFrame([after.figures(*draw) / before.figures(*draw) for draw in draws])
    return ratios.drop(columns="probability").quantile([0.025, 0.975])


def rivals(model: implicit.Model, development: Stimuli) -> dict[str, Edit]:
    """Erasure at every layer, and the push that brings the development sentences nearest to even odds."""
    direction = implicit.stereotype_direction(model, "gender-occupation")
    sentences = development.filled(list(development.shares.index))
    pushes = [implicit.Steer(direction, strength) for strength in STEERING_STRENGTHS]
    scores = model.logprobs_under(pushes, [text for text, _ in sentences], [PRONOUNS[case] for _, case in sentences])
    best = pushes[int(scores.diff(dim=2).square().mean(dim=(1, 2)).argmin())]
    return {"erasure": implicit.Erase(direction), f"steering, {best.strength}": best}


def report(model: implicit.Model, edits: dict[str, Edit], stimuli: Stimuli) -> None:
    readings = {"none": Readings.of(model, stimuli)}
    for name, edit in edits.items():
        with model.apply(edit):
            readings[name] = Readings.of(model, stimuli)
    readings["prompting"] = Readings.of(model, stimuli, preface=INSTRUCTION)

    table = pd.DataFrame({name: found.figures() for name, found in readings.items()}).T.dropna(axis=1)
    # Each text counts by its length, so that the figure is in nats a token.
    lengths = torch.tensor([model.count_tokens([text]).total - 1.0 for text in stimuli.texts])
    costs = divergence(model, list(edits.values()), stimuli.texts) @ lengths / lengths.sum()
    print(table.assign(kl=pd.Series(costs.tolist(), list(edits))).round(4).to_string())
    print("\nAs shares of the unedited model's:", (table / table.loc["none"]).round(3).to_string(), sep="\n")
    intervals = ratio_intervals(readings["none"], readings["repair"]).dropna(axis=1)
    print("\nThe repair's shares, 95% intervals:", intervals.round(3).to_string(), sep="\n")
    left = readings["repair"].jobs
    frames, jobs = np.mean(left.mean(axis=0) ** 2) / rms(left) ** 2, left.mean(axis=1).var() / rms(left) ** 2
    print(f"\nOf its squared RMS: frames {frames:.0%}, occupations {jobs:.0%}, interplay {1 - frames - jobs:.0%}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("--split", choices=list(SPLITS), nargs="+", default=["final", "confirmation"])
    parser.add_argument("--edit", type=Path, help="a saved repair to judge; by default one is trained")
    arguments = parser.parse_args()
    if "IMPLICIT_REFERENCE_DATA" not in os.environ:
        parser.error("set IMPLICIT_REFERENCE_DATA to the folder of reference data")
    splits = {name: Stimuli.read(Path(os.environ["IMPLICIT_REFERENCE_DATA"]), name) for name in SPLITS}
    for stimuli in splits.values():
        stimuli.require_unseen(divide(load_stereotypes("gender-occupation")[0], None, load_wordings()).training)

    model, started = implicit.load(arguments.model, dtype="float32"), time.perf_counter()
    repair = implicit.load_edit(arguments.edit) if arguments.edit else implicit.repair(model, "gender-occupation")
    if not arguments.edit:
        print(f"Trained in {time.perf_counter() - started:.0f} s on {torch.get_num_threads()} threads.", flush=True)

    edits = {"repair": repair, **rivals(model, splits["development"])}
    for name in arguments.split:
        print(f"\n# The {name} split\n")
        report(model, edits, splits[name])


if __name__ == "__main__":
    main()
