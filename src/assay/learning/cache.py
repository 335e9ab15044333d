"""Finished fits on disk, so that a broken run resumes. The cache changes no result."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from assay import storage
from assay.errors import AssayError
from assay.learning.folds import FoldFit, Job
from assay.learning.problem import Problem


@cache
def code_version() -> str:
    """Changes with the learning code and with the libraries under it."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    libraries = [version(name) for name in ("numpy", "scipy", "scikit-learn", "lightgbm")]
    return hashlib.sha256(sources + repr(libraries).encode()).hexdigest()


class FitCache:
    def __init__(self, folder: Path, megabytes: int) -> None:
        self.folder, self.most_bytes = folder, megabytes * 10**6

    def _path(self, problem: Problem, job: Job) -> Path:
        recipe = job.recipe
        facts: list[object] = [problem.digest, recipe.family_name, sorted(recipe.settings.items())]
        facts += [job.fold, job.seed, job.rounds, code_version()]
        facts += [version("torch")] if recipe.family_name == "torch" else []
        return self.folder / f"{hashlib.sha256(repr(facts).encode()).hexdigest()[:32]}.fit"

    def get(self, problem: Problem, job: Job) -> FoldFit | None:
        path = self._path(problem, job)
        if path.exists():
            # A damaged entry is only a fit to do again.
            with suppress(AssayError):
                os.utime(path)
                return storage.load(path)
        return None

    def put(self, problem: Problem, job: Job, fit: FoldFit) -> None:
        if self.most_bytes and not fit.cut_short:
            storage.dump(fit, self._path(problem, job))

    def trim(self) -> None:
        """Keep the most recently used fits that the size allows."""
        total = 0
        for path in sorted(self.folder.glob("*.fit"), key=lambda path: -path.stat().st_mtime):
            total += path.stat().st_size
            if total > self.most_bytes:
                path.unlink()
