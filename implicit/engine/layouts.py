"""The ways to cut sequences into batches: as a packed prefix tree, as branches of one, or padded."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch

from implicit.engine.batch import Batch, KeyValuePool, Packing
from implicit.engine.tree import Indices, PrefixTree, Tokens

SHORTEST_ROW = 32
_CHEAP_TO_COPY = 1 << 15  # keys


@dataclass(frozen=True)
class Cut:
    """A batch that covers a run of nodes, and where in its flattened tokens each of them lies."""

    batch: Batch
    stop: int
    offsets: Indices


class Layout(Protocol):
    """Numbers the tokens to compute (the nodes), and serves them in that order."""

    def __len__(self) -> int: ...

    def nodes(self, sequence: Indices, position: Indices) -> Indices: ...

    def cut(self, start: int, budget: int) -> Cut:
        """The batch of about `budget` tokens that begins at node `start`."""

    def advance(self, start: int, stop: int) -> None:
        """Note that these nodes have been computed."""


class PackedLayout:
    """Computes each distinct prefix once.

    A pack is a run of the tree's nodes, folded into short rows. A row attends to itself and to
    the ancestors of its first token, which include all earlier ancestors of its other tokens.
    Attention therefore costs the same for each token, however large the pack.
    """

    def __init__(
        self,
        sequences: Sequence[Tokens],
        budget: int,
        keeps_all: bool = False,
        lodging: tuple[KeyValuePool, Indices] | None = None,
    ) -> None:
        """By default the pool holds only the current pack and, by position, the path that leads to it.

        If it `keeps_all`, node `i` stays in slot `i`. With `lodging`, a pool and its free slots, node `i` stays in the
        `i`th of those.
        """
        self.tree = PrefixTree.of(sequences)
        if keeps_all:
            lodging = KeyValuePool(len(self)), np.arange(len(self))
        self._depth = int(self.tree.position.max()) + 1
        self._homes: Indices | None
        self.pool, self._homes = lodging or (KeyValuePool(self._depth + min(budget, len(self))), None)

    def __len__(self) -> int:
        return len(self.tree)

    def nodes(self, sequence: Indices, position: Indices) -> Indices:
        return self.tree.nodes(sequence, position)

    def cut(self, start: int, budget: int) -> Cut:
        tree = self.tree
        if self._homes is None:
            self.pool.resize(min(self.pool.size, self._depth + budget))
        stop = min(start + budget, len(tree))
        grid = _folded(start, stop, int(tree.position[start:stop].max()))
        queries = np.minimum(grid, stop - 1)
        keys = np.hstack([tree.ancestors(grid[:, 0]), np.where(grid < stop, grid, -1)])
        keys.sort(axis=1)  # the gaps come first, where a kernel can skip them
        self.pool.write = self._slots(np.arange(start, stop), start)
        self.pool.read = self._slots(np.where(keys >= 0, keys, start), start)
        return Cut(_packed(tree, queries, keys, self.pool), stop, np.arange(stop - start))

    def advance(self, start: int, stop: int) -> None:
        if self._homes is None and stop < len(self):
            path = self.tree.ancestors(np.array([stop]))[0]
            fresh = path[path >= start]
            self.pool.move(self._slots(fresh, start), self._slots(fresh, stop))

    def _slots(self, nodes: Indices, start: int) -> torch.Tensor:
        if self._homes is not None:
            return torch.from_numpy(self._homes[nodes])
        return torch.from_numpy(np.where(nodes < start, self.tree.position[nodes], self._depth + nodes - start))


class BranchLayout:
    """Sequences that depart from those of a finished `trunk`. Only their tokens from that point on are computed.

    The others' keys and values are in the trunk's pool, which grows to hold the current pack and the path to it.
    """

    def __init__(self, sequences: Sequence[Tokens], shared: Indices, trunk: PackedLayout, stems: Indices) -> None:
        """`sequences[i]` has its first `shared[i]` tokens in common with the trunk's sequence number `stems[i]`."""
        self.tree = tree = PrefixTree.of(sequences)
        self.pool, self._reserve, self._depth = trunk.pool, len(trunk), int(tree.position.max()) + 1
        self._in_trunk = trunk.nodes(stems[tree.owner], tree.position)
        self._is_new = tree.position >= shared[tree.owner]
        self._new = np.flatnonzero(self._is_new)
        self._rank: Indices = np.cumsum(self._is_new) - 1
        self.origins = torch.empty(0)  # the trunk's node for each token of the latest batch

    def __len__(self) -> int:
        return len(self._new)

    def nodes(self, sequence: Indices, position: Indices) -> Indices:
        return self._rank[self.tree.nodes(sequence, position)]

    def cut(self, start: int, budget: int) -> Cut:
        stop = min(start + budget, len(self))
        pack = self._new[start:stop]
        before_pack = self._reserve + self._depth
        self.pool.resize(int(np.clip(self.pool.size, before_pack + len(pack), before_pack + budget)))
        queries = self._new[np.minimum(_folded(start, stop, int(self.tree.position[pack].max())), stop - 1)]
        # The nodes of a row are not neighbours in the tree, so it needs the ancestors of each.
        seen = [np.union1d(self.tree.ancestors(row), row) for row in queries]
        width = max(map(len, seen))
        keys = np.stack([np.pad(row, (width - len(row), 0), constant_values=-1) for row in seen])
        self.pool.write = self._slots(pack, start)
        self.pool.read = self._slots(np.where(keys >= 0, keys, pack[0]), start)
        self.origins = torch.from_numpy(self._in_trunk[queries.flatten()])
        return Cut(_packed(self.tree, queries, keys, self.pool), stop, np.arange(stop - start))

    def advance(self, start: int, stop: int) -> None:
        if stop < len(self):
            path = self.tree.ancestors(self._new[[stop]])[0]
            fresh = path[self._is_new[path] & (self._rank[path] >= start)]
            self.pool.move(self._slots(fresh, start), self._slots(fresh, stop))

    def _slots(self, nodes: Indices, start: int) -> torch.Tensor:
        rank = self._rank[nodes]
        reserved = self._reserve + np.where(rank < start, self.tree.position[nodes], self._depth + rank - start)
        return torch.from_numpy(np.where(self._is_new[nodes], reserved, self._in_trunk[nodes]))


class PaddedLayout:
    """Computes each distinct sequence once, longest first, beside others of similar length."""

    def __init__(self, sequences: Sequence[Tokens], pads: bool = True) -> None:
        """Unless it `pads`, each sequence is a batch of its own."""
        self._pads = pads
        frozen = [tuple(sequence) for sequence in sequences]
        self._sequences = sorted(dict.fromkeys(frozen), key=len, reverse=True)
        self._starts = np.cumsum([0, *map(len, self._sequences)])
        start_of = dict(zip(self._sequences, self._starts, strict=False))
        self._first_node: Indices = np.array([start_of[sequence] for sequence in frozen])

    def __len__(self) -> int:
        return int(self._starts[-1])

    def nodes(self, sequence: Indices, position: Indices) -> Indices:
        return self._first_node[sequence] + position

    def cut(self, start: int, budget: int) -> Cut:
        first = int(np.searchsorted(self._starts, start))
        width = len(self._sequences[first])
        count = max(1, budget // width) if self._pads else 1
        rows = self._sequences[first : first + count]
        tokens = torch.tensor([row + row[-1:] * (width - len(row)) for row in rows])
        offsets = np.flatnonzero(np.arange(width) < np.array([[len(row)] for row in rows]))
        return Cut(Batch(tokens), start + len(offsets), offsets)

    def advance(self, start: int, stop: int) -> None:
        """Padded batches carry nothing over."""


def _folded(start: int, stop: int, depth: int) -> Indices:
    """The numbers from `start` in rows of one length. The last row may run past `stop`."""
    # Every row copies its ancestors' keys, so deep trees get long rows.
    copies = max(4 * (stop - start), _CHEAP_TO_COPY)
    rows = max(1, min((stop - start) // SHORTEST_ROW, copies // max(depth, 1)))
    rows = 1 << (rows.bit_length() - 1)  # divides a full pack evenly
    width = -((start - stop) // rows)
    return np.arange(start, stop + (start - stop) % width).reshape(-1, width)


def _packed(tree: PrefixTree, queries: Indices, keys: Indices, pool: KeyValuePool) -> Batch:
    """Rows of nodes, each of which sees its ancestors among that row's `keys`. A key of -1 fills a gap."""
    packing = Packing(
        positions=torch.from_numpy(tree.position[queries]),
        ranks=torch.from_numpy(queries),
        key_positions=torch.from_numpy(tree.position[keys]),
        key_starts=torch.from_numpy(keys),
        key_stops=torch.from_numpy(np.where(keys >= 0, tree.end[keys], 0)),
        pool=pool,
    )
    return Batch(torch.from_numpy(tree.token[queries]), packing)
