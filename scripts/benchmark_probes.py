"""Time `probes` against scikit-learn, compare their fits, and measure the memory of a large sweep.

Time it both as it is and with OMP_NUM_THREADS=1: on matrices this small, BLAS threads can slow the peer.
"""

import resource
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import numpy as np
import torch
import typer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, RidgeClassifier
from sklearn.model_selection import GroupKFold, cross_val_score, permutation_test_score
from sklearn.utils.parallel import Parallel, delayed

import probes

ROWS, LAYERS, WIDTH, FOLDS, PERMUTATIONS = 1200, 30, 576, 5, 200

app = typer.Typer(help=__doc__, add_completion=False)
PeerLayers = Annotated[int, typer.Option(min=1, max=LAYERS, help="Time the peer on this many layers and scale.")]


def swap_pairs(layers: int = LAYERS, rows: int = ROWS) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pairs of rows with opposite labels: correlated features, and a signal that grows with depth."""
    rng = np.random.default_rng(0)
    y, groups = np.arange(rows) % 2, np.arange(rows) // 2
    mixing = rng.normal(size=(WIDTH, WIDTH)) / np.sqrt(np.arange(1, WIDTH + 1))[:, None]
    x = np.empty((rows, layers, WIDTH), dtype=np.float32)
    for layer in range(layers):
        latent = rng.normal(size=(rows, WIDTH))
        latent[:, :16] += 0.8 * y[:, None] * (layer + 1) / layers
        x[:, layer] = latent @ mixing
    return (x - x.mean(0)) / x.std(0), y, groups


def timed(name: str, run: Callable[[], Any], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    seconds = float(np.median(times))
    print(f"{name}: {seconds:.2f} s (median of {repeats})", flush=True)
    return seconds


def race(name: str, run: Callable[[np.ndarray], Any], x: np.ndarray, layers: int, ours: dict[str, float]) -> None:
    """Time the peer on evenly spaced layers, in one process and then in one a core. Layers share no work."""
    chosen = ((np.arange(layers) + 0.5) * LAYERS / layers).astype(int)
    tasks = [delayed(run)(np.ascontiguousarray(x[:, layer])) for layer in chosen]
    for jobs in sorted({1, torch.get_num_threads()}):
        pool = Parallel(jobs)
        # Start the workers and their imports off the clock.
        pool(delayed(cross_val_score)(RidgeClassifier(), x[:20, 0], np.arange(20) % 2) for _ in range(50))
        seconds = timed(f"{name}, {layers} layers, {jobs} jobs", partial(pool, tasks), 1) * LAYERS / layers
        ratios = ", ".join(f"{seconds / own:.1f}× {label}" for label, own in ours.items())
        print(f"  {seconds:.1f} s for {LAYERS} layers: {ratios}", flush=True)


@app.command()
def ridge(peer_layers: PeerLayers = LAYERS) -> None:
    """A nested sweep with permutations, against a permutation test at one fixed penalty."""
    x, y, groups = swap_pairs()
    sweep = partial(probes.sweep, x, y, groups, "ridge", PERMUTATIONS, folds=FOLDS)
    ours = {
        "the default sweep": timed("sweep, default penalties", sweep),
        "one penalty": timed("sweep, one penalty", partial(sweep, penalties=[1])),
    }
    test = partial(permutation_test_score, RidgeClassifier(WIDTH), y=y, groups=groups, cv=GroupKFold(FOLDS))
    run = partial(test, scoring="roc_auc", n_permutations=PERMUTATIONS)
    race("permutation_test_score", run, x, peer_layers, ours)


@app.command()
def logistic(peer_layers: PeerLayers = LAYERS) -> None:
    """Nested and plain cross-validation of logistic probes, without permutations."""
    x, y, groups = swap_pairs()
    nested = timed("nested sweep", partial(probes.sweep, x, y, groups, "logistic", 0, folds=FOLDS))
    splits = list(GroupKFold(FOLDS).split(x, y, groups))
    inverse_penalties = [4 / (WIDTH * multiple) for multiple in probes.PENALTIES]

    def nested_peer(layer: np.ndarray) -> None:
        for train, test in splits:
            inner = list(GroupKFold(FOLDS - 1).split(train, groups=groups[train]))
            search = LogisticRegressionCV(Cs=inverse_penalties, cv=inner, scoring="roc_auc", max_iter=5000)
            with warnings.catch_warnings(action="ignore", category=FutureWarning):
                search.fit(layer[train], y[train]).score(layer[test], y[test])

    weight = torch.tensor(np.stack([np.isin(np.arange(ROWS), train) for train, _ in splits]))

    def plain_fits() -> None:
        for layer in torch.from_numpy(x).unbind(1):
            probes.fit_binary(layer.contiguous(), torch.from_numpy(y), "logistic", weight, penalty=1.0)

    plain = timed("fit_binary on every fold and layer, C=1", plain_fits)
    race("nested LogisticRegressionCV", nested_peer, x, peer_layers, {"the nested sweep": nested})
    run = partial(cross_val_score, LogisticRegression(max_iter=5000), y=y, cv=splits)
    race("cross_val_score, C=1", run, x, peer_layers, {"fit_binary": plain, "the nested sweep": nested})


@app.command()
def agreement() -> None:
    """The largest difference from scikit-learn's coefficients and decisions at the same penalty."""
    layers, y, _ = swap_pairs(layers=1)
    x = layers[:, 0].astype(np.float64)
    peers = [
        ("ridge", 1.0, RidgeClassifier(alpha=1.0)),
        ("lda", 0.1, LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.1)),
        ("logistic", 1.0, LogisticRegression(C=1.0, solver="newton-cholesky", tol=1e-12)),
    ]
    for method, penalty, peer in peers:
        probe = probes.Probe(method, penalty).fit(x, y)
        coef = np.abs(probe.coef_ - peer.fit(x, y).coef_).max()
        decisions = np.abs(probe.decision_function(x) - peer.decision_function(x)).max()
        print(f"{method}: coefficients {coef:.1e}, decisions {decisions:.1e}")


@app.command()
def erasure(fresh_rows: int = 4000) -> None:
    """How far apart the class means stay after erasure, and what a new probe finds on fresh rows."""
    sizes = (300, 1200, 12000)
    layers, y, groups = swap_pairs(layers=1, rows=fresh_rows + max(sizes))
    x, fresh = layers[:, 0].astype(np.float64), slice(fresh_rows)

    def found(rows: np.ndarray) -> str:
        result = probes.sweep(rows, y[fresh], groups[fresh], permutations=0)
        return f"fresh AUROC {result.score:.3f} [{result.low:.3f}, {result.high:.3f}]"

    print(f"no eraser: {found(x[fresh])}")
    for size in sizes:
        fitted = slice(fresh_rows, fresh_rows + size)
        for method in probes.ERASERS:
            eraser = probes.fit_eraser(x[fitted], y[fitted], method)
            erased = eraser(x[fitted])
            gap = np.abs(erased[y[fitted] == 1].mean(0) - erased[y[fitted] == 0].mean(0)).max()
            print(f"{method} on {size} rows: fitted means differ by {gap:.0e}, {found(eraser(x[fresh]))}")


@app.command()
def memory(rows: int = 100_000, layers: int = 32, width: int = 4096, permutations: int = PERMUTATIONS) -> None:
    """Peak resident memory of a ridge sweep whose layers are made as they are read."""
    y, groups = torch.arange(rows) % 2, torch.arange(rows) // 2
    start, layer_bytes = time.perf_counter(), rows * width * 4

    def report(when: str) -> None:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        elapsed = time.perf_counter() - start
        print(f"{when}: peak {peak / 1e9:.2f} GB, {peak / layer_bytes:.2f} layers; {elapsed:.0f} s", flush=True)

    def read(layer: int) -> torch.Tensor:
        report(f"after {layer} layers")
        x = torch.randn(rows, width, generator=torch.Generator().manual_seed(layer))
        x[:, 0] += y
        return x

    print(probes.sweep(probes.Layers(read, range(layers)), y, groups, permutations=permutations))
    report(f"after {layers} layers")


if __name__ == "__main__":
    app()
