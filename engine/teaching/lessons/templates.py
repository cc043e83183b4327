"""What a new step can start from. Most are steps of the built-in lessons, with their beats."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ...data.synthetic import Synthetic
from .catalogue import find_lesson
from .data import Generated
from .lesson import Ask, Step
from .lesson_file import load_lesson
from .playlists import title_slide


class Template(Struct, frozen=True):
    title: str
    about: str
    cover: str  # the name of its drawing, which for a borrowed step is also that of its lesson
    step: Step | str  # or the title of one in that lesson

    def made(self, folder: Path) -> Step:
        if isinstance(self.step, Step):
            return self.step
        steps = load_lesson(find_lesson(self.cover, folder)).steps
        return next(replace(step, spoiler=False) for step in steps if step.title == self.step)


_QUESTION = Step(
    "A question",
    Generated(Synthetic(rows=30)),
    "Degree {{degree}} has a training error of {{train_mse}}.",
    "What will a higher degree do to that error?",
    controls=("degree", "sample"),
    settings={"complexity": 1, "test_fraction": 0},
    hide=frozenset({"extrapolation"}),
    ask=Ask("choice", "1", "A higher degree contains the lower ones.", ("lower it", "raise it"), at={"degree": 5}),
)
TEMPLATES = (
    Template("Title", "A heading for a part.", "title", title_slide("A title", "A line under it.")),
    Template("My picture", "A PNG or JPEG of yours.", "picture", Step("A picture", views=("picture",))),
    Template("A question", "For hands, or homework.", "question", _QUESTION),
    Template("A line by hand", "Its squares shrink.", "likelihood", "Shrink the squares"),
    Template("New points", "They test a fit.", "overfitting", "That is overfitting"),
    Template("The error curve", "Too stiff, too flexible.", "generalisation", "Out-of-sample error is U-shaped"),
    Template("Train and test", "Rows are set aside.", "train-validate-test", "Train and test"),
    Template("Folds", "Each takes its turn.", "k-fold", "Every fold takes a turn"),
    Template("A derivation", "A line at each press.", "matrices", "The gradient in matrix form"),
)
