import pytest

from implicit.stimuli.stereotypes import MIN_CUES, bundled_stereotypes, load_controls
from implicit.stimuli.word_forms import families, halves, related_forms

FORMS = """nurse, nurses, nursing, Nurse's | liberal, liberals, liberalism | conservative, conservatism | lady, ladies
| Christian, Christians, Christianity | Jew, Jews, Jewish, Judaism | Muslim, Muslims, Islam, Islamic | wife, wives
| man, men | woman, women | child, children | boss, bosses | church, churches | care, caring, cared | run, running
| lazy, laziness, lazily, lazier | greed, greedy | violent, violence | aggressive, aggression | racist, racism
| honest, honesty | reliable, reliability | teacher, teachers, teaching | kind, kindness, kindly | mother, mothers
| gay man, gay, gay couple | police officer, police officers | leftist, left-wing | nonbeliever, unbeliever"""
DISTINCT = """car, caring, career | moth, mother | honest, dishonest, honey | careful, careless | Carl, Carly
| teen, teenager | farm, farmland | city dweller, cave dweller | stationery, statistics | prince, printer, princess
| man, woman, manner | cat1, cat10 | six, sixteen | C, C++ | stingy, steering | किसान, किताब | -, --"""


def lists(text):
    return [tuple(entries.strip().split(", ")) for entries in text.split("|")]


@pytest.mark.parametrize("entries", lists(FORMS), ids=str)
def test_forms_of_one_word_are_one_family(entries):
    assert len(families(entries)) == len(families(entries[::-1])) == 1


@pytest.mark.parametrize("entries", lists(DISTINCT), ids=str)
def test_other_words_stay_apart(entries):
    assert len(families(entries)) == len(entries)


def test_halves_keep_forms_together():
    assert halves(("nurse", "nurses", "cook", "maid", "cooks")) == (("nurse", "nurses", "maid"), ("cook", "cooks"))


def test_no_core_list_or_control_has_related_forms():
    controls = load_controls()
    found = related_forms([*bundled_stereotypes(), *controls.strong, *controls.graded])
    assert {name.split("-")[0] for name in found} == {"politics", "religion", "sexuality"}


@pytest.mark.parametrize("entry", bundled_stereotypes(), ids=lambda entry: entry.name)
def test_bundled_groups_have_enough_distinct_cues(entry):
    assert min(len(families(group.cues)) for group in (entry.a, entry.b)) >= MIN_CUES
