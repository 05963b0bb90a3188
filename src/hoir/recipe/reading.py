"""A recipe from a name or a TOML file, with single settings changed."""

import difflib
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from hoir.errors import HoirError, InputError, UsageError
from hoir.files import PathLike
from hoir.recipe.settings import RECIPES, Recipe

RecipeLike = Recipe | PathLike
Settings = Mapping[str, object]  # by dotted key, such as video.frames


def make_recipe(recipe: RecipeLike = "default", settings: Settings | None = None) -> Recipe:
    """A recipe by name or from a TOML file that changes one, with `settings` on top."""
    if not isinstance(recipe, Recipe):
        recipe = RECIPES.get(str(recipe)) or _read(Path(recipe))
    return _located(_changed(recipe, settings or {}, UsageError, ""), Path())


def _read(file: Path) -> Recipe:
    if file.suffix.lower() != ".toml":
        raise UsageError(
            f"there is no recipe {str(file)!r}; use {', '.join(RECIPES)} or a .toml file"
        )
    try:
        settings = tomllib.loads(file.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{file}: {getattr(error, 'strerror', None) or error}") from error
    if (base := str(settings.pop("base", "default"))) not in RECIPES:
        raise InputError(f"{file}: base cannot be {base!r}; use {', '.join(RECIPES)}")
    return _located(_changed(RECIPES[base], settings, InputError, f"{file}: "), file.parent)


def _located(recipe: Recipe, folder: Path) -> Recipe:
    """Make paths to networks absolute, so that a model finds them from any folder."""
    paths = {key: folder / Path(name).expanduser() for key, name in recipe.networks if name}
    found = {key: str(path.absolute()) for key, path in paths.items() if path.exists()}
    return recipe.model_copy(update={"networks": recipe.networks.model_copy(update=found)})


def _changed(recipe: Recipe, settings: Settings, fault: type[HoirError], where: str) -> Recipe:
    values = recipe.model_dump()
    known = [key for key, _ in _flattened(values)]
    # Whole stages come first, so that single settings can change them further.
    for key, value in sorted(_flattened(settings), key=lambda item: "." in item[0]):
        if key in values and isinstance(value, str) and value in RECIPES:
            values[key] = RECIPES[value].model_dump()[key]
            continue
        if f"{key}.method" in known:
            key += ".method"
        elif key in values and key not in known:
            raise fault(f"{where}{key} cannot be {value!r}; use one of {', '.join(RECIPES)}")
        if key not in known:
            nearest = difflib.get_close_matches(key, known, 1, 0)[0]
            raise fault(f"{where}there is no setting {key!r}; did you mean {nearest}?")
        section, _, name = key.rpartition(".")
        (values[section] if section else values)[name] = (
            str(value) if isinstance(value, Path) else value
        )
    try:
        return Recipe.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        if not first["loc"]:  # settings that cannot go together
            raise fault(f"{where}{first['ctx']['error']}") from error
        key = ".".join(part for part in first["loc"] if isinstance(part, str))
        raise fault(f"{where}{key} cannot be {first['input']!r}: {first['msg']}") from error


def _flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
