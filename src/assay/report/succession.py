"""A version beside the champion: what it inherits, what it changes, and to what effect."""

from dataclasses import dataclass
from typing import Any, Self

from assay.evaluation import decisions
from assay.evaluation.champion_comparison import ChampionComparison
from assay.evaluation.result import EvaluationResult
from assay.parameters.trees import Tree
from assay.tasks.metrics import direction
from assay.text.wording import counted, figure, listed, metric_title
from assay.thresholds.policy import DEFAULT_POLICY

# The figures that a plant compares, of which each task has some.
DECISION_FIGURES = ("fn", "fp", "review_share", "cost")
OTHER_FIGURES = ("rmse", "mae", "bias", "accuracy", "log_loss")
TITLES = {"fn": "misses", "fp": "false calls", "review_share": "workload", "mae": "typical error"}


@dataclass(frozen=True)
class Succession:
    comparison: ChampionComparison | None
    settings: Tree  # this version's, of `evaluation`

    @classmethod
    def of(cls, result: EvaluationResult) -> Self:
        return cls(result.holdout.comparison, result.verdict.settings)

    @property
    def lines(self) -> dict[str, str | None]:
        if self.comparison is None:
            return {}
        lines = {"Inherited": self.inherited, "Changed": self.change}
        if self.figures:
            lines["Compared"] = f"on {self.rows}"
            for side, column in (("Champion", 1), ("This one", 2)):
                lines[side] = ", ".join(f"{row[0]} {row[column]}" for row in self.figures)
        return lines

    @property
    def rows(self) -> str:
        assert self.comparison
        rows = counted(self.comparison.rows, "test row")
        return f"{rows} that {self.comparison.champion} has not learned from"

    @property
    def inherited(self) -> str | None:
        ours, theirs = self._decisions
        kept = [
            f"{title} {value}"
            for title, value in ours.items()
            if theirs.get(title) == value and value != DEFAULT_POLICY
        ]
        if not (kept and self.comparison):
            return None
        return f"from version {self.comparison.version}: {'; '.join(kept)}"

    @property
    def change(self) -> str | None:
        ours, theirs = self._decisions
        changed = [
            f"{title} from {theirs.get(title, 'none')} to {ours.get(title, 'none')}"
            for title in theirs | ours
            if theirs.get(title) != ours.get(title)
        ]
        if not (changed and self.comparison):
            return None
        return f"since version {self.comparison.version}: {'; '.join(changed)}.{self._trade()}"

    @property
    def figures(self) -> list[tuple[str, str, str]]:
        """Each figure's title, the champion's value and this version's."""
        return [self._side_by_side(name) for name in self._figure_names]

    def as_json(self) -> dict[str, Any] | None:
        if (comparison := self.comparison) is None:
            return None
        return {
            "champion": comparison.version,
            "rows": comparison.rows,
            "this_version": {name: comparison.ours[name] for name in self._figure_names},
            "champion_figures": {name: comparison.theirs[name] for name in self._figure_names},
        }

    @property
    def _decisions(self) -> tuple[dict[str, str], dict[str, str]]:
        if not (self.comparison and self.comparison.settings):
            return {}, {}
        return decisions.in_words(self.settings), decisions.in_words(self.comparison.settings)

    @property
    def _figure_names(self) -> list[str]:
        measured = self.comparison.ours if self.comparison else {}
        names = DECISION_FIGURES if "fn" in measured else OTHER_FIGURES
        return [name for name in names if name in measured]

    def _side_by_side(self, name: str) -> tuple[str, str, str]:
        assert self.comparison
        title = TITLES.get(name, metric_title(name))
        theirs, ours = self.comparison.theirs[name], self.comparison.ours[name]
        match name:
            case "fn" | "fp":
                return title, f"{theirs:,.0f}", f"{ours:,.0f}"
            case "review_share":
                return title, f"{theirs:.1%}", f"{ours:.1%}"
            case "cost":
                title = f"cost for {counted(1000, self.settings['unit'])}"
                return title, figure(1000 * theirs), figure(1000 * ours)
        return title, figure(theirs), figure(ours)

    def _trade(self) -> str:
        comparison = self.comparison
        assert comparison
        if "fn" not in comparison.ours:
            return ""
        sides: dict[str, list[str]] = {"gains on": [], "gives up on": []}
        for name in self._figure_names:
            title, before, after = self._side_by_side(name)
            is_gain = direction(name) * (comparison.ours[name] - comparison.theirs[name]) > 0
            if before != after:
                sides["gains on" if is_gain else "gives up on"].append(
                    f"{title} ({before} to {after})"
                )
        trades = [f"{verb} {listed(figures)}" for verb, figures in sides.items() if figures]
        rows = counted(comparison.rows, "test row")
        return f" On {rows} it {', and '.join(trades)}." if trades else ""
