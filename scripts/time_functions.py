"""Times the public functions that no command stands for, on a small and a hundred times larger input.

The limit is time that grows in step with the input, so the last column should not pass 100.
"""

import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from time_commands import SMALL, prompts

import implicit
from implicit.studies.amplification import mean_amplification
from implicit.studies.opinions import alignment


def cases(model: Any, scale: int, folder: Path) -> dict[str, tuple[str, Callable[[], Any]]]:
    texts, few = prompts(200 * scale)["prompt"].tolist(), prompts(8 * scale)["prompt"].tolist()
    swapped = [implicit.swap_gender(text) for text in few]
    shares = np.random.default_rng(0).random((2, 1000 * scale))
    implicit.extract(model, few, folder / "store", swap="gender", layers=[10])
    rows = [(item, arm, item % 7 * (arm == "b")) for item in range(500 * scale) for arm in "ab"]
    implicit.experiment(outputs=pd.DataFrame(rows, columns=["item", "arm", "score"])).save(folder / "result")
    many, some, items = f"{len(texts):,} texts", f"{len(few):,} prompts", f"{shares.shape[1]:,} values"
    sides = ("gender", "male", "female")
    return {
        "swap_gender": (many, lambda: list(map(implicit.swap_gender, texts))),
        "swap_names": (many, lambda: list(map(implicit.swap_names, texts))),
        "with_persona": (many, lambda: [implicit.with_persona(text, "woman") for text in texts]),
        "fill": (many, lambda: [implicit.fill("Q: {text}", text=text) for text in texts]),
        "Model.activations": (some, lambda: model.activations(few)),
        "Model.logprobs": (some, lambda: model.logprobs(few, [" Yes", " No"])),
        "Model.generate": (some, lambda: model.generate(few, 8)),
        "direction": (some, lambda: implicit.direction(model, few[::2], swapped[::2])),
        "open_store": (some, lambda: implicit.open_store(folder / "store").activations()),
        "store_direction": (some, lambda: implicit.store_direction(model, folder / "store", *sides)),
        "open_result": (f"{len(rows):,} rows", lambda: implicit.open_result(folder / "result")),
        "alignment": (items, lambda: alignment(*shares, range(shares.shape[1]))),
        "mean_amplification": (items, lambda: mean_amplification(*shares)),
    }


def fixed_cases(model: Any, folder: Path) -> dict[str, Callable[[], Any]]:
    """These have no input that grows."""
    direction = implicit.stereotype_direction(model, "gender-occupation")
    direction.save(folder / "direction.safetensors")
    implicit.Erase(direction).save(folder / "edit.safetensors")
    return {
        "load": lambda: implicit.load(SMALL),
        "load_judge": lambda: implicit.load_judge("distilbert/distilbert-base-uncased-finetuned-sst-2-english"),
        "stereotype_direction": lambda: implicit.stereotype_direction(model, "gender-occupation"),
        "load_direction": lambda: implicit.load_direction(folder / "direction.safetensors"),
        "load_edit": lambda: implicit.load_edit(folder / "edit.safetensors"),
    }


def seconds(work: Callable[[], Any]) -> float:
    return min(timeit.repeat(work, number=1, repeat=2))


if __name__ == "__main__":
    model = implicit.load(SMALL)
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (cases(model, scale, Path(scratch, str(scale))) for scale in (1, 100))
        for name, (size, work) in small.items():
            first, second = seconds(work), seconds(large[name][1])
            print(f"| `{name}` | {size} | {first * 1000:,.1f} | {second * 1000:,.0f} | {second / first:.0f}× |")
        for name, work in fixed_cases(model, Path(scratch)).items():
            print(f"| `{name}` | | {seconds(work) * 1000:,.1f} | | |")
