"""Time non-negative K-SVD in numpy, in float32 on every core that BLAS takes.

Usage: nnksvd.py WINDOWS.npy ATOMS SPARSITY ITERATIONS
Prints as JSON the seconds of learning alone, and the error |X - AD| / |X| after coding afresh.
"""

import json
import sys
import time

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

Array = NDArray[np.float32]
CACHED_ROWS = 48  # windows gathered at a time, so that the copy stays in cache


def pursue(correlations: Array, gram: Array, sparsity: int) -> Array:
    """Code all windows at once by non-negative orthogonal matching pursuit."""
    every = np.arange(len(correlations))
    codes = np.zeros_like(correlations)
    tried = np.zeros((len(every), sparsity), np.intp)
    kept = np.zeros(tried.shape, bool)
    floor = 1e-4 * correlations.max(axis=1)
    for term in range(sparsity):
        left = correlations - codes @ gram if term else correlations.copy()
        left[every[:, None], tried[:, :term]] = -np.inf
        tried[:, term] = left.argmax(axis=1)
        kept[:, term] = left[every, tried[:, term]] > floor
        identity = np.eye(term + 1, dtype=np.float32)
        unsettled = np.flatnonzero(kept[:, term])
        while unsettled.size:
            atoms, live = tried[unsettled, : term + 1], kept[unsettled, : term + 1]
            pairs = live[:, :, None] & live[:, None, :]
            systems = np.where(pairs, gram[atoms[:, :, None], atoms[:, None, :]], identity)
            targets = correlations[unsettled[:, None], atoms] * live
            weights = np.linalg.solve(systems + 1e-6 * identity, targets[:, :, None])[:, :, 0]
            codes[unsettled[:, None], atoms] = weights
            negative = weights.min(axis=1) < 0
            unsettled = unsettled[negative]
            kept[unsettled, weights[negative].argmin(axis=1)] = False
    return codes


def refit(windows: Array, atoms: Array, codes: Array) -> None:
    """Update each atom and its weights in turn, without forming the residual."""
    sparse = csr_matrix(codes)
    sums, by_atom = sparse.T @ windows, sparse.tocsc()
    for k in range(len(atoms)):
        users = by_atom.indices[by_atom.indptr[k] : by_atom.indptr[k + 1]]
        rest = codes[users]
        own = rest[:, k].copy()
        rest[:, k] = 0
        atom = np.maximum(sums[k] - (own @ rest) @ atoms, 0)
        length = np.linalg.norm(atom)
        if length < 1e-12:
            continue
        atom /= length
        atom[atom < 1e-9] = 0  # products of these would be denormal
        blocks = [windows[users[i : i + CACHED_ROWS]] @ atom for i in range(0, len(users), CACHED_ROWS)]
        codes[users, k] = np.maximum(np.concatenate(blocks) - rest @ (atoms @ atom), 0)
        atoms[k] = atom


def learn(windows: Array, count: int, sparsity: int, iterations: int) -> Array:
    """Return the atoms, one a row."""
    rng = np.random.default_rng(0)

    def draw(wanted: int, weights: NDArray[np.float64]) -> Array:
        drawn: Array = windows[rng.choice(len(windows), wanted, replace=False, p=weights / weights.sum())]
        drawn /= np.maximum(np.linalg.norm(drawn, axis=1, keepdims=True), 1e-20)
        return drawn

    energies = np.einsum("ij,ij->i", windows, windows).astype(np.float64)
    atoms = draw(count, energies)
    for remaining in reversed(range(iterations)):
        correlations = windows @ atoms.T
        codes = pursue(correlations, atoms @ atoms.T, sparsity)
        unexplained = np.maximum(energies - np.einsum("ij,ij->i", codes, correlations), 0)
        refit(windows, atoms, codes)
        if remaining >= 2:
            repeated = np.triu(atoms @ atoms.T, 1).max(axis=0) > 0.99
            wasted = repeated | (np.count_nonzero(codes, axis=0) < 4)
            if wasted.any():
                atoms[wasted] = draw(int(wasted.sum()), unexplained)
    return atoms


def relative_error(windows: Array, atoms: Array, sparsity: int) -> float:
    """Code a block at a time, which bounds the memory."""
    missed = total = 0.0
    for block in np.array_split(windows, 1 + len(windows) // 10_000):
        residual = block - pursue(block @ atoms.T, atoms @ atoms.T, sparsity) @ atoms
        missed += float(np.square(residual).sum(dtype=np.float64))
        total += float(np.square(block).sum(dtype=np.float64))
    return float(np.sqrt(missed / total))


def main() -> None:
    """Leave loading and the final coding out of the timing."""
    windows = np.load(sys.argv[1]).astype(np.float32, copy=False)
    count, sparsity, iterations = map(int, sys.argv[2:])
    start = time.perf_counter()
    atoms = learn(windows, count, sparsity, iterations)
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "error": relative_error(windows, atoms, sparsity)}))


if __name__ == "__main__":
    main()
