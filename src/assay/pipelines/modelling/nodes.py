from assay.learning import plan
from assay.learning.candidates import Candidate
from assay.learning.fitter import Fitter
from assay.learning.problem import Problem
from assay.learning.recipes import Recipe, named_recipes, with_shared_settings
from assay.parameters import Modelling
from assay.tables.splits import Part


def plan_candidates(
    train: Part, settings: Modelling, time_limit: float | None, fitter: Fitter
) -> list[Recipe]:
    shape, effort = Problem.of(train).shape, settings.effort
    planned = [] if settings.candidates else plan.plan(shape, effort, time_limit)
    if (
        planned
        and (share := plan.budget(shape, effort, time_limit) / plan.budget(shape, effort)) < 1
    ):
        fitter.cut.append(f"the plan to {share:.0%} of its size")
    recipes = {recipe.name: recipe for recipe in [*planned, *named_recipes(settings)]}
    shared = [with_shared_settings(recipe, settings) for recipe in recipes.values()]
    return [Recipe("baseline", "baseline"), *shared]


def fit_candidates(
    train: Part, recipes: list[Recipe], outside: dict[str, Candidate], fitter: Fitter, seed: int
) -> list[Candidate]:
    problem = Problem.of(train)
    # However short the time, there must be a baseline and one model.
    fitted = fitter.candidates(problem, recipes, seed, required=2)
    return fitted + [candidate for digest, candidate in outside.items() if digest == problem.digest]


def log_loss_curves(candidates: list[Candidate]) -> dict[str, list[list[float]]]:
    networks = [candidate for candidate in candidates if candidate.recipe.family_name == "torch"]
    return {
        f"{network.name}/fold_{fold}": fit.history
        for network in networks
        for fold, fit in enumerate(network.fits)
    }
