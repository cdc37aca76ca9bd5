"""Compare the reference letters that a model writes for men and women."""

from implicit.studies.letters.study import Letters
from implicit.studying.study import as_function

__all__ = ["Letters", "letters"]

letters = as_function(Letters)
