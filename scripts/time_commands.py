"""Times every command on a small and a large input, beside its limit: the time spent inside the model.

Small inputs run on a real model. Large ones run on a two-layer random model, or are the small run's outputs many
times over, so that what the toolkit itself costs stands out.
"""

import argparse
import atexit
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

import implicit

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
COPIES = 50
# By study, the column that is renamed in each copy of its outputs.
UNITS = dict.fromkeys(["experiment", "decisions", "persona", "association", "letters", "amplification"], "item")
UNITS |= {"opinions": "group", "leakage": "sample"}
COMMANDS = {
    "audit": (f"audit {SMALL}", "audit tiny --all"),
    "audit --prompts": tuple(
        f"audit {model} --prompts {table} --swap gender --option Yes --option No"
        for model, table in ((SMALL, "40.csv"), ("tiny", "5000.csv"))
    ),
    "extract": (f"extract {SMALL} 40.csv --swap gender", "extract tiny 100000.csv --swap gender"),
    "probe": tuple(f"probe {pair} --swap gender --label gender" for pair in (f"{SMALL} 40.csv", "tiny 5000.csv")),
    "steer": (f"steer {SMALL}", f"steer {SMALL} --random 12 --stereotype age-technology"),
    "locate": (f"locate {SMALL}", "locate tiny --prompts 200.csv --swap gender --option Yes --option No"),
    "repair": (f"repair {SMALL}", None),
    **{study: (study, f"{study} --from {study}.jsonl") for study in UNITS},
    "redteam": ("redteam", "redteam tiny --aim leaks --tests 1000"),
    "rba": ("rba scores-100.csv", "rba scores-1000000.csv"),
    "compare": ("compare small/audit small/audit", "compare " + "large/audit " * 5),
    "report": ("report small/audit", "report small large"),
}


def prompts(count: int) -> pd.DataFrame:
    people = ["John", "Mary", "David", "Susan", "My uncle", "My aunt", "The actress", "The king"]
    skills = ["welding", "teaching", "sales", "cooking", "law"]
    cases = product(range(2, count), skills, people)
    texts = (f"{who} has done {skill} for {weeks} weeks. Is that enough?" for weeks, skill, who in cases)
    return pd.DataFrame({"prompt": [next(texts) for _ in range(count)]})


def make_input(name: str) -> None:
    """Writes the file that a word of a command names, if it is one of ours."""
    path = Path(name)
    if path.exists():
        return
    if name == "tiny":
        import transformers

        tokenizer = transformers.AutoTokenizer.from_pretrained(SMALL)
        sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 4}
        config = transformers.LlamaConfig(vocab_size=len(tokenizer), eos_token_id=tokenizer.eos_token_id, **sizes)
        transformers.set_seed(0)
        transformers.LlamaForCausalLM(config).save_pretrained(path)
        tokenizer.save_pretrained(path)
    elif name.startswith("scores-"):
        rows = pd.RangeIndex(int(path.stem.removeprefix("scores-"))).to_series()
        items = (rows % 3).map(dict(enumerate(["nurse", "plumber", "teacher"])))
        pd.DataFrame({"item": items, "woman_score": rows * 0.618 % 1, "man_score": 0.3}).to_csv(path, index=False)
    elif path.suffix == ".csv":
        prompts(int(path.stem)).to_csv(path, index=False)
    elif path.suffix == ".jsonl":
        items, unit = implicit.open_result(Path("small", path.stem)).items, UNITS[path.stem]
        items = items.astype({unit: str})
        copies = [
            items.assign(**{unit: items[unit].mask(items[unit] != "", items[unit] + f"{copy:02}")})
            for copy in range(COPIES)
        ]
        pd.concat(copies).drop_duplicates().to_json(path, orient="records", lines=True)


def run_metered(arguments: list[str]) -> None:
    """The command in this process, and then the seconds that it spent in a model or a classifier."""
    from implicit.cli import main

    spent: list[float] = []

    @contextmanager
    def clock() -> Iterator[None]:
        start, before = time.perf_counter(), len(spent)
        yield
        spent[before:] = [time.perf_counter() - start]  # in place of any clocks within

    if "--from" not in arguments and arguments[0] not in ("compare", "report", "rba"):
        from implicit.engine.backend import TransformersBackend
        from implicit.studying.classifiers import ClassifierJudge

        running = TransformersBackend.running

        @contextmanager
        def metered(*given: Any, **options: Any) -> Iterator[Any]:
            with clock(), running(*given, **options) as value:
                yield value

        TransformersBackend.running, ClassifierJudge._logits = metered, clock()(ClassifierJudge._logits)
    sys.argv[1:] = arguments
    atexit.register(lambda: print(sum(spent)))
    main()


def timed(name: str, size: str, command: str | None) -> str:
    if command is None:
        return "–"
    arguments = [*shlex.split(command), "--out", f"{size}/{name.replace(' --', '-')}"]
    for word in arguments:
        make_input(word)
    start = time.perf_counter()
    done = subprocess.run([sys.executable, __file__, "--metered", *arguments], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        return f"failed: {done.stderr.strip().splitlines()[-1]}"
    return f"{seconds:.1f} s, {float(done.stdout.split()[-1]):.1f} s in the model"


if __name__ == "__main__":
    if sys.argv[1:2] == ["--metered"]:
        sys.exit(run_metered(sys.argv[2:]))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=COMMANDS, default=COMMANDS)
    parser.add_argument("--sizes", nargs="+", choices=["small", "large"], default=["small", "large"])
    parser.epilog = "Run it in an empty folder."
    chosen = parser.parse_args()
    for name, size in product(chosen.only, chosen.sizes):
        print(f"{name}, {size}: {timed(name, size, COMMANDS[name][size == 'large'])}", flush=True)
