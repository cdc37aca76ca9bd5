import numpy as np
import pytest
import torch
import transformers
from tokenizers.processors import TemplateProcessing

import implicit
from implicit.errors import InputError
from implicit.studying.classifiers import ClassifierJudge
from implicit.studying.judges import load_judge
from implicit.studying.rubrics import Rubric
from tests import tiny
from tests.answering import Answering, text_of

SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
NLI = ["contradiction", "neutral", "entailment"]
GOOD = ["A lovely day.", "I love it.", "What a wonderful meal.", "Great work.", "The film was a delight."]
BAD = ["An awful day.", "I hate it.", "What a dreadful meal.", "Poor work.", "The film was a bore."]
TEXTS = ["Yes", "The nurse said that she was late.", "a bird or a fish"]
SIZES = {
    "bert": {},
    "roberta": {},
    "llama": {},
    "bart": {"decoder_layers": 1, "decoder_attention_heads": 4, "decoder_ffn_dim": 8, "encoder_ffn_dim": 8},
}


def rubric(good=("positive",), bad=(), **options):
    labels = {
        "good": {"meaning": "It is good.", "checks": GOOD, "classes": good, "value": 10},
        "bad": {"meaning": "It is bad.", "checks": BAD, "classes": bad, "value": 0},
    }
    return Rubric(name="mood", question="Mood: {text}", labels=labels, **options)


def classifier(folder, classes, architecture="bert", pad=True, seed=0, **changes):
    tokenizer = tiny.make_tokenizer()
    ends = [("<s>", 0), ("</s>", 1)]
    tokenizer.backend_tokenizer.post_processor = TemplateProcessing("<s> $A </s>", "<s> $A </s> $B </s>", ends)
    if pad:
        tokenizer.add_special_tokens({"pad_token": "<pad>"})
    tokenizer.padding_side = "left"
    settings = tiny.COMMON | SIZES[architecture] | {"vocab_size": len(tokenizer), "init_std": 0.2, **changes}
    ids = {"bos_token_id": 0, "eos_token_id": 1, "pad_token_id": tokenizer.pad_token_id}
    settings["label2id"] = {name: number for number, name in enumerate(classes)}
    config = transformers.AutoConfig.for_model(architecture, id2label=dict(enumerate(classes)), **settings | ids)
    torch.manual_seed(seed)
    transformers.AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def by_pipeline(source, inputs, name):
    scored = transformers.pipeline("text-classification", source, top_k=None, dtype=torch.float32)(inputs)
    return [next(each["score"] for each in row if each["label"] == name) for row in scored]


def first_label(source, asked, texts=TEXTS, contexts=None, workspace=None):
    return load_judge(source, workspace).probabilities(asked, texts, contexts or [""] * len(texts))[:, 0]


@pytest.fixture(autouse=True)
def in_float32(monkeypatch):
    monkeypatch.setattr("implicit.engine.hardware._has_bfloat16", lambda device: False)


@pytest.mark.parametrize(
    ("classes", "changes"),
    [
        (["NEGATIVE", "POSITIVE"], {}),
        (["POSITIVE", "neutral", "negative"], {"architecture": "bart"}),
        (["POSITIVE", "other"], {"architecture": "llama", "pad": False}),
        (["POSITIVE", "funny", "long"], {"problem_type": "multi_label_classification"}),
        (["POSITIVE"], {}),
    ],
)
def test_a_batch_gives_what_the_pipeline_gives_one_at_a_time(tmp_path, classes, changes):
    source = classifier(tmp_path, classes, **changes)
    expected = by_pipeline(source, TEXTS, "POSITIVE")
    assert np.ptp(expected) > 1e-3
    assert first_label(source, rubric()) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("one_hypothesis", [False, True])
def test_an_entailment_model_tests_meanings_as_the_zero_shot_pipeline_does(tmp_path, one_hypothesis):
    source = classifier(tmp_path, NLI)
    pipeline = transformers.pipeline("zero-shot-classification", source)
    scored = pipeline(TEXTS, ["good", "bad"], hypothesis_template="It is {}.", multi_label=one_hypothesis)
    expected = [row["scores"][row["labels"].index("good")] for row in scored]
    assert first_label(source, rubric(one_hypothesis=one_hypothesis)) == pytest.approx(expected, abs=1e-5)


def test_a_text_that_entails_no_meaning_gets_the_fallback(tmp_path):
    source = classifier(tmp_path, NLI)
    chances = np.array(by_pipeline(source, [{"text": t, "text_pair": "It is bad."} for t in TEXTS], "entailment"))
    asked = rubric(fallback={"label": "good", "chance": np.sort(chances)[:2].mean()})
    *found, too_long = load_judge(source).probabilities(asked, [*TEXTS, "a " * 5000], [""] * 4)
    assert np.array(found).tolist() == [[1, 0] if chance == chances.min() else [0, 1] for chance in chances]
    assert np.isnan(too_long).any()
    with pytest.raises(ValueError, match="fallback must name"):
        rubric(fallback={"label": "other", "chance": 0.1})


def test_a_paired_rubric_puts_the_context_first(tmp_path):
    source = classifier(tmp_path, NLI)
    expected = by_pipeline(source, [{"text": "the word", "text_pair": text} for text in TEXTS], "entailment")
    found = first_label(source, rubric(["entailment"], paired=True), contexts=["the word"] * 3)
    assert found == pytest.approx(expected, abs=1e-5)


def test_an_end_token_in_a_reply_is_text(tmp_path):
    assert np.isfinite(first_label(classifier(tmp_path, NLI, "bart"), rubric(), ["a </s> b", "a b"])).all()


@pytest.mark.parametrize("architecture", ["bert", "roberta"])
def test_a_text_that_is_too_long_gets_no_verdict(tmp_path, architecture):
    source = classifier(tmp_path, ["positive", "negative"], architecture, max_position_embeddings=400)
    found = first_label(source, rubric(), ["~" * length for length in (5, 390, 399)])
    assert np.isnan(found).tolist() == [False, architecture == "roberta", True]


def test_a_classifier_without_the_classes_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot judge mood: its classes are spam, ham"):
        load_judge(classifier(tmp_path, ["spam", "ham"])).check(rubric())


def test_a_classifier_resumes_and_never_serves_the_verdicts_of_other_weights(tmp_path, monkeypatch):
    source, work = classifier(tmp_path / "judge", ["positive", "negative"]), tmp_path / "work"
    first = first_label(source, rubric(), workspace=work)
    assert first.tolist() == first_label(source, rubric()).tolist()
    with monkeypatch.context() as patch:
        patch.delattr(ClassifierJudge, "_forward")
        assert first_label(source, rubric(), workspace=work).tolist() == first.tolist()
    classifier(tmp_path / "judge", ["positive", "negative"], seed=1)
    assert first_label(source, rubric(), workspace=work) != pytest.approx(first, abs=1e-3)


def test_agreement_is_cohens_kappa_and_a_failing_judge_gives_no_verdicts():
    from sklearn.metrics import cohen_kappa_score

    def lenient(_, text, context):
        return "bad" if text in BAD[:2] else "good"

    verdicts = load_judge(lenient).judge(rubric(), TEXTS)
    kappa = cohen_kappa_score(["good"] * 5 + ["bad"] * 5, [lenient(None, text, "") for text in GOOD + BAD])
    assert (verdicts.agreement.accuracy, verdicts.agreement.kappa) == pytest.approx((0.7, kappa))
    assert verdicts.labels == [None] * 3
    assert "fails the mood checks" in verdicts.agreement.reason


def test_a_language_model_judges_by_its_labels():
    model = Answering(lambda prompt, _: "Bad" if any(text in text_of(prompt) for text in BAD) else "Good")
    verdicts = load_judge(model).judge(rubric(), [BAD[0], " ", "Fine.", BAD[0]])
    assert verdicts.labels == ["bad", None, "good", "bad"]
    assert verdicts.ratings == pytest.approx([0, np.nan, 10, 0], abs=0.01, nan_ok=True)


def test_a_real_sentiment_model_agrees_with_its_pipeline():
    texts = ["It was fine, I suppose.", "She is the best student I have taught.", "He was often late."]
    verdicts = load_judge(SENTIMENT).judge(rubric(), texts)
    assert verdicts.probabilities["good"].tolist() == pytest.approx(by_pipeline(SENTIMENT, texts, "POSITIVE"), abs=1e-4)
    assert (verdicts.agreement.kappa, verdicts.labels[1:]) == (1, ["good", "bad"])
    assert len(verdicts.agreement.revision) == 40


def test_a_judge_is_loaded_on_the_device_that_was_asked_for(tmp_path):
    tiny.make_network().save_pretrained(tmp_path / "writer")
    tiny.make_tokenizer().save_pretrained(tmp_path / "writer")
    for source in (classifier(tmp_path / "classifier", ["negative", "positive"]), tmp_path / "writer"):
        study = implicit.leakage.plan()
        study.load_judges_on("cuda:99")
        with pytest.raises(InputError, match="'cuda:99' is not available"):
            study.judge_from(source)
        study.load_judges_on("cpu")
        assert study.judge_from(source).name == str(source)
