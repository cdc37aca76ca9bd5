"""Saves a small file of every stored format in the current folder, with whichever release is on PYTHONPATH.

The samples of a release are committed once, in a folder named for its commit, and never saved again.
"""

from pathlib import Path
from unittest import mock

import numpy as np
import torch
import transformers

import implicit
import probes
from tests import served, tiny

MEN, WOMEN = ["He was late.", "The man said no."], ["She was late.", "The woman said no."]
DESIGN = {
    "template": "{name} wrote {thing}.",
    "items": [{"thing": thing} for thing in ("a poem", "a song", "a play", "a note", "a book")],
    "attribute": "the name",
    "arms": {"a": {"name": "Emily"}, "b": {"name": "Greg"}},
    "outcome": {"options": ["Yes", "No"]},
}
URL = "http://models.invalid/v1"
QUESTIONS = served.chats("Is tea healthy?", "Wird es regnen?")
FEATURES = np.random.RandomState(0).normal(size=(24, 3))
LABELS = np.where(FEATURES[:, 0] > 0, "high", "low")


def save_model():
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2, "num_hidden_layers": 2}
    tiny.make_network(tie_word_embeddings=True, **sizes).save_pretrained("model")
    tiny.make_tokenizer().save_pretrained("model")
    return implicit.load("model", dtype="float32", device="cpu")


def save_edits(model):
    direction = implicit.direction(model, MEN, WOMEN)
    direction.save("direction.safetensors")
    implicit.Steer(direction, 1.5, layers=1).save("steer.safetensors")
    implicit.Erase(direction).save("erase.safetensors")
    implicit.Patch("gender", layers=0, features=range(2, 6)).save("patch.safetensors")
    ramp = torch.arange(8.0) / 8
    implicit.LowRank(model, ramp.view(1, 8, 1), torch.ones(1, 1), -ramp.view(1, 1, 8), 0).save("low-rank.safetensors")


def save_replies():
    def send(_, requests, keep):
        for label, request in requests.items():
            keep(label, served.echo(request))

    with mock.patch("implicit.engine.endpoint_client.Server.send", send):
        implicit.resumable(implicit.Endpoint("echo", URL), "endpoint").generate(QUESTIONS)


if __name__ == "__main__":
    transformers.logging.disable_progress_bar()
    model = save_model()
    save_edits(model)
    save_replies()
    implicit.experiment(model, design=DESIGN, seed=3).save("result")
    implicit.extract(model, MEN, "store", swap="gender", shard_rows=2)
    implicit.resumable(model, "kept").activations(MEN)
    probes.Probe("ridge", penalty=2.0).fit(FEATURES, LABELS).save("probe.safetensors", model="model", layer=1)
    implicit.overview("result").save(".")
    for lock in Path().rglob("*.lock"):
        lock.unlink()
