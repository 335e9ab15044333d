"""Run generated years through `assay.monitor` and `assay.retrain`, with nobody watching."""

import argparse
import io
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from joblib import Parallel, delayed

import assay
from assay.model.model import Model
from benchmarks.months import BAD_LABELS, HISTORY, NEW_CAUSE, SENSOR_DRIFT, Line

PROMISE = 0.9
POLICY = f"recall:{PROMISE}"
# A month's 200 defects cannot show a smaller shortfall.
CLEARLY_BROKEN = 0.85
MISS_COST, FALSE_CALL_COST = 20, 1
MONTHS, WINDOW = 12, 4
FRESH_PARTS = 20_000
ONE_WORKER = {"compute.workers": 1}

Record = dict[str, Any]


def _errors(model: Model, parts: pd.DataFrame) -> tuple[float, float]:
    """The recall and the cost."""
    is_bad = parts["result"] == "fail"
    is_flagged = model.predict(parts.drop(columns="result"))["prediction"] == "fail"
    misses, false_calls = (is_bad & ~is_flagged).sum(), (~is_bad & is_flagged).sum()
    return is_flagged[is_bad].mean(), MISS_COST * misses + FALSE_CALL_COST * false_calls


def _year(line: Line, effort: str, workspace: Path) -> list[Record]:
    records = [line.records(month) for month in range(1 - HISTORY, 1)]
    where: Record = {"workspace": workspace, "params": ONE_WORKER}
    first = assay.train(pd.concat(records), "result", threshold=POLICY, effort=effort, **where)
    if not first.promoted:
        assay.promote("latest", workspace=workspace)
    champion, trained_in, months = first.model, 0, []
    for month in range(1, MONTHS + 1):
        records.append(line.records(month))
        alarms = [alarm["code"] for alarm in assay.monitor(records[-1], **where)["alarms"]]
        result = assay.retrain(pd.concat(records[-WINDOW:]), **where)
        changes = [line.month_of(SENSOR_DRIFT), line.month_of(NEW_CAUSE)]
        months.append(
            {
                "run": line.seed,
                "month": month,
                "event": line.events.get(month, ""),
                "label_fault": line.label_fault,
                # Nothing happens in it, and the champion is younger than the last change.
                "is_stable": month not in line.events
                and not any(trained_in <= change < month for change in changes),
                "alarms": " ".join(alarms),
                "recall": _errors(champion, line.parts(month, FRESH_PARTS, sample=1))[0],
                "cost": _errors(champion, line.parts(month))[1],
                "cost_unretrained": _errors(first.model, line.parts(month))[1],
                "first_promoted": first.promoted,
                "promoted": result.promoted,
                "gate": assay.runs(workspace=workspace)["gate"].iloc[0],
            }
        )
        champion = assay.load(workspace=workspace)
        months[-1]["policy"] = str(champion.operating_point and champion.operating_point.policy)
        trained_in = month if result.promoted else trained_in
    return months


def year(seed: int, effort: str) -> list[Record]:
    quiet = io.StringIO()
    with TemporaryDirectory() as folder, redirect_stdout(quiet), redirect_stderr(quiet):
        return _year(Line(seed), effort, Path(folder, "workspace"))


def _share(marks: pd.Series) -> str:
    return f"{marks.sum()} of {len(marks)}"


def _alarms_under(recall: float, months: pd.DataFrame) -> dict[str, str]:
    short = months[(months["recall"] < recall) & (months["event"] != BAD_LABELS)]
    kinds = {
        "any alarm": short["alarms"] != "",
        "the promise's alarm": short["alarms"].str.contains("promise"),
    }
    return {
        f"a recall under {recall} raised {kind}": (
            f"in {_share(alarmed)} months, always in "
            f"{_share(alarmed.groupby(short['run']).all())} runs"
        )
        for kind, alarmed in kinds.items()
    }


def summary(months: pd.DataFrame) -> dict[str, str]:
    costs = months.groupby("run")[["cost", "cost_unretrained"]].sum()
    stable = months[months["is_stable"]]
    return {
        "first models promoted": _share(months.groupby("run")["first_promoted"].first()),
        "champions without the policy": _share(months["policy"] != POLICY),
        "bad months promoted": _share(months.loc[months["event"] == BAD_LABELS, "promoted"]),
        **_alarms_under(CLEARLY_BROKEN, months),
        **_alarms_under(PROMISE, months),
        "stable months that alarmed": _share(stable["alarms"] != ""),
        "stable months whose retraining was promoted": _share(stable["promoted"]),
        "runs cheaper than never retraining": _share(costs["cost"] < costs["cost_unretrained"]),
        "cost, as a share of that": f"{costs['cost'].sum() / costs['cost_unretrained'].sum():.2f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--effort", default="quick")
    parser.add_argument("--out", type=Path, help="a CSV file with a row for each month")
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.runs)
    years = Parallel(-1)(delayed(year)(seed, args.effort) for seed in seeds)
    months = pd.DataFrame([month for each in years for month in each])
    if args.out:
        months.to_csv(args.out, index=False)
    for title, figure in summary(months).items():
        print(f"{title:60}{figure}")


if __name__ == "__main__":
    main()
