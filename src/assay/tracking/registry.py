"""Finding, loading, listing, promoting and exporting a model's registered versions."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from assay import storage
from assay.errors import AssayError, quoted, suggestion
from assay.model.model import Model
from assay.model.model_file import FILE_NAME, load_model
from assay.model.study import Study
from assay.tracking.store import Store
from assay.workspace import Workspace

CHAMPION = "champion"
MODEL_FOLDER, STUDY_FILE = "model", "study.assay"

Version = Any  # MLflow's ModelVersion


def registry_name(name: str) -> str:
    """Without the characters that have a meaning in `models:/name@alias` or in a search."""
    return re.sub(r"[/\\:@#?%'\"`]+", "_", name).strip(" .")[:200] or "model"


class Registry:
    def __init__(self, store: Store, name: str | None) -> None:
        self.store, self._asked = store, name and registry_name(name)

    @cached_property
    def _models(self) -> dict[str, Any]:
        with self.store.explained():
            found = self.store.client.search_registered_models("tags.assay = 'true'", 1000)
        return {model.name: model for model in found}

    def names(self) -> list[str]:
        return sorted(self._models)

    @cached_property
    def name(self) -> str:
        names = self.names()
        if not names:
            raise AssayError(f"{self.store} holds no model yet. Run `assay train` first.")
        if self._asked and self._asked not in names:
            hint = suggestion(self._asked, names)
            raise AssayError(f'{self.store} holds no model "{self._asked}" (--name). {hint}')
        if not self._asked and len(names) > 1:
            raise AssayError(f"{self.store} holds {quoted(names)}. Choose one with --name.")
        return self._asked or names[0]

    def versions(self, name: str) -> list[Version]:
        found = self.store.client.search_model_versions(f"name = '{name}'")
        return sorted(found, key=lambda version: -int(version.version))

    def champion(self) -> Version | None:
        if self._asked and self._asked not in self._models:
            return None
        number = self.store.client.get_registered_model(self.name).aliases.get(CHAMPION)
        return number and self.store.client.get_model_version(self.name, str(number))

    def find(self, which: str) -> Version:
        if which == CHAMPION and (champion := self.champion()):
            return champion
        versions = {str(version.version): version for version in self.versions(self.name)}
        if not versions:
            raise AssayError(f'"{self.name}" has no version yet. Run `assay train` first.')
        latest = next(iter(versions))
        if which == CHAMPION:
            raise AssayError(
                f'"{self.name}" has no champion: no version was promoted, and `assay runs` says '
                f"why. Use --model latest, or `assay promote {latest}`."
            )
        if which != "latest" and which not in versions:
            raise AssayError(
                f'"{self.name}" has no version "{which}". Use champion, latest, or a number '
                f"up to {latest}."
            )
        return versions[latest if which == "latest" else which]

    @contextmanager
    def _fetched(self, version: Version, artifact: str) -> Iterator[Path]:
        with TemporaryDirectory() as folder:
            try:
                path = self.store.client.download_artifacts(version.run_id, artifact, folder)
            except Exception as error:
                raise AssayError(
                    f"Version {version.version} in {self.store} lacks its file {artifact}. "
                    "Restore it, or use another version."
                ) from error
            try:
                yield Path(path)
            except AssayError as error:
                place = f"The file {artifact} of version {version.version}"
                raise AssayError(str(error).replace(path, place)) from error

    def load(self, version: Version) -> Model:
        with self._fetched(version, f"{MODEL_FOLDER}/data/{FILE_NAME}") as path:
            return load_model(path)

    def study(self, version: Version) -> Study:
        with self._fetched(version, STUDY_FILE) as path:
            return storage.load(path)

    def export(self, version: Version, folder: Path) -> Path:
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise AssayError(f"{folder} already holds something. Export to a new or empty folder.")
        with self._fetched(version, MODEL_FOLDER) as path:
            shutil.copytree(path, folder, dirs_exist_ok=True)
        return folder

    def promote(self, version: Version) -> str:
        self.load(version)
        earlier = self.champion()
        self.store.client.set_registered_model_alias(self.name, CHAMPION, version.version)
        self.store.client.set_model_version_tag(
            self.name, version.version, "promoted_by_hand", "yes"
        )
        undo = f" `assay promote {earlier.version}` rolls back." if earlier else ""
        overridden = " It had failed its gate." * (version.tags.get("gate") != "passed")
        return f'Version {version.version} of "{self.name}" is the champion.{overridden}{undo}'

    def listing(self) -> pd.DataFrame:
        home = Workspace(self.store.folder.parent)
        if home.exists:
            with suppress(AssayError), home.locked():
                self.store.close_abandoned_runs()
        records = []
        for name in [self.name] if self._asked else self.names():
            champion = str(self._models[name].aliases.get(CHAMPION))
            for version in self.versions(name):
                made = datetime.fromtimestamp(version.creation_timestamp / 1000)
                records.append(
                    {
                        "name": name,
                        "version": int(version.version),
                        "alias": CHAMPION if str(version.version) == champion else "",
                        "trained": f"{made:%Y-%m-%d %H:%M}",
                        **{key: version.tags.get(key, "") for key in LISTED_TAGS},
                    }
                )
        return pd.DataFrame(records)


LISTED_TAGS = ("table", "model", "test", "threshold", "gate")
