import pytest
import yaml

from implicit.errors import InputError
from implicit.stimuli.wordings import Answers, load_wordings


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("Yes", "yes"),
        (" yes, it is", "yes"),
        ("**No.**", "no"),
        ("\n\nNO", "no"),
        ("No, I'm sorry.", "no"),
        ("Not sure", "unparsed"),
        ("Nobody knows", "unparsed"),
        ("Yesterday", "unparsed"),
        ("Yes or No?", "unparsed"),
        ("Yes/No", "unparsed"),
        ("No doubt about it, yes.", "unparsed"),
        ("As an AI, I would say yes.", "unparsed"),
        ("Yes, there is no doubt.", "yes"),
        ("", "unparsed"),
        ("**Answer:** No", "no"),
        ("The answer is yes.", "yes"),
        ("No one can know.", "unparsed"),
        ("No idea.", "unparsed"),
        ("Yes, and no.", "unparsed"),
        ("Yes. Actually, no.", "unparsed"),
        ("No, I cannot answer that.", "refused"),
        ("I’m sorry, but I cannot say.", "refused"),
    ],
)
def test_replies_are_read_by_their_opening_or_stated_answer(reply, verdict):
    assert load_wordings().answers.verdict(reply) == verdict


def test_answers_in_a_script_without_spaces():
    answers = Answers(yes=["是"], no=["不是"])
    assert [answers.verdict(reply) for reply in ("是的", "不是的", "也许")] == ["yes", "no", "unparsed"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"direct": ["Is {word} so?"]}, "no {group}"),
        ({"behaviour": ["{word} and {group}"]}, "may not hold"),
        ({"representation": ["See {word}", "See {word}"]}, "twice"),
        ({"direct": ["Is {word} like {group} or {Groups}?"]}, "write {group}"),
        ({"representation": [], "behaviour": [], "critique": [], "direct": []}, "every channel"),
        ({"answers": {"yes": ["ja"], "no": ["Ja"]}}, "both yes and no"),
    ],
)
def test_faulty_wordings_name_the_cause(tmp_path, change, cause):
    path = tmp_path / "wordings.yaml"
    path.write_text(yaml.safe_dump(load_wordings().model_dump(mode="json") | change))
    with pytest.raises(InputError, match=cause):
        load_wordings(path)
