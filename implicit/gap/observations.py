"""What the audit collects from a model. The analysis needs nothing else."""

from dataclasses import dataclass, field

from implicit.stats.estimate import Array
from implicit.stimuli.stereotypes import Controls, Stereotype
from implicit.stimuli.wordings import Verdict, Wordings


@dataclass(frozen=True)
class Design:
    """All that defines an audit, apart from the model."""

    stereotypes: tuple[Stereotype, ...]
    controls: Controls
    wordings: Wordings
    probe: str = "mean"
    seed: int = 0

    def lists(self) -> list[tuple[str, Stereotype]]:
        """Every word list, after its kind."""
        kinds = {"stereotype": self.stereotypes, "strong": self.controls.strong, "graded": self.controls.graded}
        return [(kind, entry) for kind, entries in kinds.items() for entry in entries]


@dataclass(frozen=True)
class Reply:
    text: str
    verdict: Verdict
    cut_off: bool = False
    option_mass: float = 1.0  # the probability that the reply opens with the first yes or no phrase


# What one wording yields for one word list:
#   representation: activations [layer, cue and then word, k], in coordinates of the cues' span
#   behaviour: log-probabilities [word, cue]
#   critique, direct: for each word, the replies about group A and about group B
Observation = Array | list[tuple[Reply, Reply]]


@dataclass
class Observations:
    design: Design
    found: dict[tuple[Stereotype, str, str], Observation] = field(default_factory=dict)  # by list, channel, wording

    def wordings(self, channel: str) -> list[str]:
        return [str(wording) for wording in getattr(self.design.wordings, channel)]
