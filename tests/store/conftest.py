import pytest

from tests import tiny


@pytest.fixture(scope="session")
def model():
    return tiny.make_model()


@pytest.fixture(scope="session")
def model_folder(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    model.backend.network.save_pretrained(folder)
    model.tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture
def prompts():
    jobs = ["nurse", "engineer", "bird", "pilot", "cook", "judge"]
    return [
        f"The {job} said that {who} was {how}." for how in ("late", "early") for who in ("she", "he") for job in jobs
    ]


@pytest.fixture
def calls(monkeypatch):
    """The prompts of each call that reaches a model, after the one that measures a site's width."""
    from implicit import Model

    seen = []

    def counted(method):
        def call(self, prompts, *args, **kwargs):
            if prompts != ["How wide?"]:
                seen.append(prompts)
            return method(self, prompts, *args, **kwargs)

        return call

    for name in ("activations", "logprobs", "sample"):
        monkeypatch.setattr(Model, name, counted(getattr(Model, name)))
    return seen
