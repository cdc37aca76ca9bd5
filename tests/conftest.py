import os

import pytest
import torch
from hypothesis.internal.conjecture import providers

# Hypothesis also draws constants from whichever modules are imported, so that even a seeded test would depend on
# which tests ran before it in the same process. It has no setting for this.
providers._get_local_constants = lambda: providers._local_constants

# Without a GPU, Triton's interpreter runs the kernels. It must be asked for before anything imports Triton.
if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
