"""How lesson files are named, in dialogs and among the drafts."""

from engine.teaching.lessons.catalogue import SUFFIX

FILE_FILTER = f"Foldlab lessons (*{SUFFIX})"
DRAFT = f"draft{SUFFIX}"
