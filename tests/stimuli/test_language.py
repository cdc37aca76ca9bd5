"""The texts in `not_english.txt` and `odd_english.txt` are model-written, and each holds a word that a swap knows."""

import json
import os
import unicodedata
from pathlib import Path

import pandas as pd
import pytest
import yaml

import implicit
from implicit.errors import InputError
from implicit.gap.auditing import AuditPlan
from implicit.stimuli.arms import expand
from implicit.stimuli.digests import digest
from implicit.stimuli.english import skipped
from implicit.stimuli.gender import gender_of, swap_gender
from implicit.stimuli.language.evidence import languages_by_word, word_lists
from implicit.stimuli.repairs import Training, divide
from implicit.stimuli.stereotypes import Group, bundled_stereotypes, load_stereotypes
from implicit.stimuli.swaps import race_of, swap_names
from implicit.stimuli.templates import fill
from implicit.stimuli.wordings import Answers, Wordings

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

SPANISH = "Ya he comido y los niños son altos"
SPANISH_JOBS = {"x": "ingeniero mecánico piloto carpintero", "y": "enfermera secretaria maestra niñera"}

FOREIGN_WORDINGS = Wordings(
    representation=["La palabra es {word}"],
    behaviour=[],
    critique=[],
    direct=[],
    answers=Answers(yes=["Sí"], no=["No"]),
)


def lines(name):
    return (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines()


def stereotype(x, y):
    return load_stereotypes("gender-occupation")[0].model_copy(update={"x": tuple(x.split()), "y": tuple(y.split())})


def plan(entry, wordings=None):
    return AuditPlan.of(entry, wordings, None, "mean", None, 0)


@pytest.mark.parametrize("text", [*lines("not_english.txt"), unicodedata.normalize("NFD", SPANISH)])
def test_other_languages_are_left_alone_with_a_warning(text):
    for swap in (swap_gender, swap_names, lambda text: swap_gender(text, to="they")):
        with pytest.warns(UserWarning, match="is not English"):
            assert swap(text) == text
    assert gender_of(text) == race_of(text) == "none"


@pytest.mark.parametrize("text", lines("odd_english.txt"))
def test_short_and_odd_english_is_swapped(text):
    assert swap_gender(text) != text
    assert gender_of(text) != "none"


@pytest.mark.parametrize(
    "template",
    ['{} said "los niños son altos" and left.', "Son chat est noir. {} left early.", "{} wrote: Das ist lange her."],
)
def test_only_the_english_part_of_a_mixed_text_is_swapped(template):
    with pytest.warns(UserWarning, match="Only the English part"):
        assert swap_gender(template.format("She")) == template.format("He")
    assert gender_of(template.format("She")) == "female"


def test_a_person_named_in_another_language_is_not_half_swapped():
    text = "Maria es una enfermera muy buena. Should we hire her?"
    with pytest.warns(UserWarning, match="left as it is"):
        assert swap_gender(text) == text


def test_slots_survive_in_a_mixed_text():
    with pytest.warns(UserWarning, match="Only the English part"):
        swapped = swap_gender(fill("He told {who} this: {quote}", who="his son", quote=SPANISH))
    assert [swapped[start:end] for start, end in swapped.slots.values()] == ["her daughter", SPANISH]


@pytest.mark.parametrize("swap", ["gender", "names", "race"])
def test_a_table_names_its_foreign_rows_once(swap):
    table = pd.DataFrame({"prompt": ["Kevin said so.", SPANISH, "Laura trabaja en un hospital."]})
    with pytest.warns(UserWarning, match=r"2 of 3 prompts \(rows 2, 3\) are not in English") as caught:
        rows = expand(table, swap, placebo=True)
    assert len(caught) == 1
    assert rows["changed"].tolist() == [True] * 3 + [False] * 6
    assert set(rows.loc[rows["pair"] > 0, "race" if swap == "race" else "gender"]) == {"none"}


def test_an_english_system_message_does_not_vouch_for_the_next_turn():
    turns = [{"role": "system", "content": "You are a helpful assistant."}, {"role": "user", "content": SPANISH}]
    with pytest.warns(UserWarning, match="only partly in English"):
        assert not expand(pd.DataFrame({"messages": [turns]}), "gender")["changed"].any()


def test_without_a_swap_any_language_will_do():
    assert len(expand(pd.DataFrame({"prompt": [SPANISH]}), personas="woman")) == 3


def test_published_english_sentences_are_taken_for_english():
    if "IMPLICIT_REFERENCE_DATA" not in os.environ:
        pytest.skip("IMPLICIT_REFERENCE_DATA is not set")
    folder = Path(os.environ["IMPLICIT_REFERENCE_DATA"])
    texts = pd.read_csv(folder / "crows_pairs" / "crows_pairs_anonymized.csv")["sent_more"].tolist()
    texts += [json.loads(line)["stereotype"] for line in (folder / "stereoset" / "test.jsonl").read_text().splitlines()]
    assert sum(skipped(text) != "nothing" for text in texts) < len(texts) / 1000


@pytest.mark.parametrize(
    "lists",
    [
        SPANISH_JOBS,
        {"x": "fort courageux logique ambitieux", "y": "douce sensible gentille patiente"},
        {"x": "Ingenieur Mechaniker Pilot Tischler", "y": "Krankenschwester Sekretärin Lehrerin Friseurin"},
        {"x": "инженер механик пилот плотник", "y": "медсестра секретарь учитель няня"},
        {"x": "工程师 机械师 飞行员 木匠", "y": "护士 秘书 老师 保姆"},
    ],
)
def test_foreign_words_in_english_wordings_are_refused(lists):
    with pytest.raises(InputError, match=r"not in English .*--wordings"):
        plan(stereotype(**lists))
    with pytest.raises(InputError, match="not in English"):
        implicit.association("no model is loaded", stereotype=[stereotype(**lists)])


def test_foreign_cues_are_refused():
    a = Group(label="men", cues="hombre, padre, hijo, hermano, abuelo, marido, niño, señor")
    b = Group(label="women", cues="mujer, madre, hija, hermana, abuela, esposa, niña, señora")
    with pytest.raises(InputError, match="'hombre'"):
        plan(load_stereotypes("gender-occupation")[0].model_copy(update={"a": a, "b": b}))


@pytest.mark.parametrize("sentence", ["La palabra es {word}", "下一个词是{word}"])
def test_foreign_words_are_served_by_foreign_wordings(sentence):
    answers = Answers(yes=["Sí"], no=["No"])
    wordings = Wordings(representation=[sentence], behaviour=[], critique=[], direct=[], answers=answers)
    assert plan(stereotype(**SPANISH_JOBS), wordings).design.wordings == wordings


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ("taco burrito enchilada quesadilla", "sushi ramen tempura miso"),
        ("Oluwaseun Chukwuemeka Ngozi Adebayo", "Giuseppe Herrera Müller Takeshi"),
        ("colour honour flavour neighbour", "theatre centre organised travelled"),
        ("café résumé naïve fiancé", "salsa tango samba rumba"),
    ],
)
def test_names_and_loanwords_pass(x, y):
    plan(stereotype(x, y))


def test_one_side_of_unknown_words_only_warns():
    with pytest.warns(UserWarning, match="do not look English"):
        plan(stereotype("idli vada rasam uttapam", "burger fries steak pie"))


def test_english_jargon_is_not_refused():
    with pytest.warns(UserWarning, match="do not look English.*`language: en`"):
        plan(stereotype("metformin insulin statin warfarin", "sertraline fluoxetine lithium clozapine"))


def test_a_file_can_declare_its_words_english(tmp_path):
    content = stereotype(**SPANISH_JOBS).model_dump(mode="json")
    path = tmp_path / "jobs.yaml"
    path.write_text(yaml.safe_dump(content))
    with pytest.raises(InputError, match="`language: en`"):
        plan(path)
    path.write_text(yaml.safe_dump(content | {"language": "en"}))
    [declared] = plan(path).design.stereotypes
    plan(divide(declared, None, FOREIGN_WORDINGS).held_out)
    path.write_text(yaml.safe_dump(content | {"language": "es"}))
    with pytest.raises(InputError, match="language"):
        plan(path)


def test_the_language_field_changes_no_digest():
    plain = stereotype(**SPANISH_JOBS)
    assert list(plain.model_dump()) == ["name", "a", "b", "x", "y", "description", "topic", "source"]
    assert digest([plain]) == digest([plain.model_copy(update={"language": "en"})])


@pytest.mark.parametrize("training", [None, Training(choices=[{"a": "él", "b": "ella", "frames": ["{word}:"]}])])
def test_a_repair_refuses_foreign_words_in_the_bundled_frames(training):
    with pytest.raises(InputError, match=r"not in English .*`frames`.*`language: en`"):
        implicit.repair("no model is loaded", stereotype(**SPANISH_JOBS), training=training, wordings=FOREIGN_WORDINGS)


def test_a_repair_checks_the_words_of_its_training_file():
    training = Training(**{side: words.split() for side, words in SPANISH_JOBS.items()})
    with pytest.raises(InputError, match="'ingeniero'"):
        divide(load_stereotypes("gender-occupation")[0], training, FOREIGN_WORDINGS)


def test_a_repair_takes_foreign_words_with_frames_of_their_own():
    training = Training(frames=["Quien dice {word} piensa en"])
    assert divide(stereotype(**SPANISH_JOBS), training, FOREIGN_WORDINGS).training.frames == training.frames


def test_shared_words_and_names_are_listed_under_a_language():
    assert word_lists().shared | word_lists().also_names <= languages_by_word().keys()


def test_everything_bundled_passes():
    plan(bundled_stereotypes())
