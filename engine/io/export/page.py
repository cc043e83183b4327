"""The parts of a self-contained HTML page. Every function takes plain text, and returns markup."""

from base64 import b64encode
from collections.abc import Collection, Iterable, Sequence
from html import escape

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1d23; background: #fff; max-width: 50rem; margin: 2rem auto;
  padding: 0 1rem; overflow-wrap: break-word; }
h1 { font-size: 1.7rem; line-height: 1.25; margin-bottom: .2rem; }
h2 { font-size: 1.2rem; margin-top: 2rem; border-bottom: 1px solid #cdd2d9; break-after: avoid; }
table { border-collapse: collapse; font-size: .92rem; font-variant-numeric: tabular-nums; margin: .8rem 0; }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #e3e6ea; text-align: left; vertical-align: top; }
.number { text-align: right; white-space: nowrap; }
.marked { background: #eaf3fa; font-weight: 600; }
.muted { color: #5d6672; font-size: .92rem; }
.lead, .equation, pre { background: #f3f4f6; padding: .7rem 1rem; border-radius: 6px; }
.lead { font-size: 1.1rem; }
pre { white-space: pre-wrap; font-size: .85rem; }
figure { margin: 1.2rem 0; break-inside: avoid; }
figcaption { font-weight: 600; }
img { width: 100%; }
"""


def page(title: str, parts: Iterable[str]) -> str:
    body = "\n".join(filter(None, parts))
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{escape(title)}</title>
<style>{_STYLE}</style>
</head>
<body>
{tag("h1", title)}
{body}
</body>
</html>
"""


def tag(name: str, text: str, style: str = "") -> str:
    return f"<{name}{_class(style)}>{escape(text)}</{name}>"


def bullets(texts: Iterable[str]) -> str:
    return "<ul>\n" + "\n".join(tag("li", text) for text in texts) + "\n</ul>"


def table(header: Sequence[str], rows: Iterable[Sequence[str]], numbers: Collection[int], marked: int = -1) -> str:
    """`numbers` are the columns to align right, and `marked` is the row that stands out."""

    def line(cells: Sequence[str], name: str, style: str = "") -> str:
        tags = (tag(name, cell, "number" * (column in numbers)) for column, cell in enumerate(cells))
        return f"<tr{_class(style)}>{''.join(tags)}</tr>"

    lines = (line(cells, "td", "marked" * (index == marked)) for index, cells in enumerate(rows))
    return "\n".join(["<table>", line(header, "th"), *lines, "</table>"])


def figure(title: str, png: bytes) -> str:
    image = f'<img alt="{escape(title)} plot" src="data:image/png;base64,{b64encode(png).decode()}">'
    return f"<figure>{tag('figcaption', title)}{image}</figure>"


def folded(title: str, code: str, notes: Iterable[str] = ()) -> str:
    remarks = "".join(tag("p", note, "muted") for note in notes)
    return f"<details>{tag('summary', title)}{tag('pre', code)}{remarks}</details>"


def _class(style: str) -> str:
    return f' class="{style}"' if style else ""
