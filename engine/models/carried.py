"""No library has some of these models, so an exported script carries the method itself."""

import inspect
import re
from types import ModuleType


def carried(*modules: ModuleType) -> str:
    """Their text, without imports or reports of progress."""
    texts = (inspect.getsource(module) for module in modules)
    return "\n\n\n".join(re.sub(r"(?m)^(from|import| +pulse\(\)).*\n+", "", text).strip() for text in texts)
