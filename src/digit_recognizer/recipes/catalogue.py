"""Every recipe that has a name."""

from digit_recognizer.errors import InputError
from digit_recognizer.recipes import tuned, tutorials
from digit_recognizer.recipes.recipe import Recipe

RECIPES = {
    recipe.name: recipe
    for recipe in (
        *(tuned.QUICK, tuned.DEFAULT, tuned.BEST),
        *(tutorials.CLASSIC, tutorials.AVERAGED, tutorials.LENET5),
        *(tutorials.LENET5_LINEAR, tutorials.AVGPOOL),
    )
}


def find_recipe(name: str) -> Recipe:
    if name not in RECIPES:
        raise InputError(f"There is no recipe {name!r}. Choose from {', '.join(RECIPES)}.")
    return RECIPES[name]
