"""An instructor's picture, made fit to go into a lesson."""

from pathlib import Path

from PySide6.QtCore import QBuffer, Qt

from engine.base.problems import InputError
from engine.teaching.lessons.lesson_file import MAX_PICTURE_BYTES

from ..views.slide import decoded

PICTURE_FILTER = "Pictures (*.png *.jpg *.jpeg)"
_LONGEST_SIDE, _MOST_BYTES, _JPEG_QUALITY = 2560, 64 * 1024**2, 90


def picture_bytes(path: Path) -> bytes:
    """It is written afresh, which also drops what a camera records, such as the place."""
    try:
        with path.open("rb") as file:
            raw = file.read(_MOST_BYTES)
    except OSError as error:
        raise InputError(f"“{path.name}” could not be opened: {error.strerror}. Check its name and folder.") from error
    if (image := decoded(raw)).isNull():
        raise InputError(f"“{path.name}” is damaged or huge, or is not a picture. Choose a smaller PNG or JPEG.")
    if max(image.width(), image.height()) > _LONGEST_SIDE:
        how = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        image = image.scaled(_LONGEST_SIDE, _LONGEST_SIDE, *how)
    for kind in ("PNG", "JPEG") if raw.startswith(b"\x89PNG") else ("JPEG",):
        image.save(buffer := QBuffer(), kind, _JPEG_QUALITY if kind == "JPEG" else -1)  # type: ignore[call-overload]
        if buffer.size() <= MAX_PICTURE_BYTES:
            break
    return bytes(buffer.data().data())
