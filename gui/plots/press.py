"""The engine's `Press`: figures and PDF pages, with or without a window."""

import sys
import warnings
from functools import cache

from PySide6.QtCore import QBuffer, QCoreApplication, QEventLoop, QMarginsF, QRectF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextDocument,
)
from PySide6.QtWidgets import QApplication

from engine.analysis.analysis import Analysis
from engine.base.progress import unreported
from engine.io.export.figures import FigureKind
from engine.project.figure_style import FigureStyle, style_for
from engine.sections.parts import Drawing, PlotName

from .catalogue import CHARTS
from .drawings import chart_of
from .figure import Figure
from .pagination import keep_together

_DPI, _MARGIN_MM, _FOOT = 96, 20, 24  # the page is laid out in a screen's pixels


@cache  # which keeps it alive
def _application() -> QCoreApplication:
    """Fonts need one. Without a window, it needs no display, except on Windows, where it would then find no font."""
    # At exit, pyqtgraph disconnects a signal that it never connected, and Qt 6.8 would say so on the console.
    warnings.filterwarnings("ignore", "Failed to disconnect", RuntimeWarning, "pyqtgraph")
    return QApplication.instance() or QApplication(["foldlab", *["-platform", "offscreen"] * (sys.platform != "win32")])


class QtPress:
    def __init__(self) -> None:
        _application()

    def figure(self, analysis: Analysis, plot: PlotName, kind: FigureKind, style: FigureStyle) -> bytes:
        """As the project has styled that plot, on the page of `style`."""
        entry = CHARTS[plot]
        own = style_for(analysis.project.figures, entry.title).on_page(style)
        return Figure(entry.exported(analysis, unreported), own).content(kind)

    def drawing(self, drawing: Drawing, style: FigureStyle) -> bytes:
        return Figure(chart_of(drawing), style).content("png")

    def pdf(self, html: str) -> bytes:
        QEventLoop()  # gives a worker thread the dispatcher that the typesetter's timers need
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        writer = QPdfWriter(buffer)
        writer.setResolution(_DPI)
        writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        writer.setPageMargins(QMarginsF(*[_MARGIN_MM] * 4), QPageLayout.Unit.Millimeter)
        writer.setCreator("Foldlab")
        page, font, document = QRectF(0, 0, writer.width(), writer.height() - _FOOT), QFont(), QTextDocument()
        font.setPixelSize(13)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        document.setDefaultFont(font)
        document.setUseDesignMetrics(True)
        document.setDocumentMargin(0)
        document.documentLayout().setPaintDevice(writer)
        document.setHtml(html)
        document.setPageSize(page.size())
        keep_together(document)
        writer.setTitle(document.metaInformation(QTextDocument.MetaInformation.DocumentTitle))
        with QPainter(writer) as painter:
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
            for number in range(document.pageCount()):
                if number:
                    writer.newPage()
                _paint_page(painter, document, page.translated(0, number * page.height()))
                painter.setFont(font)
                painter.setPen(QColor("gray"))
                foot = QRectF(0, page.bottom(), page.width(), _FOOT)
                place = Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignHCenter
                painter.drawText(foot, place, f"{number + 1} of {document.pageCount()}")
        return bytes(buffer.data().data())


def _paint_page(painter: QPainter, document: QTextDocument, area: QRectF) -> None:
    """In black, whatever the window's theme."""
    context = QAbstractTextDocumentLayout.PaintContext()
    context.clip, context.palette = area, QPalette(QColor("white"))
    painter.save()
    painter.translate(0, -area.top())
    painter.setClipRect(area)
    document.documentLayout().draw(painter, context)
    painter.restore()
