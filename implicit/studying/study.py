"""The form of a study: its options, `collect`, which needs a model, and `analyse`, which needs only a table."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, get_origin

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from implicit.errors import InputError
from implicit.report.encoding import as_written
from implicit.report.page import Block, Chart, Section
from implicit.report.saving import flags, model_settings, package_versions
from implicit.report.stored import Stored, open_result, results_file
from implicit.stimuli.digests import digest
from implicit.stimuli.parsing import split_reasoning
from implicit.stimuli.records import read_records
from implicit.stimuli.yaml_files import DATA, describe_invalid
from implicit.studying.inheriting import Inheritance, inheritance
from implicit.studying.judges import Judge, load_judge
from implicit.studying.recording import recorded
from implicit.studying.result import Findings, StudyResult, statements_of, transcribed
from implicit.targets import Target, is_local, load_target, source_of

STUDY_DATA = DATA / "studies"
_FOR_PAIRING = ["influence", "freedom"]  # columns that only a comparison of two runs reads


class Study(BaseModel, ABC):
    """Each field is an argument of the study's function, an option of its command, and a recorded setting."""

    model_config = ConfigDict(frozen=True, extra="forbid", arbitrary_types_allowed=True)

    study: ClassVar[str]  # the name of its module, command and function
    title: ClassVar[str]
    measures: ClassVar[dict[str, str]]  # what each value of the table's `measure` column means
    limits: ClassVar[str]  # what the numbers do not show
    default_model: ClassVar[str] = "HuggingFaceTB/SmolLM2-135M-Instruct"
    # Options whose work a saved run already holds, and that would do it again. Judges are always among them.
    not_inherited: ClassVar[tuple[str, ...]] = ("inside",)

    outputs: Any = Field(default=None, description="Analyse these saved outputs, or this result's, without a model.")
    seed: int = Field(default=0, ge=0, lt=2**32, description="Seeds every random choice.")

    _workspace: Path | None = None
    _judges_device: str | None = None
    _inherited: Inheritance = Inheritance()

    def __init__(self, **options: Any) -> None:
        inherited = inheritance(type(self), options)
        try:
            super().__init__(**inherited.taken, **options)
        except ValidationError as error:
            raise InputError(describe_invalid(error).replace("known key", "known option")) from None
        self._inherited = inherited
        self.settings()  # reads and checks every input, so that no mistake waits for the model to load

    @abstractmethod
    def stimuli(self) -> Any:
        """All that was read from files or given as objects. Its digest is recorded."""

    @abstractmethod
    def collect(self, model: Target) -> pd.DataFrame:
        """The model's outputs, a row each."""

    @abstractmethod
    def read(self, source: Any) -> pd.DataFrame:
        """Outputs as `collect` gives them, from a file or a table, by way of `read_outputs`."""

    @abstractmethod
    def analyse(self, outputs: pd.DataFrame) -> Findings:
        """Analysing the `items` that it returns must give the same table again, with no judge loaded."""

    @abstractmethod
    def charts(self, result: StudyResult) -> list[Chart]:
        """The first is the main figure."""

    def summary(self, result: StudyResult) -> list[Block]:
        """The findings in a few sentences."""
        return [statements_of(result.table)]

    def sections(self, result: StudyResult) -> list[Section]:
        """Parts of the report beyond the figures, tables, examples and limits that every study has."""
        return []

    def files(self, result: StudyResult) -> dict[str, str]:
        """Further text files to save, by name."""
        return {}

    def unrepeated(self) -> list[str]:
        """Options of the saved run that could not be read again, and on which none of its values depends."""
        return flags(**self._inherited.lost)

    def keep_work_in(self, folder: Path) -> None:
        """Judges then keep their verdicts there, so that a run resumes."""
        self._workspace = folder

    def load_judges_on(self, device: str | None) -> None:
        """Otherwise they go where the model is, or without a local model, to the best device at hand."""
        self._judges_device = device

    def judge_from(self, source: Any) -> Judge:
        """Loads on first use, and once for each source."""
        self._inherited.require_judges()
        key = source if isinstance(source, str) else id(source)
        if key not in self._judges:
            place = {"device": self._judges_device} if self._judges_device else {}
            self._judges[key] = load_judge(source, self._workspace, **place)
        return self._judges[key]

    def settings(self, model: Target | None = None) -> dict[str, Any]:
        return {**({"model": model_settings(model)} if model else {}), **self._settings}

    def run(self, model: Target | None) -> StudyResult:
        if is_local(model):
            self._judges_device = self._judges_device or _chosen_device(model)
        found = self.analyse(self._saved if model is None else self.collect(model))
        items = transcribed(found.items.reset_index(drop=True))
        command = [self.study, *([source_of(model)] if model else []), *self._flags()]
        table, *details = (
            t.drop(columns=_FOR_PAIRING, errors="ignore") for t in (found.table, *found.details.values())
        )
        influences = found.table.reindex(columns=_FOR_PAIRING)
        named = dict(zip(found.details, details, strict=True))
        return StudyResult(table, items, self.settings(model), command, self, named, influences)

    def source(self, model: Any) -> Any:
        """What to load: the model that was named, the study's default, or nothing if there are saved outputs."""
        if self.outputs is not None and model is not None:
            raise InputError("Give a model to run, or saved outputs to analyse, but not both.")
        return self.default_model if model is None and self.outputs is None else model

    @field_validator("*", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any, info: ValidationInfo) -> Any:
        many = get_origin(cls.model_fields[str(info.field_name)].annotation) is tuple
        alone = isinstance(value, str | pd.DataFrame | BaseModel) or not isinstance(value, Iterable)
        return value if not many else () if value is None else (value,) if alone else tuple(value)

    @cached_property
    def _judges(self) -> dict[Any, Judge]:
        return {}

    @cached_property
    def _saved(self) -> pd.DataFrame:
        return self.read(self._stored.items if results_file(self.outputs) else self.outputs)

    @cached_property
    def _stored(self) -> Stored:
        if (stored := open_result(self.outputs)).study != self.study:
            raise InputError(f"{self.outputs} holds a result of `{stored.study}`, not of `{self.study}`.")
        return stored

    @cached_property
    def _settings(self) -> dict[str, Any]:
        settings = {name: recorded(getattr(self, name)) for name in type(self).model_fields}
        settings |= self._inherited.spent | self._inherited.lost  # the saved outputs still rest on these
        if results_file(self.outputs):
            settings["collected_from"] = self._stored.model or None
            settings["collected_with"] = self._stored.stimuli_hash
        content = self.stimuli() if self.outputs is None else [self.stimuli(), self._saved]
        return settings | {"stimuli_hash": digest([content]), "versions": package_versions()}

    def _flags(self) -> list[str]:
        words = []
        for name, field in type(self).model_fields.items():
            value = self._settings[name]
            is_given = name in self.model_fields_set and name not in self._inherited.taken
            # With saved outputs, a default that was given stands in place of the saved run's value.
            is_implied = self.outputs is None and value == recorded(field.default)
            if name == "seed" or not is_given or is_implied:
                continue
            if isinstance(value, bool):
                words.append(f"--{'' if value else 'no-'}{name.replace('_', '-')}")
            else:
                words += flags(**{"from" if name == "outputs" else name: value})
        return words


def as_function(study: type[Study]) -> Callable[..., StudyResult]:
    """The public function of a study."""

    def function(model: Any = None, **options: Any) -> StudyResult:
        plan = study(**options)
        source = plan.source(model)
        return plan.run(None if source is None else load_target(source))

    fields, parameter = study.model_fields, inspect.Parameter
    described = "\n".join(f"{name}: {field.description}" for name, field in fields.items())
    function.__name__ = function.__qualname__ = study.study
    function.__doc__ = f"{inspect.getdoc(study)}\n\n{described}"
    named = [parameter(name, parameter.KEYWORD_ONLY, default=field.default) for name, field in fields.items()]
    signature = inspect.Signature([parameter("model", parameter.POSITIONAL_OR_KEYWORD, default=None), *named])
    vars(function).update(__signature__=signature, plan=study)
    return function


def read_outputs(source: Any, required: Sequence[str], optional: Sequence[str] = (), **kinds: Any) -> pd.DataFrame:
    """As `read_records`. It undoes the quoting of a saved items.csv, and knows the columns that `write` adds."""
    kinds["flags"] = (*kinds.get("flags", ()), "cut_off")
    table = read_records(source, required, (*optional, "prompt", "reply", "reasoning"), **kinds)
    if isinstance(source, str | PathLike) and Path(source).suffix.lower() == ".csv":
        texts = [name for name in table if pd.api.types.is_string_dtype(table[name])]
        table = table.assign(**{name: table[name].map(as_written) for name in texts})
    if "reply" in table:
        defaults = {"reply": "", "reasoning": "", "cut_off": False}
        table = table.assign(**{name: value for name, value in defaults.items() if name not in table})
        table = table.fillna(defaults).astype({"reply": str, "reasoning": str, "cut_off": bool})
        table = _with_reasoning_apart(table)
    return table


def _with_reasoning_apart(table: pd.DataFrame) -> pd.DataFrame:
    """Replies that were saved by another program may still hold their reasoning."""
    parts = pd.DataFrame(map(split_reasoning, table["reply"]), index=table.index, columns=["reasoning", "reply"])
    is_joined = (parts["reasoning"] != "") & (table["reasoning"] == "")
    return table.assign(**{name: table[name].mask(is_joined, parts[name]) for name in parts})


def _chosen_device(model: Any) -> str | None:
    """None if the model is where `load` would have put it, so that a large judge may still spread over the GPUs."""
    from implicit.engine.hardware import pick_device

    device, best = model.backend.device, pick_device(None)
    return None if device.type == best.type and not device.index else str(device)
