"""Filling the templates. Users' text is escaped for the format that it lands in."""

import re
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from assay.monitoring.history import PastCheck
from assay.monitoring.result import MonitoringResult
from assay.report import monitoring_text
from assay.report.context import ReportContext
from assay.report.drawing import Figure
from assay.report.monitoring_charts import draw_monitoring, trend_figures
from assay.report.window_charts import draw_window
from assay.report.window_tables import ranges_table, trial_table
from assay.report.window_text import WindowText
from assay.storage.files import as_json
from assay.text import wording


def _with_code(text: str) -> Markup:
    """Messages put commands in backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _for_markdown(value: object) -> str:
    if isinstance(value, Markup):
        return value
    pieces = " ".join(str(value).split()).replace("|", "\\|").split("`")
    if len(pieces) % 2 == 0:
        pieces = ["'".join(pieces)]  # a backtick without its partner
    # Every second piece is code, which Markdown leaves as it is.
    pieces[::2] = [re.sub(r"([<>\[\]*])", r"\\\1", piece) for piece in pieces[::2]]
    return "`".join(pieces)


@cache
def _templates(html: bool) -> Environment:
    environment = Environment(
        loader=PackageLoader("assay.report"),
        autoescape=html,
        finalize=None if html else _for_markdown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "figure": wording.figure,
        "span": wording.span,
        "metric": wording.metric_title,
        "counted": wording.counted,
        "percent": wording.percent,
        "plural": wording.plural,
        "share": "{:.1%}".format,
        "whole": "{:,.0f}".format,
        "prose": _with_code,
    }
    environment.tests["startingwith"] = str.startswith
    return environment


def _page(template: str, figures: dict[str, Figure], data: dict[str, Any], **values: Any) -> str:
    plotly = (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
    embedded = as_json({"figures": figures} | data).replace("<", "\\u003c")
    page = _templates(html=True).get_template(template)
    return page.render(figures=figures, data=Markup(embedded), plotly=Markup(plotly), **values)


def report(context: ReportContext, figures: dict[str, Figure]) -> str:
    result = context.result
    data = (
        {"points": result.threshold_table.to_dict("list")} if result.model.operating_point else {}
    )
    by_task = _templates(html=True).get_template(f"by_task/{context.task_report.template}").module
    return _page("report.html", figures, data, context=context, result=result, by_task=by_task)


def monitor(result: MonitoringResult, trend: list[PastCheck]) -> str:
    return _page(
        "monitor.html",
        draw_monitoring(result, trend),
        data={},
        result=result,
        trend=trend,
        trend_figures=trend_figures(result, trend),
        text=monitoring_text,
    )


def window(text: WindowText) -> str:
    return _page(
        "window.html",
        draw_window(text.window),
        data={},
        text=text,
        window=text.window,
        ranges=ranges_table(text.window),
        trial=trial_table(text.window),
    )


def markdown(template: str, context: ReportContext) -> str:
    page = _templates(html=False).get_template(template)
    return page.render(context=context, result=context.result)
