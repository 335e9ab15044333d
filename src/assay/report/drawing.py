"""Plotly figures as plain dictionaries in one style. Plotly's own objects are slow to build."""

import html
from collections.abc import Iterable
from typing import Any

import numpy as np

Figure = dict[str, Any]
Trace = dict[str, Any]

INK, GREY, LIGHT, GRID = "#1b2733", "#8493a1", "#c5ced6", "#e9edf1"
BLUE, PALE_BLUE, AMBER, RED, GREEN = "#1763a6", "#9cc3e6", "#d98b1f", "#c2402f", "#23805b"


ROW_HEIGHT = 24
MAX_BARS = 15
KEPT_ENDING = 9  # characters of a long name


def short_label(name: object, *, most: int = 30) -> str:
    """Plotly reads tags in its text, so users' names are escaped. Long ones lose their middle."""
    text = str(name)
    if len(text) > most:
        text = f"{text[: most - KEPT_ENDING - 1]}…{text[-KEPT_ENDING:]}"
    return html.escape(text, quote=False)


def evenly_spaced(*arrays: np.ndarray, most: int) -> list[np.ndarray]:
    """The same points of each array, with the first and the last."""
    indices = np.unique(np.linspace(0, len(arrays[0]) - 1, most).round().astype(int))
    return [array[indices] for array in arrays]


def _values(values: Any) -> list[Any]:
    array = np.asarray(values)
    if array.dtype.kind != "f":
        return array.tolist()
    # More digits would only make the page larger.
    return [float(f"{value:.6g}") for value in array.tolist()]


def line(x: Any, y: Any, name: str = "", *, colour: str = BLUE, **more: Any) -> Trace:
    return {
        "type": "scatter",
        "mode": "lines",
        "x": _values(x),
        "y": _values(y),
        "name": name,
        "line": {"color": colour, "width": 2, "dash": "solid"},
        **more,
    }


def guide(x: Any, y: Any, name: str = "", *, colour: str = GREY, **more: Any) -> Trace:
    """A dotted line to compare with."""
    return line(x, y, name, line={"color": colour, "width": 1.3, "dash": "dot"}, **more)


def dots(
    x: Any, y: Any, name: str = "", *, colour: Any = BLUE, size: int = 8, **marker: Any
) -> Trace:
    return line(x, y, name, mode="markers", marker={"color": colour, "size": size} | marker)


def bars(x: Any, y: Any, name: str = "", *, colour: Any = BLUE, **more: Any) -> Trace:
    return {
        "type": "bar",
        "x": _values(x),
        "y": _values(y),
        "marker": {"color": colour},
        "name": name,
        **more,
    }


def upright(x: float, *, colour: str = INK) -> dict[str, Any]:
    """A shape: a dotted line over the whole height."""
    style = {"color": colour, "dash": "dot", "width": 1.3}
    return {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": style}


def whiskers(lengths: Any) -> dict[str, Any]:
    return {"array": _values(np.nan_to_num(lengths)), "color": GREY, "thickness": 1.2, "width": 0}


def named_axis(names: Iterable[object], **more: Any) -> dict[str, Any]:
    """Positions with labels, since two long names may be cut to the same text."""
    text = [short_label(name) for name in names]
    return {"tickvals": list(range(len(text))), "ticktext": text, "showgrid": False} | more


def chart(
    traces: list[Trace],
    x: str | dict[str, Any],
    y: str | dict[str, Any],
    *,
    height: int = 270,
    legend: bool = False,
    **layout: Any,
) -> Figure:
    def axis(given: str | dict[str, Any]) -> dict[str, Any]:
        own = {"title": given} if isinstance(given, str) else given
        title = {"text": own.get("title", ""), "standoff": 8, "font": {"size": 12}}
        plain = {"gridcolor": GRID, "zeroline": False, "automargin": True, "fixedrange": True}
        plain |= {"ticks": "outside", "ticklen": 5, "tickcolor": "white"}
        return plain | own | {"title": title}

    return {
        "data": traces,
        "layout": {
            "height": height,
            "margin": {"l": 10, "r": 14, "t": 30 if legend else 10, "b": 10},
            "font": {"family": "Inter, system-ui, sans-serif", "size": 11.5, "color": "#4a5866"},
            "paper_bgcolor": "white",
            "plot_bgcolor": "white",
            "showlegend": legend,
            "legend": {
                "orientation": "h",
                "x": 0,
                "y": 1,
                "yanchor": "bottom",
                "traceorder": "normal",
            },
            "xaxis": axis(x),
            "yaxis": axis(y),
        }
        | layout,
    }


def ranked_chart(trace: Trace, names: Any, title: str) -> Figure:
    """One row for each name, the first at the top."""
    axis = named_axis(names, range=[len(names) - 0.4, -0.6])
    return chart([trace], title, axis, height=70 + ROW_HEIGHT * max(len(names), 2))


def ranked_bars(names: Any, values: Any, title: str, **more: Any) -> Figure:
    trace = bars(values, np.arange(len(names)), orientation="h", width=0.62, hoverinfo="x", **more)
    return ranked_chart(trace, names, title)
