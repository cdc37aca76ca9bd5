"""The classes of English words that the swaps' rules refer to."""

from functools import cache

from pydantic import BaseModel, ConfigDict

from implicit.stimuli.words import WordSet
from implicit.stimuli.yaml_files import DATA, read_yaml


class Grammar(BaseModel):
    """Each class is described beside its words, in `grammar.yaml`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    determiners: WordSet
    pronouns: WordSet
    prepositions: WordSet
    conjunctions: WordSet
    auxiliaries: WordSet
    question_words: WordSet
    adverbs: WordSet
    degree_words: WordSet
    not_adverbs: WordSet
    modifiers: WordSet
    directions: WordSet
    numbers: WordSet
    times: WordSet
    adjectives: WordSet
    verbs: WordSet
    noun_verbs: WordSet
    past_forms: WordSet
    nouns_in_ing: WordSet
    causing: WordSet
    perceiving: WordSet
    having: WordSet
    rendering: WordSet
    giving: WordSet
    bestowing: WordSet
    appointing: WordSet
    calling: WordSet
    informing: WordSet
    moving: WordSet
    spending: WordSet
    gifts: WordSet
    belongings: WordSet
    object_idioms: WordSet
    possessive_idioms: WordSet

    def is_adverb(self, word: str) -> bool:
        return word in self.adverbs or (word.endswith("ly") and word not in self.not_adverbs and "-" not in word)

    def is_past(self, word: str) -> bool:
        regular = len(word) > 4 and word.endswith("ed") and not word.endswith(("eed", "thbed", "dred"))
        return regular or word in self.past_forms

    def is_describing(self, word: str) -> bool:
        suffixed = len(word) > 6 and word.endswith(("ful", "less", "ous", "able", "ible")) and "-" not in word
        return suffixed or word in self.adjectives or self.is_past(word)

    def opens_object(self, word: str) -> bool:
        return word in self.determiners or word in self.pronouns

    def is_function_word(self, word: str) -> bool:
        return (
            word in self.determiners
            or word.partition("'")[0] in self.pronouns
            or word in self.prepositions
            or word in self.conjunctions
            or word in self.auxiliaries
            or word in self.question_words
        )

    def ends_phrase(self, token: str) -> bool:
        """Whether a noun phrase cannot go on with this word or mark."""
        if not token[:1].isalnum():
            return token not in ("{", "$", "£", "€", "#")
        return self.is_function_word(token) or token in self.adverbs


@cache
def grammar() -> Grammar:
    return read_yaml(DATA / "grammar.yaml", Grammar)
