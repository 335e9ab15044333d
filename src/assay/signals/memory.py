"""History over a stream of chunks, with the same result as over all rows at once."""

import numpy as np
import pandas as pd

from assay.signals.history import START_ROWS, HistoryFeatures, Log, Runs


class Memory:
    """Keeps the first and the latest rows of each unit's latest run."""

    def __init__(self, history: HistoryFeatures) -> None:
        self.history = history
        self.kept = Log.of(np.zeros(0, object), np.zeros(0), np.zeros((0, len(history.columns))))

    def comes_too_late(self, log: Log) -> np.ndarray:
        """The rows that lie before one which has been scored already."""
        latest = pd.Series(self.kept.moments).groupby(self.kept.units).max()
        return log.moments < latest.reindex(log.units).to_numpy()

    def __call__(self, log: Log) -> np.ndarray:
        is_met = pd.Index(self.kept.units, dtype=object).isin(log.units)
        whole = self.kept.take(is_met).followed_by(log)
        self.kept = self.kept.take(~is_met).followed_by(self._worth_keeping(whole))
        return self.history(whole)[np.count_nonzero(is_met) :]

    def _worth_keeping(self, log: Log) -> Log:
        log, _ = self.history.distinct(log.take(~np.isnan(log.moments)))
        runs = Runs.of(log, self.history.longest_step)
        by_unit = pd.Series(runs.first_rows).groupby(log.units[runs.order], sort=False)
        is_latest_run = runs.first_rows == by_unit.transform("last").to_numpy()
        is_recent = by_unit.cumcount(ascending=False).to_numpy() < self.history.rows_needed
        is_kept = is_latest_run & (is_recent | (runs.age < START_ROWS))
        skipped = np.diff(runs.full_age[is_kept], prepend=-1) - 1
        before_all = np.full(len(skipped), np.iinfo(int).min)
        return log.take(runs.order[is_kept])._replace(ties=before_all, skipped=skipped.clip(0))
