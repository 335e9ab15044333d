"""The figures of what drives a model: importance, what-if curves, and maps of two columns."""

import numpy as np
import pandas as pd

from assay.evaluation.explanation import Explanation
from assay.report.drawing import (
    AMBER,
    MAX_BARS,
    PALE_BLUE,
    ROW_HEIGHT,
    Figure,
    chart,
    dots,
    line,
    named_axis,
    ranked_bars,
    short_label,
    whiskers,
)
from assay.report.part_charts import DEFECT_SHARE, along, part_dots
from assay.statistics.responses import ResponseMap
from assay.tables.sampling import enriched_sample
from assay.tables.splitting.subsets import Subset

MAP_DOTS = 300


def draw_drivers(explanation: Explanation, held: Subset) -> dict[str, Figure]:
    figures = {"importance": _importance(explanation.importance)}
    what_if = explanation.what_if
    for index, (name, curve) in enumerate(what_if.groupby("column", sort=False)):
        figures[f"what_if_{index}"] = _what_if(str(name), curve, what_if["mean_score"])
    return figures | {
        f"map_{index}": _map(each, held) for index, each in enumerate(explanation.maps)
    }


def _importance(table: pd.DataFrame) -> Figure:
    """A group stands for its columns, unless one of them matters more, as in a difference."""
    strongest = table.groupby("group")["loss_increase"].transform("max")
    is_joint = (table["group"] != table["column"]) & (table["group_loss_increase"] > strongest)
    groups = table[is_joint].drop_duplicates("group")
    joint = {
        "column": groups["group"],
        "loss_increase": groups["group_loss_increase"],
        "standard_error": groups["group_standard_error"],
    }
    shown = pd.concat([table[~is_joint], pd.DataFrame(joint)])
    shown = shown.sort_values("loss_increase", ascending=False).head(MAX_BARS)
    figure = ranked_bars(
        shown["column"],
        shown["loss_increase"],
        "rise in loss when shuffled",
        error_x=whiskers(shown["standard_error"]),
    )
    figure["layout"]["yaxis"]["ticktext"] = [
        "<br>+ ".join(map(short_label, name.split(" + ", 1))) for name in shown["column"]
    ]
    figure["layout"]["height"] += ROW_HEIGHT // 3 * len(shown) * bool(len(groups))
    return figure


def _what_if(name: str, curve: pd.DataFrame, all_scores: pd.Series) -> Figure:
    title, output = short_label(name, most=40), curve["output"].iloc[0]
    # One scale for all, so that a column of little effect looks flat.
    margin = 0.06 * np.ptp(all_scores)
    y = {
        "range": [all_scores.min() - margin, all_scores.max() + margin],
        "title": f"score for “{short_label(output, most=16)}”" if output else "prediction",
    }
    if curve["level"].any():
        trace = dots(np.arange(len(curve)), curve["mean_score"], size=10)
        return chart([trace], named_axis(curve["level"], title=title), y, height=210)
    return chart([line(curve["value"], curve["mean_score"])], title, y, height=210)


def _map(response: ResponseMap, held: Subset) -> Figure:
    schema, y = held.table.schema, held.table.y
    is_bad = schema.task.defects(y) == 1 if schema.task.has_threshold else np.zeros(len(y), bool)
    rows = enriched_sample(is_bad, MAP_DOTS, least_share=DEFECT_SHARE)
    places, axes, centres = [], [], []
    for name, grid in zip(response.columns, response.grids, strict=True):
        column = schema.column(name)
        own, axis = along(column, held.table.x[rows, schema.index_of[name]], grid)
        cells = np.arange(len(grid)) if column.levels else grid
        ends = [1.5 * cells[0] - 0.5 * cells[1], 1.5 * cells[-1] - 0.5 * cells[-2]]
        places.append(own)
        axes.append(axis | {"range": ends, "showgrid": False})
        centres.append(cells.tolist())
    heatmap = {
        "type": "heatmap",
        "x": centres[0],
        "y": centres[1],
        "z": response.mean_scores.T.tolist(),
        "colorscale": [[0, PALE_BLUE], [0.5, "#f6ecd2"], [1, AMBER]],
        "colorbar": {"thickness": 8, "outlinewidth": 0, "xpad": 4},
        "hoverongaps": False,
        "hovertemplate": "%{z:.3~g}<extra></extra>",
    }
    parts = part_dots(places[0], places[1], is_bad[rows])
    return chart([heatmap, *parts], axes[0], axes[1], height=280)
