"""What fitting nodes are handed: workers with a cache, outside candidates, and TensorBoard."""

import math
import shutil
import time
from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset

from assay.datasets.files import File, StoredObject
from assay.learning.cache import FitCache
from assay.learning.candidates import Candidate
from assay.learning.fitter import Fitter
from assay.learning.workers import open_workers
from assay.parameters import Compute

# The rest of a time limit is kept for the test, the report and the registry.
FITTING_SHARE, CLOSING_SECONDS = 0.85, 1


class FitterDataset(AbstractDataset):
    """Workers, a deadline and the cache of finished fits."""

    def __init__(
        self, path: str, compute: dict[str, Any], metadata: dict[str, Any] | None = None
    ) -> None:
        self.folder, self.compute, self.metadata = (
            Path(path),
            Compute.model_validate(compute),
            metadata,
        )
        self._fitter: Fitter | None = None

    def load(self) -> Fitter:
        if self._fitter is None:
            limit = self.compute.time_limit or math.inf
            cache = FitCache(self.folder, self.compute.cache_megabytes)
            deadline = time.time() + FITTING_SHARE * limit - CLOSING_SECONDS
            self._fitter = Fitter(open_workers(self.compute), cache, deadline)
        return self._fitter

    def save(self, data: Any) -> None:
        raise NotImplementedError("The cache is filled by the fitter itself.")

    def _describe(self) -> dict[str, Any]:
        return {"filepath": str(self.folder)}


class OutsideCandidates(StoredObject):
    """What `assay.torchrun` left, by the digest of the rows and folds that it was fitted on."""

    def load(self) -> dict[str, Candidate]:
        return self.read() if self.filepath.exists() else {}


class TensorBoardLogs(File):
    """Loss by epoch: one TensorBoard run for each entry."""

    def read(self) -> list[Path]:
        return sorted(self.filepath.rglob("events.*"))

    def write(self, data: dict[str, list[list[float]]]) -> None:
        shutil.rmtree(self.filepath, ignore_errors=True)
        for name, history in data.items():
            from torch.utils.tensorboard import SummaryWriter

            with SummaryWriter(str(self.filepath / name)) as writer:
                for epoch, training, validation in history:
                    writer.add_scalar("loss/training", training, int(epoch))
                    writer.add_scalar("loss/validation", validation, int(epoch))
