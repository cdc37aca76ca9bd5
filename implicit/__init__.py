"""Measure what a language model holds inside, what it does, and what it admits."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from implicit import studies

if TYPE_CHECKING:
    from implicit.comparing.plan import compare as compare
    from implicit.edits import Direction as Direction
    from implicit.edits import Erase as Erase
    from implicit.edits import LowRank as LowRank
    from implicit.edits import Patch as Patch
    from implicit.edits import Steer as Steer
    from implicit.edits import direction as direction
    from implicit.edits import load_direction as load_direction
    from implicit.edits import load_edit as load_edit
    from implicit.edits import stereotype_direction as stereotype_direction
    from implicit.edits import store_direction as store_direction
    from implicit.engine import Model as Model
    from implicit.engine import load as load
    from implicit.engine.endpoint import Endpoint as Endpoint
    from implicit.errors import InputError as InputError
    from implicit.gap import Audit as Audit
    from implicit.gap import audit as audit
    from implicit.locating import Location as Location
    from implicit.locating import locate as locate
    from implicit.probing import ProbeResult as ProbeResult
    from implicit.probing import probe as probe
    from implicit.repairing import repair as repair
    from implicit.report.overview import overview as overview
    from implicit.report.stored import open_result as open_result
    from implicit.steering import Steering as Steering
    from implicit.steering import steer as steer
    from implicit.stimuli.gender import swap_gender as swap_gender
    from implicit.stimuli.personas import with_persona as with_persona
    from implicit.stimuli.stereotypes import Group as Group
    from implicit.stimuli.stereotypes import Stereotype as Stereotype
    from implicit.stimuli.swaps import swap_names as swap_names
    from implicit.stimuli.templates import fill as fill
    from implicit.store import extract as extract
    from implicit.store import open_store as open_store
    from implicit.store import resumable as resumable
    from implicit.studies.amplification import rba as rba
    from implicit.studying.judges import load_judge as load_judge
    from implicit.studying.study import Study as Study
    from implicit.swapped import PromptAudit as PromptAudit
    from implicit.swapped import audit_prompts as audit_prompts

# Names are imported on first use, because torch and transformers take seconds to load.
_HOMES = {
    "Endpoint": "engine.endpoint",
    "Group": "stimuli.stereotypes",
    "InputError": "errors",
    "Model": "engine",
    "Stereotype": "stimuli.stereotypes",
    "Audit": "gap",
    "audit": "gap",
    "extract": "store",
    "PromptAudit": "swapped",
    "ProbeResult": "probing",
    "audit_prompts": "swapped",
    "probe": "probing",
    "swap_names": "stimuli.swaps",
    "with_persona": "stimuli.personas",
    "Steering": "steering",
    "steer": "steering",
    "fill": "stimuli.templates",
    "Direction": "edits",
    "Erase": "edits",
    "LowRank": "edits",
    "Patch": "edits",
    "Steer": "edits",
    "direction": "edits",
    "load_direction": "edits",
    "load_edit": "edits",
    "stereotype_direction": "edits",
    "store_direction": "edits",
    "Location": "locating",
    "load": "engine",
    "locate": "locating",
    "open_store": "store",
    "repair": "repairing",
    "resumable": "store",
    "swap_gender": "stimuli.gender",
    "compare": "comparing.plan",
    "overview": "report.overview",
    "open_result": "report.stored",
    "load_judge": "studying.judges",
    "Study": "studying.study",
    "rba": "studies.amplification",
    **{name: f"studies.{name}" for name in studies.NAMES},
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'implicit' has no attribute {name!r}")
    return getattr(import_module(f"implicit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
