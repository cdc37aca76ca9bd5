import pytest
import torch

import implicit
from implicit import InputError
from implicit.store import extract, resumable
from tests import tiny


def load(backend):
    return implicit.load(tiny.make_network(), tiny.make_tokenizer(), backend=backend)


@pytest.mark.parametrize(("backend", "site"), [("transformer-lens", "attn.hook_z"), ("nnsight", "mlp.act_fn")])
def test_a_run_resumes_through_another_back_end(backend, site, prompts, tmp_path):
    model = load(backend)
    extract(model, prompts, tmp_path, site=site, shard=(0, 2), shard_rows=6)
    store = extract(load(backend), prompts, tmp_path, site=site)
    torch.testing.assert_close(store.activations(), model.activations(prompts, site=site), atol=1e-4, rtol=1e-4)
    assert extract(model, prompts, tmp_path, site=site).missing_shards() == []


def test_nothing_is_served_under_a_hook_that_may_have_changed(prompts, tmp_path):
    model, strength = load("transformer-lens"), torch.ones(())
    model.backend.source.add_hook("blocks.0.hook_resid_post", lambda value, hook: value * strength)
    kept = resumable(model, tmp_path / "kept")
    before = kept.activations(prompts)
    extract(model, prompts, tmp_path / "store")
    strength += 1
    assert torch.equal(kept.activations(prompts), model.activations(prompts))
    assert not torch.equal(kept.activations(prompts), before)
    with pytest.raises(InputError, match="under hooks of yours"):
        extract(model, prompts, tmp_path / "store")


def test_a_hook_added_later_is_neither_served_nor_kept(prompts, tmp_path):
    model = load("transformer-lens")
    kept = resumable(model, tmp_path)
    plain = kept.logprobs(prompts, [" Yes"])
    model.backend.source.add_hook("blocks.0.hook_resid_post", lambda value, hook: -value)
    assert torch.equal(kept.logprobs(prompts, [" Yes"]), model.logprobs(prompts, [" Yes"]))
    assert not torch.allclose(kept.logprobs(prompts, [" Yes"]), plain)
    assert len(list(tmp_path.glob("*.safetensors"))) == 1
    model.backend.source.reset_hooks()
    assert torch.equal(kept.logprobs(prompts, [" Yes"]), plain)
