"""The settings that define a model, and the one place that turns them into parts."""

from hoir.recipe.reading import RecipeLike, Settings, make_recipe
from hoir.recipe.settings import Recipe

__all__ = ["Recipe", "RecipeLike", "Settings", "make_recipe"]
