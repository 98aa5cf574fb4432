"""What the estimators need to pickle a model and to read the engine's reports.

The modules are imported at need, to keep `import gatework` quick.
"""

import os
from collections.abc import Callable
from typing import Any, TypeVar

Path = str | os.PathLike[str]
_Model = TypeVar("_Model")


def parse_json(text: str) -> dict[str, Any]:
    import json

    result: dict[str, Any] = json.loads(text)
    return result


def as_bytes(save: Callable[[str], None]) -> bytes:
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        save(f"{folder}/model")
        with open(f"{folder}/model", "rb") as file:
            return file.read()


def from_bytes(contents: bytes, load: Callable[[str], _Model]) -> _Model:
    import tempfile

    with tempfile.NamedTemporaryFile() as file:
        file.write(contents)
        file.flush()
        return load(file.name)
