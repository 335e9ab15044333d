"""Good and bad curves with their bands, and the stretches that the model relies on."""

import pandas as pd

from assay.evaluation.curve_profiles import CurveProfiles
from assay.report.drawing import AMBER, BLUE, GREY, INK, RED, Figure, chart, line, short_label

COLOURS = (BLUE, RED, AMBER, GREY)
BAND_OPACITY, SHADE_OPACITY = "26", 0.09  # the first closes a hex colour


def draw_curves(profiles: CurveProfiles) -> dict[str, Figure]:
    return {
        f"curve_{number}": _channel(channel, profiles)
        for number, channel in enumerate(profiles.channels)
    }


def _channel(channel: str, profiles: CurveProfiles) -> Figure:
    bands, traces = profiles.bands[profiles.bands["channel"] == channel], []
    for colour, (name, band) in zip(COLOURS, bands.groupby("parts", sort=False), strict=False):
        at = 100 * band["position"]
        outline = pd.concat([at, at[::-1]]), pd.concat([band["high"], band["low"][::-1]])
        area = {"fill": "toself", "fillcolor": colour + BAND_OPACITY, "hoverinfo": "skip"}
        traces.append(line(*outline, line={"width": 0}, showlegend=False, **area))
        traces.append(line(at, band["median"], short_label(name, most=40), colour=colour))
    shades, marks = [], []
    for number, stretch in enumerate(profiles.stretches_of(channel).itertuples(), start=1):
        if stretch.end > stretch.start:
            ends = {"x0": 100 * stretch.start, "x1": 100 * stretch.end, "y0": 0, "y1": 1}
            shade = {"type": "rect", "yref": "paper", "layer": "below", "line": {"width": 0}}
            shades.append(ends | shade | {"fillcolor": INK, "opacity": SHADE_OPACITY})
            # One below another, since stretches may overlap.
            place = {
                "x": 50 * (stretch.start + stretch.end),
                "y": 0.08 * (number - 1),
                "yref": "paper",
            }
            marks.append(
                place | {"text": f"<b>{number}</b>", "showarrow": False, "yanchor": "bottom"}
            )
    x = {"title": "share of the curve's length", "ticksuffix": "%", "range": [0, 100]}
    return chart(
        traces, x, short_label(channel), height=300, legend=True, shapes=shades, annotations=marks
    )
