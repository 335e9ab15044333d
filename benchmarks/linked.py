"""Assay on cases with curves or history, beside the peers, one process at a time."""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.cases import Case, find_cases
from benchmarks.processes import ASSAY, measured
from benchmarks.race import peer_python, run, train_command

CURVE_PEERS = ["minirocket", "quant"]
CLASS_ERROR_FLOOR = 0.01  # added before taking ratios, since some errors are near 0
KEY, STEP = "part_id", "step"


def with_columns(case: Case, extra: pd.DataFrame, out: Path) -> Case:
    """A copy of the case, with more columns for each part."""
    for name in ("train.csv", "test_input.csv"):
        pd.read_csv(case.folder / name).join(extra, on=KEY).to_csv(out / name, index=False)
    for name in ("test_truth.csv", "case.json"):
        (out / name).write_bytes((case.folder / name).read_bytes())
    return Case.read(out)


def summaries(case: Case) -> pd.DataFrame:
    """What users make of curves by hand."""
    readings = pd.read_parquet(case.folder / "readings.parquet").sort_values(STEP, kind="stable")
    by_part = readings.drop(columns=STEP).groupby(KEY)
    table = by_part.agg(["mean", "std", "min", "max", "first", "last"])
    return table.set_axis(map("_".join, table.columns), axis=1).assign(length=by_part.size())


def run_assay(case: Case, out: Path, flags: list[object], scoring_flags: list[object]) -> float:
    """Returns the seconds of the training. A test row may use the inputs of training rows."""
    done = measured(*train_command(case, out), *flags)
    if done.status:
        raise RuntimeError(done.output)
    rows = tested = pd.read_csv(case.folder / "test_input.csv")
    if "--history" in flags:
        rows = pd.concat([pd.read_csv(case.folder / "train.csv")[tested.columns], tested])
    rows.to_csv(out / "new.csv", index=False)
    place = ["--model=latest", f"--workspace={out}/workspace", f"--out={out}/all.csv"]
    run(*ASSAY, "predict", out / "new.csv", *scoring_flags, *place)
    pd.read_csv(out / "all.csv").tail(len(tested)).to_csv(out / "predictions.csv", index=False)
    return done.seconds


def run_tool(tool: str, case: Case, out: Path, environments: Path) -> float:
    curves: list[object] = ["--curves", case.folder / "readings.parquet"]
    if tool == "curves":
        return run_assay(case, out, [*curves, "--on", KEY], curves)
    if tool == "summaries":
        return run_assay(with_columns(case, summaries(case), out), out, [], [])
    if tool == "history":
        return run_assay(
            case, out, ["--history", *(["--unit", case.unit] if case.unit else [])], []
        )
    if tool == "row_only":
        return run_assay(case, out, ["--keep", case.time] if case.unit else [], [])
    run(peer_python(environments, tool), "-m", "benchmarks.curve_peer", tool, case.folder, out)
    return json.loads((out / "timing.json").read_text())["seconds"]


def ratios(results: pd.DataFrame) -> pd.DataFrame:
    floors = np.where(results["task"] == "regression", 0, CLASS_ERROR_FLOOR)
    errors = results.assign(error=results["error"] + floors)
    errors = errors.pivot(index="case", columns="tool", values="error")
    if set(CURVE_PEERS) <= set(errors):
        errors["better peer"] = errors[CURVE_PEERS].min(axis=1)
    ours = errors.pop("curves" if "curves" in errors else "history")
    table = errors.rdiv(ours, axis=0).add_prefix("against ")
    table.loc["geometric mean"] = np.exp(np.log(table).mean())
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="a folder of cases, all with curves or all logs")
    parser.add_argument("--only", nargs="+", help="names of cases")
    parser.add_argument("--tools", nargs="+")
    parser.add_argument("--environments", type=Path, default=Path(".peers"))
    args = parser.parse_args()

    records = []
    for case in find_cases(args.cases, args.only):
        has_curves = (case.folder / "readings.parquet").exists()
        usual = ["curves", "summaries", *CURVE_PEERS] if has_curves else ["history", "row_only"]
        for tool in args.tools or usual:
            with tempfile.TemporaryDirectory() as folder:
                seconds = run_tool(tool, case, Path(folder), args.environments)
                error = case.error(pd.read_csv(Path(folder, "predictions.csv")))
            print(f"{case.name:24}{tool:12}{error:12.5f}{seconds:8.1f} s", flush=True)
            records.append({"case": case.name, "task": case.task, "tool": tool, "error": error})
    print(ratios(pd.DataFrame(records)).round(3).to_string())


if __name__ == "__main__":
    main()
