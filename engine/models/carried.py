"""No library has some of these models, so an exported script carries the method itself."""

import inspect
import re
from types import ModuleType

_LEFT_OUT = re.compile(r"(?m)^(from \S+ import \([^)]*\)|from|import| +pulse\(\)).*\n+")


def carried(*modules: ModuleType) -> str:
    """Their text, without imports or reports of progress."""
    texts = (inspect.getsource(module) for module in modules)
    return "\n\n\n".join(_LEFT_OUT.sub("", text).strip() for text in texts)
