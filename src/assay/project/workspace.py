"""A workspace: a small Kedro project with its own settings, data and MLflow store."""

import os
import re
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import yaml
from filelock import FileLock, Timeout

from assay.errors import AssayError
from assay.parameters.trees import Tree, without_logins
from assay.storage.files import PARTIAL_SUFFIX, write_text

DEFAULT_NAME = "assay-workspace"
_PACKAGE = Path(__file__).parents[1]
# A wheel carries conf inside the package. In the source tree it stands beside src.
PACKAGED_CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"

_PROJECT_FILES = {
    "pyproject.toml": (
        '[tool.kedro]\npackage_name = "assay"\nproject_name = "Assay"\n'
        'kedro_init_version = "1.7.0"\nsource_dir = "."\n'
    ),
    ".telemetry": "consent: false\n",
    ".gitignore": (
        "/conf/local/\n/data/\n/mlflow/\n/monitoring/\n/window/\n.viz/\n.assay.lock\n__pycache__/\n"
    ),
}
_SETTINGS_HEADER = "# Assay's defaults. To change one, uncomment it and its section.\n\n"


@dataclass(frozen=True)
class Workspace:
    path: Path

    @classmethod
    def find(cls, given: str | Path | None, *, to_train: bool = False) -> "Workspace":
        if given:
            return cls(Path(given).expanduser().resolve())
        here, default = cls(Path.cwd()), cls(Path.cwd() / DEFAULT_NAME)
        if not here.exists:
            return default
        if not (here.path / "src" / "assay").is_dir():
            return here
        # `assay train` leaves the checkout alone. Other commands follow the latest training.
        return default if to_train else max(here, default, key=Workspace._last_trained)

    @classmethod
    def trained(cls, given: str | Path | None, env: str | None) -> "Workspace":
        """An environment may name a team's server, which serves from anywhere."""
        workspace = cls.find(given)
        if not (workspace.exists or env or os.environ.get("KEDRO_ENV")):
            raise AssayError(
                f"{workspace.path} is no Assay workspace. Run `assay train` first, or give "
                "--workspace."
            )
        return workspace

    @property
    def exists(self) -> bool:
        try:
            project = tomllib.loads((self.path / "pyproject.toml").read_text(encoding="utf-8"))
        except (OSError, ValueError):
            return False
        return project.get("tool", {}).get("kedro", {}).get("package_name") == "assay"

    @property
    def store(self) -> Path:
        return self.path / "mlflow"

    @property
    def pipelines(self) -> Path:
        """Where `kedro pipeline create` puts a team's own."""
        return self.path / "assay" / "pipelines"

    @property
    def flags_file(self) -> Path:
        return self.path / "conf" / "local" / "flags.yml"

    def _last_trained(self) -> float:
        meta = self.path / "data" / "08_reporting" / "run_meta.json"
        return meta.stat().st_mtime if meta.exists() else 0

    def create(self) -> None:
        if re.search(r"[*?\[]", str(self.path)):
            raise AssayError(f"Kedro cannot work in {self.path}. Use a path without *, ? and [.")
        if not self.exists:
            needed = ("pyproject.toml", "conf", "data", "mlflow", "monitoring")
            if taken := [name for name in needed if (self.path / name).exists()]:
                raise AssayError(
                    f"{self.path} is no Assay workspace, and already holds {taken[0]}. Give "
                    "--workspace a new or empty folder."
                )
        for name, text in _PROJECT_FILES.items():
            if not (self.path / name).exists():
                write_text(self.path / name, text)
        if not (self.path / "conf" / "base").exists():
            files = sorted((PACKAGED_CONF / "base").glob("parameters*.yml"))
            defaults = "\n".join(file.read_text(encoding="utf-8") for file in files)
            commented = re.sub(r"(?m)^(?=[^#\n])", "# ", defaults)
            write_text(self.path / "conf" / "base" / "parameters.yml", _SETTINGS_HEADER + commented)
            shutil.copy(PACKAGED_CONF / "logging.yml", self.path / "conf")

    def saved_flags(self) -> Tree:
        if not self.flags_file.exists():
            return {}
        try:
            return dict(yaml.safe_load(self.flags_file.read_text(encoding="utf-8")) or {})
        except (yaml.YAMLError, ValueError, TypeError):
            raise AssayError(f"{self.flags_file} is damaged. Delete it.") from None

    def save_flags(self, flags: Tree) -> None:
        flags = {key: value for key, value in flags.items() if key != "use_saved_flags"}
        if "table" in flags:
            flags["table"] = without_logins(flags["table"])
        header = "# Written by `assay train`, and replaced by the next one.\n"
        write_text(
            self.flags_file, header + yaml.safe_dump(flags, allow_unicode=True, sort_keys=False)
        )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system releases the lock when its process dies, however that happens."""
        try:
            held = FileLock(self.path / ".assay.lock").acquire(blocking=False)
        except Timeout:
            raise AssayError(
                f"Another run is training in {self.path}. Wait for it, or use another --workspace."
            ) from None
        with held:
            for draft in (self.path / "data").glob(f"*/**/.*{PARTIAL_SUFFIX}"):
                # `predict` takes no lock, and may be writing.
                if not draft.name.startswith(".predictions"):
                    draft.unlink()
            yield
