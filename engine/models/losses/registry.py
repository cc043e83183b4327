"""Every loss. Listing one here puts it in the window, the command line, saved files and the contract test."""

from collections.abc import Iterator, Mapping

from .binomial import Binomial
from .huber import Huber
from .loss import Loss, Outcome
from .poisson import Poisson

LOSSES: list[Loss] = [
    Loss(),
    Huber(),
    Binomial(),
    Poisson(),
]


def losses() -> dict[str, Loss]:
    return {loss.tag: loss for loss in LOSSES}


def usual_loss(outcome: Outcome) -> Loss:
    return next(loss for loss in LOSSES if loss.outcome == outcome)


class LossTitles(Mapping[str, str]):
    """By tag, as the registry now stands."""

    def __getitem__(self, tag: str) -> str:
        return losses()[tag].title

    def __iter__(self) -> Iterator[str]:
        return iter(losses())

    def __len__(self) -> int:
        return len(LOSSES)
