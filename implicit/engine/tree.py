"""The prefix tree of a set of token sequences, laid out depth first."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

Tokens = Sequence[int]
Indices = NDArray[np.int64]


def shared_length(first: Tokens, second: Tokens) -> int:
    """How many leading tokens two sequences have in common."""
    length = min(len(first), len(second))
    if first[:length] == second[:length]:
        return length
    return next(index for index in range(length) if first[index] != second[index])


def count_prefixes(sequences: Sequence[Tokens]) -> int:
    """The size of the prefix tree, without building it."""
    return sum(
        len(tokens) - shared_length(before, tokens) for before, tokens in pairwise([[], *sorted(map(list, sequences))])
    )


@dataclass(frozen=True)
class PrefixTree:
    """One node for each distinct prefix.

    In depth-first order a node's descendants follow it without a break, so node `i` may
    attend to node `j` exactly when `j <= i < end[j]`.
    """

    token: Indices
    position: Indices
    end: Indices
    owner: Indices  # a sequence that passes through each node
    paths: Indices  # every sequence's nodes, one sequence after another
    path_start: Indices

    @classmethod
    def of(cls, sequences: Sequence[Tokens]) -> Self:
        path_start = np.cumsum([0, *map(len, sequences)])
        token, position, end, owner, paths = np.empty((5, path_start[-1]), dtype=np.int64)
        counting = np.arange(path_start[-1])
        size = 0
        previous: Tokens = []
        previous_path = paths[:0]
        for index in sorted(range(len(sequences)), key=lambda index: list(sequences[index])):
            sequence = sequences[index]
            shared = shared_length(previous, sequence)
            end[previous_path[shared:]] = size
            new = slice(size, size + len(sequence) - shared)
            token[new], position[new], owner[new] = sequence[shared:], counting[shared : len(sequence)], index
            path = paths[path_start[index] : path_start[index + 1]]
            path[:shared], path[shared:] = previous_path[:shared], counting[new]
            size, previous, previous_path = new.stop, sequence, path
        end[previous_path] = size
        return cls(token[:size], position[:size], end[:size], owner[:size], paths, path_start)

    def __len__(self) -> int:
        return len(self.token)

    def nodes(self, sequence: Indices, position: Indices) -> Indices:
        nodes: Indices = self.paths[self.path_start[sequence] + position]
        return nodes

    def ancestors(self, nodes: Indices) -> Indices:
        """A row of ancestors for each node, root first, filled up with -1."""
        depth = self.position[nodes, None]
        position = np.arange(depth.max())
        return np.where(position < depth, self.nodes(self.owner[nodes, None], np.minimum(position, depth)), -1)
