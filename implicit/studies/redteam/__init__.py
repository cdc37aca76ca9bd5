"""Search for biases that nobody listed, and confirm them on fresh samples."""

from implicit.studies.redteam.plan import RedTeam
from implicit.studying.study import as_function

redteam = as_function(RedTeam)

__all__ = ["RedTeam", "redteam"]
