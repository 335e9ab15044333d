import pandas as pd

from assay.evaluation.gate import Verdict
from assay.evaluation.holdout import HoldoutResult
from assay.evaluation.result import EvaluationResult
from assay.evaluation.training_archive import TrainingArchive
from assay.model.model import Model
from assay.report import pages
from assay.report.charts import draw_all
from assay.report.context import ReportContext
from assay.report.drawing import Figure


def interpret_result(
    model: Model,
    archive: TrainingArchive,
    thresholds: pd.DataFrame,
    holdout: HoldoutResult,
    verdict: Verdict,
) -> ReportContext:
    return ReportContext(EvaluationResult(model, archive, thresholds, holdout, verdict))


def tabulate_errors(context: ReportContext) -> tuple[pd.DataFrame, pd.DataFrame]:
    return context.slices, context.error_by_period


def tabulate_drivers(context: ReportContext) -> tuple[pd.DataFrame, pd.DataFrame]:
    return context.training.explanation.importance, context.result.holdout.rules


def draw_figures(context: ReportContext) -> dict[str, Figure]:
    return draw_all(context)


def pick_previews(figures: dict[str, Figure]) -> tuple[Figure, Figure, Figure]:
    return figures["leaderboard"], figures["learning_curve"], figures["importance"]


def write_report(context: ReportContext, figures: dict[str, Figure]) -> str:
    return pages.report(context, figures)


def write_short_forms(context: ReportContext) -> tuple[str, str]:
    return pages.markdown("model_card.md", context), pages.markdown("eval_summary.md", context)
