"""Plotly figures as plain dictionaries in one style. Plotly's own objects are slow to build."""

import html
from collections.abc import Iterable
from typing import Any

import numpy as np

Figure = dict[str, Any]
Trace = dict[str, Any]

INK, GREY, LIGHT, GRID = "#1b2733", "#8493a1", "#c5ced6", "#e9edf1"
BLUE, PALE_BLUE, AMBER, RED = "#1763a6", "#9cc3e6", "#d98b1f", "#c2402f"


def labels(names: Iterable[object], most: int = 30) -> list[str]:
    """Plotly reads tags in its text, so users' names are escaped. Long ones lose their middle."""
    texts = [str(name) for name in names]
    short = [t if len(t) <= most else f"{t[: most - 10]}…{t[-9:]}" for t in texts]
    return [html.escape(text, quote=False) for text in short]


def _values(values: Any) -> list[Any]:
    array = np.asarray(values)
    return (
        [float(f"{v:.6g}") for v in array.tolist()] if array.dtype.kind == "f" else array.tolist()
    )


def line(x: Any, y: Any, name: str, colour: str = BLUE, dash: str = "solid", **more: Any) -> Trace:
    style = {"line": {"color": colour, "width": 2 if dash == "solid" else 1.3, "dash": dash}}
    return (
        {"type": "scatter", "mode": "lines", "x": _values(x), "y": _values(y), "name": name}
        | style
        | more
    )


def dots(x: Any, y: Any, name: str, colour: Any = BLUE, size: int = 8, **marker: Any) -> Trace:
    return line(x, y, name, mode="markers", marker={"color": colour, "size": size} | marker)


def bars(x: Any, y: Any, colour: Any = BLUE, **more: Any) -> Trace:
    return {
        "type": "bar",
        "x": _values(x),
        "y": _values(y),
        "marker": {"color": colour},
        "name": "",
    } | more


def whiskers(lengths: Any) -> dict[str, Any]:
    return {"array": _values(np.nan_to_num(lengths)), "color": GREY, "thickness": 1.2, "width": 0}


def named_axis(names: Iterable[object], **more: Any) -> dict[str, Any]:
    """Positions with labels, since two long names may be cut to the same text."""
    text = labels(names)
    return {"tickvals": list(range(len(text))), "ticktext": text, "showgrid": False} | more


def chart(
    traces: list[Trace],
    x: str | dict[str, Any],
    y: str | dict[str, Any],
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


def ranked_bars(names: Any, values: Any, title: str, colour: Any = BLUE, **more: Any) -> Figure:
    """Horizontal bars, the first at the top."""
    places = np.arange(len(names))
    trace = bars(values, places, colour, orientation="h", width=0.62, hoverinfo="x", **more)
    axis = named_axis(names, range=[len(names) - 0.4, -0.6])
    return chart([trace], title, axis, height=70 + 24 * max(len(names), 2))
