"""Fitting one candidate on one fold: prepare the rows, learn, and score the rows held out."""

import math
import time
from dataclasses import dataclass, field

import numpy as np

from assay.learning.encoding import Encoder, fit_encoder
from assay.learning.families.family import FitData, History, Scorer
from assay.learning.recency import most_telling_span, recent_rows
from assay.learning.screening import best_columns, best_pairs
from assay.learning.specs import BASELINE_SPEC, CandidateSpec
from assay.learning.training_data import TrainingData
from assay.storage import stored
from assay.tasks.imbalance import rebalance
from assay.tasks.transforms import TargetTransform

TRAINING_SAMPLE = 600
MAX_SCORING_ROWS, MAX_SCORING_CELLS = 4096, 500_000  # at a time, to bound the memory


@stored("FoldModel")
@dataclass(frozen=True)
class FoldModel:
    encoder: Encoder
    scorer: Scorer
    output: TargetTransform

    def __call__(self, x: np.ndarray) -> np.ndarray:
        step = min(MAX_SCORING_ROWS, MAX_SCORING_CELLS // x.shape[1] + 1)
        if len(x) > step:
            return np.vstack([self(x[start : start + step]) for start in range(0, len(x), step)])
        return self.output(self.scorer(self.encoder(x)))


@stored("FoldFit")
@dataclass(frozen=True)
class FoldFit:
    model: FoldModel
    valid_scores: np.ndarray
    sample: np.ndarray  # some of the rows that it learned from
    sample_scores: np.ndarray
    seconds: float
    scoring_seconds: float  # for one row in a batch
    rounds: int | None
    history: History = field(default_factory=list)
    cut_short: bool = False


@dataclass(frozen=True)
class FitJob:
    spec: CandidateSpec
    fold: int | None  # None learns from all training rows, for a given number of rounds
    seed: int
    rounds: int | None = None


def fit_fold(data: TrainingData, job: FitJob, deadline: float = math.inf) -> FoldFit:
    started, options = time.thread_time(), job.spec.preparation
    everything = np.arange(len(data.y))
    train, valid = (everything, everything[:0]) if job.fold is None else data.folds[job.fold]
    seed = job.seed + options["seed"] + (job.fold or 0)
    random = np.random.default_rng(seed)

    if data.ordered and job.spec.family.kind == "baseline":
        train = train[-most_telling_span(data.task.ideal(data.y[train])) :]
    numeric = best_columns(data, job.fold, train, options["inputs"], most=options["most_columns"])
    pairs = best_pairs(data, job.fold, train, numeric, most=options["pairs"])
    recency = None
    if options["half_life"]:
        if not data.ordered:
            raise ValueError("half_life needs a split by time")
        train, recency = recent_rows(train, options["half_life"] * len(data.y))
    if options["most_rows"] and options["most_rows"] < len(train):
        kept = np.sort(random.permutation(len(train))[: options["most_rows"]])
        train, recency = train[kept], None if recency is None else recency[kept]
    y, units = data.y[train], data.units[train]
    encoder, encoded = fit_encoder(
        data.x[train],
        data.task.ideal(y),
        data.levels,
        units,
        scaling=options["scaling"],
        categories=options["categories"],
        numeric=numeric,
        pairs=pairs,
        components=options["principal_components"],
    )
    target = data.task.prepare_target(
        y, imbalance=options["imbalance"], log_target=options["log_target"], random=random
    )
    encoded_y = target.transform.encode(y)
    watched = valid[target.transform.can_encode(data.y[valid])]
    stops_early = options["early_stopping"] and len(watched) > 0
    if stops_early and options["imbalance"] != "none":
        # The learner's raw scores suit balanced classes, so it must be stopped on such rows too.
        classes = np.unique(data.task.class_numbers(data.y[watched]), return_inverse=True)[1]
        watched = watched[rebalance(classes, "oversample", random).rows]
    fit_data = FitData(
        task=target.task,
        x=encoded[target.rows],
        y=encoded_y[target.rows],
        units=units[target.rows],
        seed=seed,
        weights=_combined(target.weights, None if recency is None else recency[target.rows]),
        categorical=list(range(len(encoder.native))),
        valid_x=encoder(data.x[watched]) if stops_early else None,
        valid_y=target.transform.encode(data.y[watched]) if stops_early else None,
        rounds=job.rounds,
        deadline=deadline,
    )

    # An early fold of a time split may hold one class only.
    spec = BASELINE_SPEC if target.task.classes == 1 else job.spec
    result = spec.family.fit(fit_data, spec.learner_settings)
    cut_short = result.rounds is not None and fit_data.out_of_time()
    fitted = time.thread_time()
    output = target.transform.for_learner(gives_logits=result.gives_logits)
    model = FoldModel(encoder, result.scorer, output)

    # Evenly through the sorted targets, so that the sample has the rows' own defect rate.
    step = len(train) // TRAINING_SAMPLE + 1
    sample = train[np.argsort(encoded_y, kind="stable")[step // 2 :: step]]
    scores = model(data.x[np.concatenate([valid, sample])])
    if not np.isfinite(scores).all():
        raise ValueError("it gave scores that are not numbers")
    return FoldFit(
        model=model,
        valid_scores=scores[: len(valid)],
        sample=sample,
        sample_scores=scores[len(valid) :],
        seconds=fitted - started,
        scoring_seconds=(time.thread_time() - fitted) / len(scores),
        rounds=result.rounds,
        history=result.history,
        cut_short=cut_short,
    )


def _combined(*weights: np.ndarray | None) -> np.ndarray | None:
    given = [each for each in weights if each is not None]
    return np.prod(given, axis=0) if given else None
