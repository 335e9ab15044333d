"""Run Assay and its peers on a folder of cases, one process at a time, and compare them."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import assay
from benchmarks.cases import METRICS, Case, find_cases
from benchmarks.scoring_speed import scoring_speed
from benchmarks.standings import PEERS, standings

EFFORTS = ["quick", "standard", "thorough"]
PEER_ENVIRONMENTS = {"autogluon": "autogluon", "autogluon_best": "autogluon", "flaml": "flaml"}
PEER_ENVIRONMENTS |= dict.fromkeys(("minirocket", "quant", "pls"), "aeon")
REQUIREMENTS = {
    "autogluon": "autogluon.tabular[lightgbm,catboost,xgboost,fastai]==1.6.3",
    "flaml": "flaml[automl]==2.8.0",
    "aeon": "aeon==1.7.0 torch pyarrow",
}


def run(*command: object) -> str:
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}")
    return done.stdout


def peer_python(environments: Path, peer: str) -> Path:
    name = PEER_ENVIRONMENTS[peer]
    python = environments / name / "bin" / "python"
    if not python.exists():
        run(sys.executable, "-m", "venv", environments / name)
        run(python, "-m", "pip", "install", *REQUIREMENTS[name].split())
    return python


def run_peer(python: Path, peer: str, case: Case, out: Path, budget: float) -> dict[str, float]:
    run(python, "-m", "benchmarks.peer", peer, case.folder, out, "--budget", budget)
    return dict(json.loads((out / "timing.json").read_text()))


def train_command(case: Case, out: Path) -> list[object]:
    """The protocol: learn from all of train.csv, and take the test rows from the case."""
    parts = [case.folder / "test_input.csv", case.folder / "test_truth.csv"]
    test = pd.concat([pd.read_csv(p, dtype=str, keep_default_na=False) for p in parts], axis=1)
    test.to_csv(out / "test.csv", index=False)
    command: list[object] = [sys.executable, "-m", "assay", "train", case.folder / "train.csv"]
    command += ["--test", out / "test.csv", "--workspace", out / "workspace"]
    for role in ("target", "task", "positive", "group", "time"):
        if getattr(case, role):
            command.append(f"--{role}={getattr(case, role)}")
    return command


def run_assay(effort: str, case: Case, out: Path, flags: list[str]) -> dict[str, float]:
    command = train_command(case, out)
    start = time.perf_counter()
    run(*command, "--effort", effort, *flags)
    seconds = time.perf_counter() - start
    predict = [sys.executable, "-m", "assay", "predict", case.folder / "test_input.csv"]
    run(*predict, "--model=latest", f"--workspace={out}/workspace", f"--out={out}/predictions.csv")
    model = assay.load("latest", workspace=out / "workspace")
    rows = pd.read_csv(case.folder / "test_input.csv")
    return {"seconds": seconds} | scoring_speed(model.predict, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="a folder of cases")
    parser.add_argument("--only", nargs="+", help="names of cases")
    parser.add_argument("--tools", nargs="+", default=[*EFFORTS, *PEERS])
    parser.add_argument("--results", type=Path, default=Path("race.csv"), help="rows are replaced")
    parser.add_argument("--environments", type=Path, default=Path(".peers"))
    parser.add_argument("--budget", type=float, default=60, help="seconds for each peer")
    parser.add_argument("--flags", default="", help="more flags for `assay train`")
    args = parser.parse_args()

    results = pd.read_csv(args.results) if args.results.exists() else pd.DataFrame()
    for case in find_cases(args.cases, args.only):
        for tool in args.tools:
            with tempfile.TemporaryDirectory() as folder:
                out = Path(folder)
                if tool in EFFORTS:
                    timing = run_assay(tool, case, out, args.flags.split())
                else:
                    python = peer_python(args.environments, tool)
                    timing = run_peer(python, tool, case, out, args.budget)
                error = case.error(pd.read_csv(out / "predictions.csv"))
            print(f"{case.name:16}{tool:16}{error:12.5f}{timing['seconds']:8.1f} s", flush=True)
            row = {"case": case.name, "metric": METRICS[case.task], "tool": tool, "error": error}
            results = pd.concat([results, pd.DataFrame([row | timing])])
            results = results.drop_duplicates(["case", "tool"], keep="last")
            results.round(5).to_csv(args.results, index=False)
    print(standings(results))


if __name__ == "__main__":
    main()
