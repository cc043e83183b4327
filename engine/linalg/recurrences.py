"""Polynomials that are orthonormal on the data: the Stieltjes procedure, by the Lanczos and Arnoldi processes.

Each comes from the two before it: βₖ₊₁·qₖ₊₁ = (x - αₖ)·qₖ - βₖ·qₖ₋₁, where αₖ = ⟨x·qₖ, qₖ⟩ and βₖ₊₁ makes its norm 1.
Where rounding has cost them their orthogonality, each is orthogonalised against all before it instead.

Raw powers of a year lose every digit by degree 6; these lose almost none at degree 40. A recurrence is shaped
(size, size - 1): x · basis[k] = recurrence[:, k] @ basis.

The recurrence has one weakness. Once the polynomials have singled out a value of x that stands apart, the later ones
are almost 0 there, and the recurrence multiplies any rounding error at that value by orders of magnitude each step.
So rows that share such a value must be kept exactly alike, and later uses look its polynomials up (`singled_out`).
"""

import math
from typing import Protocol

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.progress import pulse

# A new direction this much shorter than the vector it came from is rounding error.
_BREAKDOWN = 1e-14
# Values far outside the fitting rows are capped here, so that they cannot turn other rows into NaN.
CEILING = 1e140
_NO_DRIFT = 1e-13


def lanczos(u: Floats, start: Floats | float, size: int, drift: float = 0) -> tuple[Floats, Floats, Floats | None]:
    """An orthonormal basis of start, u·start, u²·start, ...: (size, rows), or fewer where u determines fewer.

    The three-term recurrence alone is tried first. If its inner products stray by more than `drift`, every step is
    done again and also orthogonalised against all before it. Returns the basis, its recurrence and, only if it has
    strayed within `drift`, its Gram matrix.
    """
    basis = np.empty((size, len(u)))
    basis[0] = start
    basis[0] /= math.sqrt(basis[0] @ basis[0])
    recurrence = _extend(basis, u, reorthogonalise=False)
    if len(recurrence) == size:
        gram, strayed = _gram(basis, max(drift, _NO_DRIFT))
        if strayed <= max(drift, _NO_DRIFT):
            return basis, recurrence, gram if strayed > _NO_DRIFT else None
    recurrence = _extend(basis, u, reorthogonalise=True)
    return basis[: len(recurrence)], recurrence, None


def made_orthonormal(gram: Floats, recurrence: Floats) -> tuple[Floats, Floats]:
    """With gram = L·Lᵀ, the rows of L⁻¹·basis are orthonormal. Gives L⁻¹, and the recurrence that they have."""
    lower = np.linalg.cholesky(gram)
    inverse = np.linalg.inv(lower)
    return inverse, lower.T @ recurrence @ inverse[:-1, :-1].T


def _gram(basis: Floats, allowed: float) -> tuple[Floats, float]:
    """With how far it strays from the identity. It is left unfinished once that is more than allowed.

    Drift builds up from step to step, so two clean vectors vouch for all before them.
    """
    gram, drifts = np.eye(len(basis)), [0.0]
    for last in range(len(basis) - 1, 0, -1):
        pulse()
        gram[last, :last] = gram[:last, last] = overlap = basis[:last] @ basis[last]
        drifts.append(np.abs(overlap).max())
        if drifts[-1] > allowed or (len(drifts) > 2 and max(drifts[-2:]) <= _NO_DRIFT):
            break
    return gram, max(drifts)


def _extend(basis: Floats, u: Floats, reorthogonalise: bool) -> Floats:
    """Fill in the basis from its first vector."""
    hessenberg, negated = np.zeros((len(basis) - 1, len(basis))), np.empty(len(u))
    beta = 0.0
    for step, row in enumerate(hessenberg):
        pulse()
        vector, recent = basis[step + 1], slice(max(step - 1, 0), step + 2)
        np.multiply(u, basis[step], vector)
        row[step - 1] = beta
        row[step] = alpha = vector.dot(basis[step])
        row[step + 1] = -1  # so that one product also does the subtraction
        np.dot(row[recent], basis[recent], negated)
        if reorthogonalise:
            overlap = basis[: step + 1] @ negated
            negated -= np.dot(overlap, basis[: step + 1], vector)
            row[: step + 1] -= overlap
        before, beta = math.hypot(beta, alpha), math.sqrt(negated.dot(negated))
        if beta <= _BREAKDOWN * before:
            return hessenberg[:step, : step + 1].T
        row[step + 1] = beta
        np.multiply(negated, -1 / beta, vector)
    return hessenberg.T


def follow(recurrence: Floats, u: Floats, basis: Floats) -> None:
    """Fill in a basis from its first vector, by three terms. Only for where no value stands apart."""
    alphas, betas, earlier = recurrence.diagonal().tolist(), recurrence.diagonal(-1).tolist(), np.zeros(len(u))
    for alpha, beta, last, vector in zip(alphas, betas, basis, basis[1:], strict=False):
        np.multiply(np.subtract(u, alpha, vector), last, vector)
        vector -= earlier
        vector *= 1 / beta
        np.multiply(last, beta, earlier)


class Entries(Protocol):
    """Rows, or numbers that stand for them. Vectors are shaped (subsets, ..., entries)."""

    @property
    def ones(self) -> Floats: ...

    def times_x(self, vectors: Floats) -> Floats: ...

    def even_out_ties(self, vectors: Floats) -> None: ...


def arnoldi(entries: Entries, fitting: Bools, size: int) -> tuple[Floats, Floats, Ints]:
    """Orthonormalise 1, x, x², ... on several subsets of the same entries at once.

    `fitting` is (subsets, entries). Entries outside a subset take no part in its inner products but follow the
    same recurrence, so they receive its polynomials' values. Returns the bases (subsets, size, entries), the
    recurrences (subsets, size, size - 1), and how many columns each subset could determine.
    """
    mask, start = fitting[:, None].astype(float), entries.ones[..., None, :]
    basis = np.empty((size, *fitting.shape)).swapaxes(0, 1)
    basis[:, :1] = start / np.sqrt(np.vecdot(mask, start**2))[:, None]
    hessenberg, clean = _three_term(entries, basis, mask[:, 0])
    _reorthogonalised(entries, basis, mask, hessenberg, clean)
    sound = np.diagonal(hessenberg, 1, 1, 2) > _BREAKDOWN * np.sqrt(np.vecdot(hessenberg, hessenberg))
    return basis, hessenberg.mT, 1 + sound.cumprod(axis=1).sum(axis=1)


@np.errstate(all="ignore")
def _three_term(entries: Entries, basis: Floats, mask: Floats) -> tuple[Floats, int]:
    """Fill in the bases by three terms alone. Gives the coefficients, and how many vectors came before any drift."""
    vectors, size = basis.swapaxes(0, 1), basis.shape[1]
    alphas, betas = np.zeros((2, size, len(mask), 1))
    inside = vectors[0] * mask
    for step in range(1, size):
        pulse()
        vector, alpha, beta = entries.times_x(vectors[step - 1]), alphas[step], betas[step]
        if step > 1:
            vector -= betas[step - 1] * vectors[step - 2]
        np.vecdot(vector, inside, alpha[:, 0])
        vector -= alpha * vectors[step - 1]
        np.multiply(vector, mask, inside)
        np.sqrt(np.vecdot(vector, inside), beta[:, 0])
        np.divide(vector, beta, vectors[step])
        inside /= beta
    overlaps = np.abs((basis * mask[:, None]) @ basis.mT - np.eye(size)).max(axis=0)
    drifts, clean = np.tril(overlaps).max(axis=1), size
    if not (drifts.max() <= _NO_DRIFT and np.abs(vectors[-1]).max() < CEILING):
        # What is kept must be far cleaner, since the later steps build on it.
        is_clean = (drifts <= _NO_DRIFT / 20) & (np.abs(vectors).max(axis=(1, 2)) < CEILING)
        clean = max(1, int(is_clean.argmin()))
    hessenberg, steps = np.zeros((len(mask), size - 1, size)), np.arange(size - 1)
    hessenberg[:, steps, steps], hessenberg[:, steps, steps + 1] = alphas[1:, :, 0].T, betas[1:, :, 0].T
    hessenberg[:, steps[1:], steps[:-1]] = betas[1:-1, :, 0].T
    return hessenberg, clean


def _reorthogonalised(entries: Entries, basis: Floats, mask: Floats, hessenberg: Floats, start: int) -> None:
    """Fill in the rest of the bases and coefficients, by classical Gram-Schmidt done twice."""
    for step in range(start, basis.shape[1]):
        pulse()
        known, vector = basis[:, :step], entries.times_x(basis[:, step - 1 : step])
        first = (vector * mask) @ known.mT
        vector -= first @ known
        entries.even_out_ties(vector)
        second = (vector * mask) @ known.mT
        vector -= second @ known
        beta = np.sqrt((vector * mask) @ vector.mT)
        np.concatenate([first + second, beta], axis=2, out=hessenberg[:, step - 1 : step, : step + 1])
        vector /= np.maximum(beta, 1e-100)
        np.minimum(np.maximum(vector, -CEILING), CEILING, out=basis[:, step : step + 1])


def coordinates_in(basis: Floats, y: Floats, fitting: Bools, sound: Bools | bool = True) -> Floats:
    """(subsets, size): y in the sound columns of `arnoldi`'s bases. A second round makes up for their drift."""
    coordinates = np.vecdot(basis, (y * fitting)[:, None]) * sound
    residuals = np.where(fitting, y - (coordinates[:, None] @ basis)[:, 0], 0)
    return np.asarray(coordinates + np.vecdot(basis, residuals[:, None]) * sound)


def singled_out(basis: Floats) -> Bools:
    """The entries of a basis (..., size, entries) at which the recurrence would lose more than about four digits."""
    with np.errstate(over="ignore"):
        return np.asarray(basis[..., -1, :] ** 2 < 1e-8 * np.einsum("...ij,...ij->...j", basis, basis))
