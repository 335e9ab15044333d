"""Tables and a plot from the results of a race."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

PEERS = ["autogluon", "autogluon_best", "flaml"]
SPEEDS = ["row_ms_median", "row_ms_p99", "rows_per_second"]


def _geometric_mean(ratios: pd.DataFrame) -> pd.Series:
    return np.exp(np.log(ratios).mean())


def standings(results: pd.DataFrame) -> str:
    errors, seconds = (
        results.pivot(index="case", columns="tool", values=v) for v in ("error", "seconds")
    )
    if not set(PEERS) <= set(errors):
        return ""
    ours = errors.columns.difference(PEERS)
    table = pd.DataFrame(
        {
            f"error / {peer}": _geometric_mean(errors[ours].div(errors[peer], axis=0))
            for peer in PEERS
        }
    )
    against_best = errors[ours].div(errors[PEERS].min(axis=1), axis=0)
    table["worst case / best peer"] = against_best.max()
    table["time / autogluon_best"] = _geometric_mean(
        seconds[ours].div(seconds["autogluon_best"], axis=0)
    )
    for speed in results.columns.intersection(SPEEDS):
        speeds = results.pivot(index="case", columns="tool", values=speed)
        table[f"{speed} ratio"] = _geometric_mean(
            speeds[ours].div(speeds["autogluon_best"], axis=0)
        )
    cases = errors.map("{:.5g}".format) + seconds.map(" ({:.0f} s)".format)
    return "\n\n".join(each.round(3).to_string() for each in (cases, against_best, table.T))


def plot(results: pd.DataFrame, path: Path) -> None:
    from matplotlib.figure import Figure

    best = results[results["tool"].isin(PEERS)].groupby("case")["error"].min()
    results = results.assign(error=results["error"] / results["case"].map(best))
    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    axes = figure.subplots()
    colours = {"quick": "#6fb1e4", "standard": "#1763a6", "thorough": "#0b2f52"}
    colours |= {"autogluon": "#e3b04b", "autogluon_best": "#c2602f", "flaml": "#8493a1"}
    for tool, colour in colours.items():
        rows = results.loc[results["tool"] == tool, ["seconds", "error"]]
        axes.scatter(*rows.T.to_numpy(), s=14, color=colour, alpha=0.45, linewidths=0)
        label = tool if tool in PEERS else f"Assay {tool}"
        axes.scatter(
            *_geometric_mean(rows), s=130, color=colour, edgecolors="white", label=label, zorder=3
        )
    axes.axhline(1, color="#c5ced6", linewidth=1, zorder=0)
    axes.set(
        xscale="log", xlabel="seconds for the whole process", ylabel="error / the best peer's error"
    )
    axes.set_xticks([5, 10, 20, 40, 80], ["5", "10", "20", "40", "80"])
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title("Small dots are cases, and large ones geometric means", fontsize=10, loc="left")
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path, dpi=130)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    print(standings(pd.read_csv(args.results)))
    if args.plot:
        plot(pd.read_csv(args.results), args.plot)
