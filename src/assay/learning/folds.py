"""Fitting one recipe on one fold: prepare the rows, learn, and score the rows held out."""

import math
import time
from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit, softmax

from assay.learning.encoding import Encoder, fit_encoder
from assay.learning.pairs import balanced_sample, rank_pairs
from assay.learning.problem import Lesson, Problem, Scorer
from assay.learning.recipes import Recipe
from assay.learning.screening import screen
from assay.storage import stored

TRAINING_SAMPLE, RANKING_SAMPLE = 600, 4000
SCORING_CELLS = 500_000
# No class is ever impossible: not one that a fold never saw, nor one that no tree voted for.
UNSEEN_CLASS, NO_VOTES = 1e-4, 1e-3


@stored
@dataclass(frozen=True)
class Classes:
    """Turns a learner's output into probabilities of all the task's classes."""

    present: np.ndarray
    total: int
    from_logits: bool
    # Undoes what class weights or resampling did to the classes' shares.
    correction: np.ndarray

    def __call__(self, raw: np.ndarray) -> np.ndarray:
        if not self.from_logits:
            shares = raw + NO_VOTES
        elif raw.shape[1] == 1 < len(self.present):
            shares = expit(raw * [-1, 1])
        else:
            shares = softmax(raw, axis=1)
        scores = np.full((len(raw), self.total), UNSEEN_CLASS)
        scores[:, self.present] = shares * self.correction
        return scores / scores.sum(axis=1, keepdims=True)


@stored
@dataclass(frozen=True)
class Quantity:
    """Turns a learner's standardised output into the target's own units."""

    centre: float
    spread: float
    logarithmic: bool

    def standardise(self, y: np.ndarray) -> np.ndarray:
        return ((np.log(y.clip(1e-300)) if self.logarithmic else y) - self.centre) / self.spread

    def __call__(self, raw: np.ndarray) -> np.ndarray:
        if self.logarithmic:
            return np.exp(raw.clip(-8, 8) * self.spread + self.centre)
        return raw * self.spread + self.centre


@stored
@dataclass(frozen=True)
class FoldModel:
    encoder: Encoder
    scorer: Scorer
    output: Classes | Quantity

    def __call__(self, x: np.ndarray) -> np.ndarray:
        step = min(4096, SCORING_CELLS // x.shape[1] + 1)
        if len(x) > step:
            return np.vstack([self(x[start : start + step]) for start in range(0, len(x), step)])
        return self.output(self.scorer(self.encoder(x)))


@stored
@dataclass(frozen=True)
class FoldFit:
    model: FoldModel
    held_scores: np.ndarray
    sample: np.ndarray  # some of the rows that it learned from
    sample_scores: np.ndarray
    seconds: float
    scoring_seconds: float  # for one row in a batch
    rounds: int | None
    history: list[list[float]] = field(default_factory=list)
    cut_short: bool = False


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    fold: int | None  # None learns from all training rows, for a given number of rounds
    seed: int
    rounds: int | None = None


def fit_fold(problem: Problem, job: Job, deadline: float = math.inf) -> FoldFit:
    start, options = time.thread_time(), job.recipe.preparation
    everything = np.arange(len(problem.y))
    rows, held = (everything, everything[:0]) if job.fold is None else problem.folds[job.fold]
    seed = job.seed + options["seed"] + (job.fold or 0)
    random = np.random.default_rng(seed)
    numeric = _numeric(problem, job.fold, rows, options["most_columns"])
    pairs = _pairs(problem, job.fold, rows, numeric, options["pairs"])
    if (options["most_rows"] or len(rows)) < len(rows):
        rows = rows[np.sort(random.permutation(len(rows))[: options["most_rows"]])]
    x, y = problem.x[rows], problem.y[rows]
    encoder, encoded = fit_encoder(
        x,
        problem.task.ideal(y),
        problem.levels,
        problem.units[rows],
        scaling=options["scaling"],
        categories=options["categories"],
        numeric=numeric,
        pairs=pairs,
    )
    del x
    present = np.unique(y).astype(int) if problem.task.classifies else np.zeros(0, int)
    taken: np.ndarray | slice = slice(None)
    weights, correction = None, np.ones(len(present))
    if problem.task.classifies:
        watched = held[np.isin(problem.y[held], present)]
        y, held_y = (np.searchsorted(present, labels) for labels in (y, problem.y[watched]))
        taken, weights, correction = _balance(y, options["imbalance"], random)
    else:
        quantity = _quantity(y, options["log_target"])
        watched, y, held_y = held, quantity.standardise(y), quantity.standardise(problem.y[held])
    stops_early = options["early_stopping"] and len(watched) > 0
    lesson = Lesson(
        x=encoded[taken],
        y=y[taken],
        classes=len(present),
        weights=weights,
        categorical=list(range(len(encoder.native))),
        units=problem.units[rows][taken],
        seed=seed,
        held_x=encoder(problem.x[watched]) if stops_early else None,
        held_y=held_y if stops_early else None,
        rounds=job.rounds,
        deadline=deadline,
    )
    recipe = Recipe("baseline", "baseline") if len(present) == 1 else job.recipe
    learned = recipe.family.fit(lesson, recipe.learner_settings)
    classes = Classes(present, problem.task.width, learned.gives_logits, correction)
    model = FoldModel(encoder, learned.scorer, classes if problem.task.classifies else quantity)
    cut_short, fitted = learned.rounds is not None and lesson.out_of_time(), time.thread_time()

    # Evenly through the sorted targets, so that the sample has the rows' own defect rate.
    step = len(rows) // TRAINING_SAMPLE + 1
    sample = rows[np.argsort(y, kind="stable")[step // 2 :: step]]
    scores = model(problem.x[np.concatenate([held, sample])])
    if not np.isfinite(scores).all():
        raise ValueError("it gave scores that are not numbers")
    scoring_seconds = (time.thread_time() - fitted) / len(scores)
    return FoldFit(
        model=model,
        held_scores=scores[: len(held)],
        sample=sample,
        sample_scores=scores[len(held) :],
        seconds=fitted - start,
        scoring_seconds=scoring_seconds,
        rounds=learned.rounds,
        history=learned.history,
        cut_short=cut_short,
    )


def _numeric(problem: Problem, fold: int | None, rows: np.ndarray, most: int | None) -> np.ndarray:
    numeric = np.flatnonzero(problem.levels == 0)
    if not most or most >= len(numeric):
        return numeric
    if ("columns", fold) not in problem.shared:
        x, y = _sample(problem, rows)
        problem.shared["columns", fold] = screen(x, problem.task.ideal(y), numeric)
    return np.sort(problem.shared["columns", fold][:most])


def _pairs(
    problem: Problem, fold: int | None, rows: np.ndarray, numeric: np.ndarray, count: int
) -> np.ndarray:
    if not count:
        return np.zeros((0, 3), int)
    if (key := ("pairs", fold, len(numeric))) not in problem.shared:
        x, y = _sample(problem, rows)
        used = np.union1d(numeric, np.flatnonzero(problem.levels))
        pairs = rank_pairs(x[:, used], y, np.searchsorted(used, numeric), len(problem.task.labels))
        problem.shared[key] = np.column_stack([pairs[:, 0], used[pairs[:, 1:]]])
    return problem.shared[key][:count]


def _sample(problem: Problem, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows = rows[balanced_sample(problem.y[rows], len(problem.task.labels), RANKING_SAMPLE)]
    return problem.x[rows], problem.y[rows]


def _quantity(y: np.ndarray, logarithmic: bool) -> Quantity:
    if logarithmic and y.min() <= 0:
        raise ValueError("log_target needs a target above 0")
    values = np.log(y) if logarithmic else y
    return Quantity(float(values.mean()), float(values.std()) or 1.0, logarithmic)


def _balance(
    y: np.ndarray, method: str, random: np.random.Generator
) -> tuple[np.ndarray | slice, np.ndarray | None, np.ndarray]:
    """The rows to learn from, their weights, and the factors that restore the classes' shares."""
    counts = np.bincount(y)
    shares = counts / counts.mean()
    if method == "none":
        return slice(None), None, np.ones(len(counts))
    if method == "weights":
        return slice(None), 1 / shares[y], shares
    size = counts.max() if method == "oversample" else counts.min()
    each = [np.resize(random.permutation(np.flatnonzero(y == k)), size) for k in range(len(counts))]
    return np.concatenate(each), None, shares
