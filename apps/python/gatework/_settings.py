"""Between a Classifier's settings and the keys of a recipe."""

import os
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gatework import _native


@dataclass(frozen=True)
class StoredRecipe:
    """A model file's recipe, where that is not a built-in one with other settings."""

    name: str
    toml: str = field(repr=False)
    stop_words: tuple[str, ...] = field(repr=False)


def native_recipe(
    recipe: str | os.PathLike[str] | StoredRecipe, settings: dict[str, Any]
) -> _native.Recipe:
    if not isinstance(recipe, StoredRecipe):
        # By default a program holds out its own test rows.
        changes = ["training.test_fraction=0", *changes_of(settings)]
        return _native.Recipe.load(os.fspath(recipe), changes)
    unpinned = ["encoder.revision=", "encoder.digest="] if settings.get("encoder") else []
    return _native.Recipe.parse(recipe.toml, [*recipe.stop_words], unpinned + changes_of(settings))


def settings_of(model: _native.Classifier) -> tuple[str | StoredRecipe, dict[str, Any]]:
    """The recipe and the settings that train such a model again."""
    stored = model.recipe
    if stored is None:  # a blend, which only `gatework compare` makes
        return model.name, {}
    whole = StoredRecipe(model.name, stored.toml, tuple(stored.stop_words))
    if model.name not in _native.built_in_recipes:
        return whole, {}
    own, usual = _keys(stored.toml), _keys(native_recipe(model.name, {}).toml)
    if [*own] != [*usual] or own.get("text__stop_words", "none") not in ("none", "english"):
        return whole, {}
    settings = {}
    for key, value in own.items():
        if value == usual[key] or key == "encoder__digest":
            continue
        # A setting can only add to a list, and cannot change the description.
        if "__" not in key or (isinstance(value, list) and usual[key]):
            return whole, {}
        settings["encoder" if key == "encoder__name" else key.removeprefix("training__")] = value
    return model.name, settings


def changes_of(settings: dict[str, Any]) -> list[str]:
    changes = []
    for name, value in settings.items():
        if value is None:
            continue
        key = "encoder.name" if name == "encoder" else name.replace("__", ".")
        for one in value if isinstance(value, list | tuple) else [value]:
            text = str(one).lower() if isinstance(one, bool | np.bool_) else one
            changes.append(f"{key if '.' in key else 'training.' + key}={text}")
    return changes


def _keys(toml: str) -> dict[str, Any]:
    """A recipe's values, under such names as `lstm1__hidden`."""
    import tomllib  # only here, to keep `import gatework` quick

    tables = tomllib.loads(toml)
    met: Counter[str] = Counter()
    for layer in tables.pop("layers", []):
        met[layer["kind"]] += 1
        tables[f"{layer['kind']}{met[layer['kind']]}"] = layer
    keys: dict[str, Any] = {}
    for name, table in tables.items():
        is_table = isinstance(table, dict)
        keys |= {f"{name}__{key}": table[key] for key in table} if is_table else {name: table}
    return keys
