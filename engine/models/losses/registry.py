"""Every loss. Listing one here puts it in the window, the command line, saved files and the contract test."""

from collections.abc import Iterator, Mapping

from .huber import Huber
from .loss import Loss

LOSSES: list[Loss] = [
    Loss(),
    Huber(),
]


def losses() -> dict[str, Loss]:
    return {loss.tag: loss for loss in LOSSES}


class LossTitles(Mapping[str, str]):
    """By tag, as the registry now stands."""

    def __getitem__(self, tag: str) -> str:
        return losses()[tag].title

    def __iter__(self) -> Iterator[str]:
        return iter(losses())

    def __len__(self) -> int:
        return len(LOSSES)
