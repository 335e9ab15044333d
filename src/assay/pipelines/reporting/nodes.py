from typing import Any

import pandas as pd

from assay.model.gate import Verdict
from assay.model.holdout import Holdout
from assay.model.model import Model
from assay.model.run import Run
from assay.model.study import Study
from assay.report import pages
from assay.report.charts import draw_all
from assay.report.drawing import Figure
from assay.report.story import Story


def tell_story(
    model: Model, study: Study, points: pd.DataFrame, result: Holdout, verdict: Verdict
) -> tuple[Story, pd.DataFrame, pd.DataFrame]:
    story = Story(Run(model, study, points, result, verdict))
    return story, story.slices, study.insight.importance


def draw_figures(story: Story) -> tuple[Any, ...]:
    figures = draw_all(story)
    return figures, figures["leaderboard"], figures["learning_curve"], figures["importance"]


def write_report(story: Story, figures: dict[str, Figure]) -> str:
    return pages.report(story, figures)


def write_short_forms(story: Story) -> tuple[str, str]:
    return pages.markdown("model_card.md", story), pages.markdown("eval_summary.md", story)
