"""Finished fits on disk, so that a broken run resumes. The cache changes no result."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from assay.errors import AssayError
from assay.learning.folds import FitJob, FoldFit
from assay.learning.training_data import TrainingData
from assay.storage import archive


@cache
def code_version() -> str:
    """Changes with Assay's code and with the libraries under it."""
    package = Path(__file__).parents[1]
    sources = b"".join(path.read_bytes() for path in sorted(package.rglob("*.py")))
    libraries = [version(name) for name in ("numpy", "scipy", "scikit-learn", "lightgbm")]
    return hashlib.sha256(sources + repr(libraries).encode()).hexdigest()


class FitCache:
    def __init__(self, folder: Path, megabytes: int) -> None:
        self.folder, self.most_bytes = folder, megabytes * 10**6

    def _path(self, data: TrainingData, job: FitJob) -> Path:
        spec = job.spec
        facts: list[object] = [data.digest, spec.family_name, sorted(spec.settings.items())]
        facts += [job.fold, job.seed, job.rounds, code_version()]
        if spec.family_name == "torch":
            facts.append(version("torch"))
        return self.folder / f"{hashlib.sha256(repr(facts).encode()).hexdigest()[:32]}.fit"

    def get(self, data: TrainingData, job: FitJob) -> FoldFit | None:
        path = self._path(data, job)
        if path.exists():
            # A damaged entry is only a fit to do again.
            with suppress(AssayError):
                os.utime(path)
                return archive.load(path)
        return None

    def put(self, data: TrainingData, job: FitJob, fit: FoldFit) -> None:
        if self.most_bytes and not fit.cut_short:
            archive.dump(fit, self._path(data, job))

    def trim(self) -> None:
        """Keep the most recently used fits that the size allows."""
        total = 0
        for path in sorted(self.folder.glob("*.fit"), key=lambda path: -path.stat().st_mtime):
            total += path.stat().st_size
            if total > self.most_bytes:
                path.unlink()
