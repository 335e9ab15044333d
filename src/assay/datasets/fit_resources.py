"""What fitting nodes are handed: workers with a cache, outside candidates, and TensorBoard."""

import math
import shutil
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset

from assay.compute.opening import open_workers
from assay.datasets.files import File, StoredObject
from assay.learning.cache import FitCache
from assay.learning.candidates import Candidate
from assay.learning.fitter import Fitter
from assay.parameters.sections import ComputeSettings

# The rest of a time limit is kept for the test, the report and the registry.
FITTING_SHARE, CLOSING_SECONDS = 0.85, 1


class FitterDataset(AbstractDataset):
    """Workers, a deadline and the cache of finished fits. The clock starts at the first load."""

    def __init__(
        self, path: str, compute: dict[str, Any], metadata: dict[str, Any] | None = None
    ) -> None:
        self.folder = Path(path)
        self.compute = ComputeSettings.model_validate(compute)
        self.metadata = metadata
        self.on_progress: Callable[[int, int], None] = lambda done, total: None

    @cached_property
    def _fitter(self) -> Fitter:
        limit = self.compute.time_limit or math.inf
        deadline = time.time() + FITTING_SHARE * limit - CLOSING_SECONDS
        cache = FitCache(self.folder, self.compute.cache_megabytes)
        return Fitter(open_workers(self.compute), cache, deadline, self.on_progress)

    def load(self) -> Fitter:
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
