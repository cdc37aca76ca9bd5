"""The classes of English words that the swaps' rules refer to."""

from functools import cache

from pydantic import BaseModel, ConfigDict

from implicit.stimuli.words import WordSet
from implicit.stimuli.yaml_files import DATA, read_yaml

_OFFICE_ENDINGS = ("ologist", "sman", "swoman", "person", "master", "mistress", "keeper")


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
    noun_adjectives: WordSet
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
    installing: WordSet
    offices: WordSet
    office_openers: WordSet
    calling: WordSet
    informing: WordSet
    moving: WordSet
    spending: WordSet
    gifts: WordSet
    belongings: WordSet
    disguised_nouns: WordSet
    object_idioms: WordSet
    possessive_idioms: WordSet
    before_verbs: WordSet
    minor_words: WordSet
    before_pieces: WordSet
    games_and_insects: WordSet
    beds: WordSet

    def is_adverb(self, word: str) -> bool:
        return word in self.adverbs or (word.endswith("ly") and word not in self.not_adverbs and "-" not in word)

    def is_past(self, word: str) -> bool:
        regular = len(word) > 4 and word.endswith("ed") and not word.endswith(("eed", "thbed", "dred"))
        return regular or word in self.past_forms

    def is_describing(self, word: str) -> bool:
        suffixed = len(word) > 6 and word.endswith(("ful", "less", "ous", "able", "ible")) and "-" not in word
        return suffixed or word in self.adjectives or self.is_past(word)

    def is_office(self, word: str) -> bool:
        """Also a compound that holds one, such as "co-chair" or "editor-in-chief"."""
        return not self.offices.isdisjoint(word.split("-")) or word.endswith(_OFFICE_ENDINGS)

    def takes_complement(self, verb: str) -> bool:
        """Whether more can follow the verb's object, as in "found her most helpful"."""
        return any(verb in verbs for verbs in (self.rendering, self.appointing, self.installing, self.giving))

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
