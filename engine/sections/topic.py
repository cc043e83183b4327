"""What a section is about. A new one is a subclass in a module of its own, and a line in the registry."""

from collections.abc import Iterable
from typing import ClassVar

from ..analysis.analysis import Analysis
from .findings import Findings
from .parts import Part, Section


class Topic:
    key: ClassVar[str]  # in the JSON
    name: ClassVar[str]  # in a list of sections, and on a tab
    question: ClassVar[str] = ""  # if it has one, the Explain page gives it a tab
    is_printed: ClassVar[bool] = True  # in the command's text and JSON, as well as in a report

    def applies(self, analysis: Analysis) -> bool:
        """Quickly: it is asked as a slider moves."""
        return True

    def title(self, analysis: Analysis) -> str:
        return self.name

    def parts(self, findings: Findings) -> Iterable[Part]:
        """It may take long, and be cancelled through `pulse`. With no parts, there is no section."""
        raise NotImplementedError

    def section(self, findings: Findings) -> Section:
        return Section(self.key, self.title(findings.analysis), list(self.parts(findings)))
