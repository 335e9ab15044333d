"""The workspace's own SQLite store: creating it whole, and following it when it moves."""

import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

from assay.errors import AssayError
from assay.storage.files import replacing

DATABASE = "mlflow.db"
_LOCATIONS = {
    "experiments": ["artifact_location"],
    "runs": ["artifact_uri"],
    "model_versions": ["source", "storage_location"],
}
_creating: dict[Path, subprocess.Popen[bytes]] = {}


def database_uri(path: Path) -> str:
    return f"sqlite:///{quote(path.as_posix(), safe='/:')}"


def artifact_root(folder: Path) -> str:
    return (folder / "artifacts").as_uri()


def begin_creating(folder: Path) -> None:
    """MLflow's migrations take seconds, so another process runs them meanwhile."""
    if not (folder / DATABASE).exists() and folder not in _creating:
        command = [sys.executable, "-P", "-m", __name__, str(folder)]
        pipe = subprocess.PIPE
        _creating[folder] = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT
        )


def make_ready(folder: Path) -> None:
    begin_creating(folder)
    if process := _creating.pop(folder, None):
        with process:
            output = process.stdout.read().decode(errors="replace") if process.stdout else ""
        if not (folder / DATABASE).exists():
            reason = output.strip().rpartition("\n")[2]
            raise AssayError(f"The store in {folder} could not be made ({reason}). Check the disk.")
    try:
        _follow_move(folder)
    except sqlite3.Error as error:
        raise AssayError(f"{folder / DATABASE} does not open ({error}). Restore it.") from error


def _follow_move(folder: Path) -> None:
    """MLflow stores absolute locations. A copy must use its own files, not the original's."""
    with closing(sqlite3.connect(folder / DATABASE, timeout=30)) as database, database:
        first = "SELECT artifact_location FROM experiments WHERE experiment_id = 0"
        (location,) = database.execute(first).fetchone()
        old, new = location.removesuffix("/0"), artifact_root(folder)
        if old == new:
            return
        for table, columns in _LOCATIONS.items():
            for column in columns:
                update = f"UPDATE {table} SET {column} = replace({column}, ?, ?)"
                database.execute(update, (f"{old}/", f"{new}/"))


def _create(folder: Path) -> None:
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore
    from sqlalchemy import Engine, event

    # The draft is no store until it is complete, so no step of the way needs to reach the disk.
    event.listen(Engine, "connect", lambda link, _: link.execute("PRAGMA synchronous = OFF"))
    with replacing(folder / DATABASE) as draft:
        store = SqlAlchemyStore(database_uri(draft), artifact_root(folder))
        store.engine.dispose()
        with closing(sqlite3.connect(draft)) as database, database:
            location = f"{artifact_root(folder)}/0"
            database.execute("UPDATE experiments SET artifact_location = ?", (location,))
        if (folder / DATABASE).exists():
            raise SystemExit


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _create(Path(sys.argv[1]))
    os._exit(0)
