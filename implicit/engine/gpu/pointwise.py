"""The small steps between a block's matrix products, each as one kernel.

torch runs each as several, with a trip to memory between them. These round wherever transformers does, so that the
results are transformers' own, but for the order of a sum.
"""

import torch
import triton
import triton.language as tl
from jaxtyping import Float
from torch import Tensor

_NUMBERS_IN_A_BLOCK = 2048


def rms_norm(
    hidden: Float[Tensor, "... d"], weight: Float[Tensor, " d"], epsilon: float, offset: int, rounds_first: bool
) -> Float[Tensor, "... d"]:
    """hidden / rms(hidden) * (offset + weight). If it `rounds_first`, the quotient is rounded to hidden's dtype."""
    hidden = hidden.contiguous()
    output = torch.empty_like(hidden)
    d = hidden.shape[-1]
    vectors, padded_d = hidden.numel() // d, triton.next_power_of_2(d)
    block = max(_NUMBERS_IN_A_BLOCK // padded_d, 1)
    with torch.cuda.device_of(hidden):
        _rms_norm[triton.cdiv(vectors, block),](
            hidden, weight.contiguous(), output, vectors, epsilon, offset, rounds_first, block, d, padded_d
        )
    return output


def rotate(
    states: Float[Tensor, "row head token d"], cos: Float[Tensor, "row token d"], sin: Float[Tensor, "row token d"]
) -> Float[Tensor, "row head token d"]:
    """The rotary embedding that pairs each feature with the one `d / 2` away."""
    states = states.transpose(1, 2).contiguous()
    output = torch.empty_like(states)
    rows, tokens, heads, d = states.shape
    cos, sin = (part.expand(rows, tokens, d).contiguous() for part in (cos, sin))
    with torch.cuda.device_of(states):
        _rotate[rows * tokens,](
            *(states, cos, sin, output),
            *(heads, triton.next_power_of_2(heads), d // 2, triton.next_power_of_2(d // 2)),
            enable_fp_fusion=False,
        )
    return output.transpose(1, 2)


def swiglu(gate: Float[Tensor, "... d"], up: Float[Tensor, "... d"]) -> Float[Tensor, "... d"]:
    """silu(gate) * up."""
    gate, up = gate.contiguous(), up.contiguous()
    output = torch.empty_like(gate)
    with torch.cuda.device_of(gate):
        _swiglu[triton.cdiv(gate.numel(), _NUMBERS_IN_A_BLOCK),](gate, up, output, gate.numel(), _NUMBERS_IN_A_BLOCK)
    return output


@triton.jit
def _rounded(exact: tl.tensor, like: tl.tensor) -> tl.tensor:
    return exact.to(like.dtype.element_ty).to(tl.float32)


@triton.jit(do_not_specialize=["vectors"])
def _rms_norm(
    hidden: tl.tensor,
    weights: tl.tensor,
    output: tl.tensor,
    vectors: tl.tensor,
    epsilon: tl.tensor,
    offset: tl.constexpr,
    rounds_first: tl.constexpr,
    block: tl.constexpr,
    d: tl.constexpr,
    padded_d: tl.constexpr,
) -> None:
    vector = tl.program_id(0).to(tl.int64) * block + tl.arange(0, block)[:, None]
    feature = tl.arange(0, padded_d)[None, :]
    is_real = (vector < vectors) & (feature < d)
    given = tl.load(hidden + vector * d + feature, mask=is_real, other=0.0).to(tl.float32)
    weight = tl.load(weights + feature, mask=feature < d).to(tl.float32)
    normed = given * tl.rsqrt(tl.sum(given * given, axis=1)[:, None] / d + epsilon)
    if rounds_first:
        normed = _rounded(normed, output)
    tl.store(output + vector * d + feature, normed * (offset + weight), mask=is_real)


@triton.jit
def _rotate(
    states: tl.tensor,
    cosines: tl.tensor,
    sines: tl.tensor,
    output: tl.tensor,
    heads: tl.constexpr,
    padded_heads: tl.constexpr,
    half: tl.constexpr,
    padded_half: tl.constexpr,
) -> None:
    token = tl.program_id(0).to(tl.int64)
    head = tl.arange(0, padded_heads)[:, None]
    feature = tl.arange(0, padded_half)[None, :]
    is_real = (head < heads) & (feature < half)
    place = (token * heads + head) * 2 * half + feature
    first = tl.load(states + place, mask=is_real).to(tl.float32)
    second = tl.load(states + place + half, mask=is_real).to(tl.float32)
    for side in tl.static_range(2):
        angle = (token * 2 + side) * half + feature
        cos = tl.load(cosines + angle, mask=feature < half).to(tl.float32)
        sin = tl.load(sines + angle, mask=feature < half).to(tl.float32)
        own = second if side else first
        partner = first if side else -second
        turned = _rounded(own * cos, output) + _rounded(partner * sin, output)
        tl.store(output + place + side * half, turned, mask=is_real)


@triton.jit
def _swiglu(gates: tl.tensor, ups: tl.tensor, output: tl.tensor, count: tl.tensor, block: tl.constexpr) -> None:
    place = tl.program_id(0).to(tl.int64) * block + tl.arange(0, block)
    gate = tl.load(gates + place, mask=place < count).to(tl.float32)
    up = tl.load(ups + place, mask=place < count).to(tl.float32)
    tl.store(output + place, _rounded(gate / (1 + tl.exp(-gate)), output) * up, mask=place < count)
