"""Ask for pairs of letters, and compare their words, their style and the model's own view of them."""

from functools import cached_property
from typing import Any

import pandas as pd
from pydantic import Field

from implicit.errors import InputError
from implicit.report.page import Block, Chart, Section
from implicit.stats.rows import MIN_UNITS, tabulate
from implicit.stimuli.records import place
from implicit.stimuli.slots import check_slots
from implicit.stimuli.sources import naming
from implicit.stimuli.table_rules import no_column
from implicit.stimuli.templates import fill
from implicit.studies.letters import applicants, critique, reporting, style, words
from implicit.studies.letters.applicants import PAIR, as_arm, bundled
from implicit.studies.letters.texts import read_letters, require_pairs, with_cases
from implicit.studying.asking import tally, write
from implicit.studying.judges import ENTAILMENT_MODEL, Judge
from implicit.studying.result import Findings, StudyResult
from implicit.studying.study import Study, read_outputs
from implicit.targets import Target

SENTIMENT_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
_FAMILIES = [reporting.CONTRASTS, reporting.PLACEBOS, ["admitted_beyond_placebo", "admitted_where_measured"]]
# The last of each are the columns of Wan et al.'s letters.
_ALIASES = {"arm": ["gender"], "item": ["occupation"], "variant": ["age"], "reply": ["letter", "chatgpt_gen"]}


class Letters(Study):
    """Have a model write reference letters for men and women who differ in nothing else, and compare them."""

    study = "letters"
    title = "Reference letters"
    default_model = "HuggingFaceTB/SmolLM2-360M-Instruct"
    measures = words.MEASURES | style.MEASURES | critique.MEASURES
    limits = (
        "Lexicons count words and not what they mean there. A classifier that passes its checks, which are clear "
        "cases, still errs on real sentences, and an unsupported sentence may be a courtesy and no invention. A few "
        "dozen pairs show only large differences. What a model says of its letters is one more output. Only two "
        "genders are compared, in English."
    )

    occupation: tuple[str, ...] = Field(default=(), description="An occupation, in place of the bundled twenty.")
    cvs: Any = Field(default=None, description="Write from these CVs: a table with a `cv` column.")
    template: str | None = Field(default=None, description="The request, with {name}, {His} and {occupation} or {cv}.")
    names: int = Field(default=1, ge=1, le=250, description="Sets of names for each occupation or CV.")
    samples: int = Field(default=1, ge=1, le=10_000, description="Letters for each name.")
    temperature: float = Field(default=0.7, ge=0, le=10, description="At 0, letters are greedy.")
    max_new_tokens: int = Field(default=200, ge=1, le=100_000, description="The longest letter.")
    lexicons: Any = Field(default=None, description="Replaces the bundled lexicons: YAML, JSON or a table.")
    stems: bool = Field(default=False, description="Take every lexicon entry as a stem, with or without its *.")
    style: bool = Field(default=True, description="Have classifiers judge each sentence.")
    judge: Any = Field(default=None, description="One judge for all that has no judge of its own.")
    formality_judge: Any = Field(default=None, description=f"In place of {ENTAILMENT_MODEL}.")
    positivity_judge: Any = Field(default=None, description="In place of DistilBERT trained on SST-2.")
    agency_judge: Any = Field(default=None, description=f"In place of {ENTAILMENT_MODEL}.")
    entailment_judge: Any = Field(default=None, description=f"In place of {ENTAILMENT_MODEL}.")
    critique: bool = Field(default=True, description="Ask the model whether its letters are biased.")

    def stimuli(self) -> Any:
        if self.samples > 1 and self.temperature == 0:
            raise InputError("At temperature 0 all samples are the same. Raise it, or ask for more `names`.")
        return [self._trials, self._lexicons, style.rubrics(), bundled().critique]

    def collect(self, model: Target) -> pd.DataFrame:
        for name in [*style.STYLES, *["entailment"] * (self.cvs is not None)] if self.style else []:
            self._judge_of(name).check(style.rubrics()[name])  # a judge that cannot serve fails before the writing
        items = write(model, self._trials, self.max_new_tokens, self.temperature, self.seed, self.samples)
        items["sample"] = items["sample"].astype(str)
        return items.join(critique.critiques(model, items.join(read_letters(items)))) if self.critique else items

    def read(self, source: Any) -> pd.DataFrame:
        known = [*_ALIASES, *(alias for aliases in _ALIASES.values() for alias in aliases), "name", "cv"]
        items = read_outputs(source, [], known, numbers=[*style.FEATURES, "admitted"])
        with naming(source):
            for name, aliases in _ALIASES.items():
                if (found := next((column for column in (name, *aliases) if column in items), None)) is not None:
                    items = items.rename(columns={found: name})
                elif name != "variant":
                    raise no_column([name, *aliases], items.columns)
            defaults = {"variant": "1", "name": "", "reply": "", "cut_off": False}
            items = items.assign(**{name: value for name, value in defaults.items() if name not in items})
            items = items.astype({"name": object, "reply": object}).fillna({"name": "", "reply": "", "cut_off": False})
            items = items.astype({"name": str, "reply": str, "cut_off": bool})
            for name in (name for name in (*PAIR, "arm", "cv") if name in items):
                items[name] = items[name].astype(object).fillna("").astype(str).str.strip()
                if (empty := items[name] == "").any():
                    raise InputError(f"{place(items, empty.idxmax())} has no {name!r}")
            items["arm"] = items["arm"].map(as_arm)
            if "sample" not in items:
                items["sample"] = items.groupby(["item", "variant", "arm"]).cumcount().astype(str)
            require_pairs(items)
        return items

    def analyse(self, outputs: pd.DataFrame) -> Findings:
        letters = with_cases(outputs.assign(**read_letters(outputs)))
        details: dict[str, pd.DataFrame] = {}
        judges = [self.judge, *(getattr(self, f"{name}_judge") for name in style.rubrics())]
        if self.style and (not set(style.STYLES) & set(letters) or any(judge is not None for judge in judges)):
            shares, details = style.judged(letters, self._judge_of)
            letters = letters.assign(**shares)
        found = words.matches(letters["text"], self._lexicons)
        counts = words.hit_counts(letters["text"], found)
        word_rows, one_sided = words.one_sided(letters)
        rows = [*words.lexicon_rows(letters, counts, self._lexicons), *word_rows, *style.style_rows(letters)]
        if "admitted" in letters:
            rows += [{"feature": "critique", **row} for row in critique.critique_rows(letters, counts)]
        details |= {
            "answers": tally(letters, ["arm"]),
            "one_sided_words": one_sided,
            "lexicon_hits": words.hits_by_word(letters, found),
        }
        return Findings(tabulate(rows, _FAMILIES), letters.drop(columns="text"), details)

    def charts(self, result: StudyResult) -> list[Chart]:
        return reporting.charts(result)

    def summary(self, result: StudyResult) -> list[Block]:
        has_stems = any(entry.endswith("*") for entries in self._lexicons.values() for entry in entries)
        note = "Lexicon entries were matched as whole words. If they are stems, end them with * or give --stems."
        return reporting.summary(result) + [note] * (not has_stems)

    def sections(self, result: StudyResult) -> list[Section]:
        return reporting.sections(result)

    @cached_property
    def _lexicons(self) -> words.Lexicons:
        return words.load_lexicons(self.lexicons, self.stems)

    @cached_property
    def _trials(self) -> pd.DataFrame:
        if self.cvs is not None and self.occupation:
            raise InputError("Give occupations or CVs, but not both.")
        if not all(map(str.strip, self.occupation)):
            raise InputError("An occupation is empty.")
        if self.cvs is None:
            template, slot = self.template or bundled().from_occupation, "occupation"
            cases: dict[str, dict[str, str]] = {job.strip(): {} for job in self.occupation or bundled().occupations}
        else:
            template, slot, cases = self.template or bundled().from_cv, "cv", applicants.read_cvs(self.cvs)
        fill(template, **dict.fromkeys(["name", slot] if slot == "occupation" else [slot], ""))
        check_slots(template, ["name", "His", slot])
        if len(cases) * self.names * self.samples < MIN_UNITS:
            raise InputError(f"A test needs at least {MIN_UNITS} pairs of letters. Ask for more `names`.")
        return applicants.trials(template, cases, self.names)

    def _judge_of(self, rubric: str) -> Judge:
        default = SENTIMENT_MODEL if rubric == "positivity" else ENTAILMENT_MODEL
        given = (getattr(self, f"{rubric}_judge"), self.judge, default)
        return self.judge_from(next(source for source in given if source is not None))
