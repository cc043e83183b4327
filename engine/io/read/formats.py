"""Tell a file's format from its first bytes, and refuse by name those that are not read."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Literal

from ...base.problems import InputError

Format = Literal["text", "workbook", "parquet", "spss", "stata", "json", "prism"]
SUFFIXES = (
    *("csv", "tsv", "tab", "txt", "dat", "prn", "xlsx", "xlsm", "xls", "ods"),
    *("parquet", "json", "jsonl", "ndjson", "sav", "zsav", "dta", "pzfx"),
)
HEAD_BYTES = 2048

_READ: dict[Format, bytes] = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1[\0-\x1f]",
    "spss": rb"\$FL[23]",
    "stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\0",
}
_EXPORT = "Export its table as CSV or xlsx from the program that made it."
_UNPACK = "Unpack it, and open the table inside."
_COPY = "Copy the table's cells and paste them here, or get the data as CSV or xlsx."
_PRISM = "In Prism, choose Save As and the type .pzfx."
# Each format's name, how it starts, the extensions that name it where its start does not, and the remedy.
_REFUSED = (
    ("a PDF document", rb"%PDF-", "", _COPY),
    ("a PNG picture", rb"\x89PNG", "", _COPY),
    ("a JPEG picture", rb"\xff\xd8\xff", "", _COPY),
    ("a GIF picture", rb"GIF8[79]a", "", _COPY),
    ("a TIFF picture", rb"II\*\0|MM\0\*", "", _COPY),
    ("an RTF document", rb"\{\\rtf", "", _COPY),
    ("a Word document", None, "doc docx", _COPY),
    ("a PowerPoint presentation", None, "ppt pptx", _COPY),
    ("an OpenDocument text or presentation", None, "odt odp", _COPY),
    ("an Apple Numbers spreadsheet", None, "numbers", _EXPORT),
    ("an R data file", rb"RD[XA][23]\n|X\n\0\0\0[\x02\x03]", "rds rda rdata", _EXPORT),
    ("a SAS data set", rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB", "sas7bdat xpt", _EXPORT),
    ("an SPSS portable file", rb".{0,200}SPSS PORT FILE", "", "In SPSS, save it as a .sav file."),
    ("SPSS output", None, "spv", "Open the .sav file that holds the data."),
    ("a Prism project", rb"PCFFGRA", "prism pzf", _PRISM),
    ("a MATLAB file", rb"MATLAB [57]\.[0-9] MAT-file", "mat", _EXPORT),
    ("a NetCDF file", rb"CDF[\x01\x02\x05]", "nc", _EXPORT),
    ("an HDF5 file", rb"\x89HDF", "", _EXPORT),
    ("an SQLite database", rb"SQLite format 3\0", "", _EXPORT),
    ("an Access database", rb"\0\x01\0\0Standard (?:Jet|ACE)", "", _EXPORT),
    ("a dBase table", None, "dbf", _EXPORT),
    ("an Arrow or Feather file", rb"ARROW1\0|FEA1\0", "arrow arrows feather", "Save it as Parquet or CSV."),
    ("an Avro file", rb"Obj\x01", "", "Save it as Parquet or CSV."),
    ("an ORC file", None, "orc", "Save it as Parquet or CSV."),
    ("a NumPy array", rb"\x93NUMPY", "npz", _EXPORT),
    ("a Python pickle", rb"\x80[\x02-\x05]", "pkl pickle", _EXPORT),
    ("an Origin project", rb"CPYU?A [0-9]", "opj opju", _EXPORT),
    ("a JMP table", None, "jmp", _EXPORT),
    ("a Minitab file", None, "mtw mwx mpj mpx", _EXPORT),
    ("a jamovi or JASP file", None, "omv jasp", _EXPORT),
    ("a LabVIEW TDMS file", rb"TDSm.\0", "", _EXPORT),
    ("a flow cytometry (FCS) file", rb"FCS[23]\.[0-9] {4}", "", _EXPORT),
    ("a Foldlab project or lesson", None, "foldlab lesson", "Open it by itself, or export its rows as CSV."),
    ("a gzip archive", rb"\x1f\x8b", "", _UNPACK),
    ("a bzip2 archive", rb"BZh[1-9]1AY", "", _UNPACK),
    ("an xz archive", rb"\xfd7zXZ", "", _UNPACK),
    ("a Zstandard archive", rb"\x28\xb5\x2f\xfd", "", _UNPACK),
    ("a 7-Zip archive", rb"7z\xbc\xaf", "", _UNPACK),
    ("a RAR archive", rb"Rar!\x1a", "", _UNPACK),
    ("a tar archive", rb".{257}ustar[\0 ]", "", _UNPACK),
)
# Space, comment lines and a code fence, which come along when JSON is copied from a page.
AROUND_JSON = re.compile(r"(?:[\s\ufeff]+|//.*|```[a-z]*)*+")
_JSON = re.compile(r'\s*(?:\[\s*)*\{\s*"(?:[^"\\]|\\.)*"\s*:|\s*\[\s*(?:\[\s*["0-9-]|\]\s*$)')
# A tag that opens another, and one that closes. Headers such as <DATE>,<CLOSE> and <b>x</b>,y lack one or the other.
_MARKUP = re.compile(
    r"\s*<(?:\?xml|!doctype|!--|(?:html|table)[\s>]|[a-z_][^<>]*>\s*<[a-z_!].*(?:</|/>))", re.I | re.DOTALL
)
_ARFF = re.compile(r"(?:\s*%.*\n)*\s*@relation\s", re.I)


class FormatError(InputError):
    """No option could mend the reading."""


def format_of(path: Path) -> Format:
    """JSON and Prism files are text here: `text_format` tells them once they are decoded."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    known = next((name for name, start in _READ.items() if re.match(start, head)), None)
    if known and (known != "workbook" or _holds_sheets(path, head)):
        return known
    # An extension counts only where the content is no text, and it can say what an archive holds.
    if known or (re.search(rb"[\0-\x08\x0e-\x19]", head) and not head.startswith((b"\xff\xfe", b"\xfe\xff"))):
        for name, _, suffixes, remedy in _REFUSED:
            if path.suffix[1:].lower() in suffixes.split():
                raise _refusal(name, remedy)
    for name, start, _, remedy in _REFUSED:
        if start and re.match(start, head, re.DOTALL):
            raise _refusal(name, remedy)
    if head.startswith(b"PK\x03\x04"):
        raise _refusal("a zip archive", _UNPACK)
    return known or "text"


def text_format(start: str) -> Format:
    start = start[:HEAD_BYTES].lstrip("\ufeff")
    if _JSON.match(AROUND_JSON.sub("", start, count=1)):
        return "json"
    if _ARFF.match(start):
        raise _refusal("a Weka ARFF file", _EXPORT)
    if not _MARKUP.match(start):
        return "text"
    if "<GraphPadPrismFile" in start:
        return "prism"
    if re.search(r"<(?:!doctype html|html|table|meta|div|body)[\s>]", start, re.I):
        raise _refusal("an HTML page", _COPY)
    if "urn:schemas-microsoft-com:office:spreadsheet" in start:
        raise _refusal("an XML spreadsheet of Excel 2003", "Open it in a spreadsheet program and save it as xlsx.")
    raise _refusal("an XML file", _EXPORT)


def _holds_sheets(path: Path, head: bytes) -> bool:
    """A damaged archive passes, so that the reader of workbooks says what is wrong with it."""
    if not head.startswith(b"PK"):
        return path.suffix.lower() == ".xls"
    with suppress(zipfile.BadZipFile, NotImplementedError, UnicodeError), zipfile.ZipFile(path) as archive:
        is_ods = "content.xml" in archive.namelist() and not re.search(rb"opendocument\.(?:text|presentation)", head)
        return is_ods or any(name.lower().startswith("xl") for name in archive.namelist())
    return True


def _refusal(name: str, remedy: str) -> FormatError:
    return FormatError(f"This is {name}, which Foldlab does not read as a table. {remedy}")
