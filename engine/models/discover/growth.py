"""Ways to lengthen a formula, ranked by Rao's score test.

A piece v, put in at some place with a small coefficient c, changes the formula by c·g·v, where g is the formula's
derivative with respect to that place. So what the piece could gain is the regression of the residuals on g·v, beside
the columns of the Jacobian. One matrix product gives that for every piece, and only the best are ever fitted.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from ...base.arrays import Floats
from ...data.formulas.calculus import derivative
from ...data.formulas.syntax import evaluate
from .candidates import Candidate
from .costs import product_cost
from .expressions import Factor, Product, Site, Sum, Term, inputs_of, plain_powers, sites_in
from .library import Library, Pieces, exponential, one_plus
from .subsets import basis_of, left_over
from .trees import tree_of, values_of

Insertion = Callable[[Product], list[Sum]]  # the formulas that have a piece put in at one place
Idea = tuple[float, Insertion, Product]  # the length that is expected, up to a constant; and where to put what

_RUNNER_UP = 5.0  # nats; the next piece of a kind is mostly the best one over again


def extensions(candidate: Candidate, library: Library, envelopes: Sequence[Product] = ()) -> Iterator[Sum]:
    """The most promising first. Waves and curved terms are also tried times each of the `envelopes`."""
    scorer, ideas = _Scorer(candidate), []
    for site in sites_in(candidate.formula):
        is_outermost = site.function is None
        addends = (
            [library.plain, *library.curved, *library.waves] if is_outermost else [library.plain, *library.curved[:1]]
        )
        pull = scorer.derivative_at(site.put((*site.terms, Term(1, (scorer.probe,)))), 0)
        ideas += scorer.ideas(addends, pull, scorer.basis, partial(_added, site, ()))
        for envelope in envelopes if is_outermost else ():
            enveloped = pull * values_of((Term(1, envelope),), library.x)
            found = scorer.ideas(addends[1:], enveloped, scorer.basis, partial(_added, site, envelope))
            ideas += [(length + product_cost(envelope), insertion, piece) for length, insertion, piece in found]
        for at, term in enumerate(site.terms):
            if term.factors or is_outermost:
                ideas += _ideas_for_term(scorer, library, site, at, addends)
    for _, insertion, piece in sorted(ideas, key=lambda idea: idea[0]):
        yield from insertion(piece)


def _ideas_for_term(scorer: "_Scorer", library: Library, site: Site, at: int, addends: list[Pieces]) -> list[Idea]:
    """A new factor changes which powers suit the term, so the inputs' powers are set free beside it."""
    term = site.terms[at]
    pull = scorer.derivative_at(site.put_term(at, term.times(1, scorer.probe)), 1)
    basis = basis_of(np.column_stack([scorer.basis, pull, pull[:, None] * np.log(library.x[:, library.positive])]))

    def with_factors(inputs: set[int], *factors: Factor) -> Sum:
        return site.put_term(at, _loosened(term, inputs, library).times(1, *factors))

    def involved(piece: Product) -> set[int]:
        return inputs_of((Term(1, piece),)) | plain_powers(term).keys()

    def corrected(piece: Product) -> list[Sum]:
        """To first order, 1 + c·v and exp(c·v) are the same."""
        return [with_factors(involved(piece), shape((Term(0.0, piece),))) for shape in (one_plus, exponential)]

    def multiplied(piece: Product) -> list[Sum]:
        return [with_factors(involved(piece), Factor(piece[0].base, 0.0))]

    return [
        (scorer.length_beside(basis), lambda _: [with_factors(set(library.inputs))], ()),
        *scorer.ideas(addends, pull, basis, corrected),
        *scorer.ideas(library.multipliers, pull, basis, multiplied),
    ]


def _added(site: Site, envelope: Product, piece: Product) -> list[Sum]:
    return [site.put((*site.terms, Term(0.0, envelope + piece)))]


def _loosened(term: Term, inputs: set[int], library: Library) -> Term:
    """With its coefficient fitted, and the powers of those of these inputs that can take any power."""
    present = plain_powers(term)
    free = [at for at in sorted(inputs) if at in library.positive or (at in present and library.x[:, at].min() >= 0)]
    return term.times(1.0, *(Factor(at, 0.0) for at in free))


class _Scorer:
    def __init__(self, candidate: Candidate) -> None:
        self._candidate, self._slopes = candidate, candidate.noise.slopes(candidate.fitted)
        self._inputs = dict(enumerate(candidate.x.T))
        self.probe = Factor(len(self._inputs))  # an extra input, which marks a place
        self.basis = basis_of(candidate.jacobian)

    def derivative_at(self, marked: Sum, neutral: float) -> Floats:
        """With respect to the probe, at the value that leaves the formula as it was."""
        at = len(self._inputs)
        slope = evaluate(derivative(tree_of(marked), at), self._inputs | {at: np.array(neutral, float)}) * self._slopes
        return np.where(np.isfinite(slope), slope, 0)

    def length_beside(self, basis: Floats) -> float:
        residuals = self._beyond(basis)
        return float(self._lengths(residuals @ residuals))

    def ideas(self, kinds: Sequence[Pieces], pull: Floats, basis: Floats, insertion: Insertion) -> list[Idea]:
        """The best piece of each kind, and the runners-up of a large one."""
        residuals, ideas = self._beyond(basis), []
        pull = pull / (np.abs(pull).max() or 1)
        columns, pull_squared = pull[:, None] * np.column_stack([residuals, basis]), pull**2
        for pieces in kinds:
            products = pieces.values @ columns
            spanned = np.vecdot(products[:, 1:], products[:, 1:])
            sse = left_over(residuals @ residuals, products[:, 0], pieces.squares @ pull_squared, spanned)
            lengths = self._lengths(sse) + pieces.costs
            for rank in range(3 if pieces is kinds[0] else 1):
                best = int(lengths.argmin())
                ideas.append((float(lengths[best]) + rank * _RUNNER_UP, insertion, pieces.product(best)))
                lengths[best] = np.inf
        return ideas

    def _beyond(self, basis: Floats) -> Floats:
        residuals = self._candidate.residuals
        return residuals - basis @ (residuals @ basis)

    def _lengths(self, sse: Floats) -> Floats:
        return np.asarray(len(self._slopes) / 2 * np.log(sse + self._candidate.noise.floor))
