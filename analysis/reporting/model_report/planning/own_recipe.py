"""Models from a user's Python file. It is not among the kinds, so no study file can name it."""

import runpy
import traceback
from pathlib import Path
from typing import Any, Self

import pandas as pd

from analysis.core.errors import SettingError
from analysis.models.model import Model
from analysis.models.recipe import Recipe
from analysis.models.user_recipe import from_recipe
from analysis.reporting.model_report.specification import Specification


class OwnRecipe(Specification):
    """A ``Recipe``, fitted to a formula's columns as they are."""

    recipe: Any

    @property
    def takes_gaps(self) -> bool:
        """Whether the recipe does."""
        return self.recipe.takes_gaps

    def fit(self, formula: str, rows: pd.DataFrame, seed: int, **options: Any) -> Model:
        """Fit the recipe."""
        return from_recipe(self.recipe, formula, rows, **options)


class OwnEstimator(Specification):
    """A scikit-learn classifier or Pipeline."""

    takes_groups = True

    estimator: Any
    took_gaps: bool = False

    @property
    def takes_gaps(self) -> bool:
        """Whether it did when it was tried."""
        return self.took_gaps

    def tried_on_gaps(self, formula: str, rows: pd.DataFrame, seed: int, **options: Any) -> Self:
        """Fit it once, since no tag says what a whole pipeline accepts."""
        took_gaps = self.fit(formula, rows, seed, **options).takes_gaps
        return self.model_copy(update={"took_gaps": took_gaps})

    def fit(self, formula: str, rows: pd.DataFrame, seed: int, **options: Any) -> Model:
        """Fit a clone."""
        from analysis.estimators.model import from_estimator

        # A reference level changes no risk, and a pipeline codes its own categories.
        options["reference"] = None
        return from_estimator(self.estimator, formula, rows, seed=seed, **options)


def read_recipes(path: Path) -> dict[str, Specification]:
    """Run a file, and take its variable ``recipe``: one model, or a dict of them by name."""
    if path.suffix != ".py" or not path.is_file():
        raise SettingError(f"recipe must be a Python file, and there is no such file as {path}.")
    try:
        found = runpy.run_path(str(path)).get("recipe")
    except Exception as error:  # The file is the user's, and may fail in any way.
        steps = traceback.extract_tb(error.__traceback__)
        lines = [step.lineno for step in steps if step.filename == str(path)]
        where = f" at line {lines[-1]}" if lines else ""
        raise SettingError(f"{path.name} failed{where}. {type(error).__name__}: {error}") from None
    by_name = found if isinstance(found, dict) and found else {path.stem: found}
    return {str(name): _specification(recipe, path) for name, recipe in by_name.items()}


def _specification(recipe: object, path: Path) -> Specification:
    if isinstance(recipe, Recipe):
        return OwnRecipe(recipe=recipe)
    if hasattr(recipe, "get_params") and not isinstance(recipe, type):
        return OwnEstimator(estimator=recipe)
    raise SettingError(
        f"{path.name} must set a variable called recipe to an instance of a Recipe or of a "
        "scikit-learn classifier, as in: recipe = MyRecipe()"
    )
