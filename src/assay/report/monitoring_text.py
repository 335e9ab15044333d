"""A monitoring check in sentences, for the terminal and the page alike."""

from assay.monitoring.commitments import Commitment
from assay.monitoring.performance import Escapes, Performance
from assay.monitoring.result import MIN_ROWS, MonitoringResult
from assay.monitoring.workload import FlagChart
from assay.text.wording import counted, figure, listed, metric_title

MAIN_FIGURES = ("recall", "precision", "roc_auc", "rmse", "mae", "accuracy", "log_loss")
MOST_MAIN_FIGURES = 3


def verdict(result: MonitoringResult) -> tuple[str, str]:
    """In a few words, and what they rest on."""
    if result.status == "too few rows":
        return "Too few rows", f"A check needs at least {MIN_ROWS} rows to notice a change."
    if result.alarms:
        headline = counted(len(result.alarms), "alarm")
    else:
        headline = "Only inspected parts" if result.is_excerpt else "No alarm"
    if unmeasured := [each.title for each in result.unmeasured]:
        reason = f'Only labels in a column "{result.target}" can show'
        if result.performance:
            reason = "These labels cannot show"
        return headline, f"{reason} the {listed(list(dict.fromkeys(unmeasured)))}."
    return headline, "" if result.performance else "No error is measured without labels."


def summary(result: MonitoringResult) -> dict[str, str]:
    performance, (headline, caveat) = result.performance, verdict(result)
    period = f" ({result.period})" if result.period else ""
    rows = f"{counted(result.rows, 'row')} of {result.table}{period}"
    lines = {
        "Model": str(result.model),
        "Checked": f"{rows}: {headline.lower()}. {caveat}".strip(),
        "Workload": None if result.is_excerpt else _workload(result),
        "Labels": performance and _labels(performance),
        "Escapes": performance and performance.escapes and escapes(performance.escapes),
        "Limits": "; ".join(map(_commitment, result.commitments)),
    }
    return {label: text for label, text in lines.items() if text}


def main_figures(performance: Performance) -> list[str]:
    return [name for name in MAIN_FIGURES if name in performance.estimates][:MOST_MAIN_FIGURES]


def title(result: MonitoringResult, name: str) -> str:
    titles = {each.limit.figure: each.title for each in result.commitments}
    words = titles.get(name, metric_title(name))
    return words[0].upper() + words[1:]


def escapes(found: Escapes) -> str:
    defects = counted(found.found, "defect")
    if found.inspected == found.skipped:
        return f"{defects} among the {counted(found.skipped, 'row')} that skipped review"
    count = found.count
    return (
        f"about {count.value:,.0f} ({count.low:,.0f} to {count.high:,.0f}) among the "
        f"{counted(found.skipped, 'row')} that skipped review, from {defects} in the "
        f"{found.inspected:,} that were inspected"
    )


def chart_caption(chart: FlagChart) -> str:
    outside = f"{chart.periods['outside'].sum()} of {counted(len(chart.periods), 'period')}"
    together = " Together, the periods are far from the usual share." if chart.has_moved else ""
    return f"{outside} outside the limits.{together} A p-chart with Laney's correction."


def _workload(result: MonitoringResult) -> str:
    chart = result.chart
    usual = f" (usually {chart.usual.value:.1%})" if chart.usual else ""
    shares = {chart.of: f"{chart.share.value:.1%} {chart.of}{usual}"}
    shares.setdefault("unfamiliar", f"{result.unfamiliar.share:.1%} unfamiliar")
    return ", ".join(shares.values())


def _labels(performance: Performance) -> str:
    rows = counted(performance.rows, "row")
    if performance.coverage == "audited":
        rows += ", with the audit weighted to stand for all that skipped review"
    figures = [
        f"{metric_title(name)} {performance.estimates[name]}" for name in main_figures(performance)
    ]
    return f"{rows}: {', '.join(figures)}" if figures else rows


def _commitment(each: Commitment) -> str:
    measured = f" {figure(each.estimate.value)}" if each.estimate else ""
    limit = f"{each.limit}, {each.source}" if each.kind == "cost" else each.limit
    return f"{each.title}{measured} ({limit}): {each.state}"
