"""Finding, loading, listing, promoting and exporting a model's registered versions."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from assay.errors import AssayError, quoted, suggestion
from assay.evaluation.training_archive import TrainingArchive
from assay.model.model import Model
from assay.model.model_file import DATA_FOLDER, FILE_NAME, load_model
from assay.model.registration import Registration
from assay.parameters.trees import Tree
from assay.parameters.versions import VersionSettings
from assay.storage import archive
from assay.tracking.store import Store

CHAMPION = "champion"
MODEL_FOLDER, ARCHIVE_FILE, RUN_META_FILE = "model", "study.assay", "run_meta.json"
LISTED_TAGS = ("table", "model", "test", "threshold", "gate")

Version = Any  # MLflow's ModelVersion


def registry_name(name: str) -> str:
    """Without the characters that have a meaning in `models:/name@alias` or in a search."""
    return re.sub(r"[/\\:@#?%'\"`]+", "_", name).strip(" .")[:200] or "model"


def _registration(version: Version) -> Registration:
    """From the registry itself, where a model can be renamed."""
    return Registration(version.name, int(version.version))


class Registry:
    def __init__(self, store: Store, name: str | None) -> None:
        self.store, self._asked = store, name and registry_name(name)

    @cached_property
    def _models(self) -> dict[str, Any]:
        with self.store.explained():
            found = self.store.client.search_registered_models(
                "tags.assay = 'true'", max_results=1000
            )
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
        return self.store.client.get_model_version(self.name, str(number)) if number else None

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

    def to_start_from(self, which: str) -> Version:
        """For a new version. While there is no champion, the latest stands in."""
        if which == CHAMPION:
            return self.champion() or self.find("latest")
        return self.find(which)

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
                described = f"The file {artifact} of version {version.version}"
                raise AssayError(str(error).replace(path, described)) from error

    def load(self, version: Version) -> Model:
        with self._fetched(version, f"{MODEL_FOLDER}/{DATA_FOLDER}/{FILE_NAME}") as path:
            model = replace(load_model(path), registration=_registration(version))
        if model.settings is None:
            settings = VersionSettings.of(
                self._recorded_parameters(version), from_files={}, from_flags={}
            )
            model = replace(model, settings=settings)
        return model

    def _recorded_parameters(self, version: Version) -> Tree:
        """Format 1 kept a version's settings beside its model."""
        try:
            with self._fetched(version, RUN_META_FILE) as path:
                return json.loads(path.read_text(encoding="utf-8"))["parameters"]
        except AssayError:
            # That file came last, so a run that was killed at its very end has none.
            return self.training_archive(version).summary.receipt["parameters"]

    def training_archive(self, version: Version) -> TrainingArchive:
        with self._fetched(version, ARCHIVE_FILE) as path:
            return archive.load(path)

    def export(self, version: Version, folder: Path) -> Path:
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise AssayError(f"{folder} already holds something. Export to a new or empty folder.")
        with self._fetched(version, MODEL_FOLDER) as path:
            shutil.copytree(path, folder, dirs_exist_ok=True)
        _registration(version).write(folder / DATA_FOLDER)
        return folder

    def promote(self, version: Version) -> str:
        self.load(version)
        earlier = self.champion()
        self.store.client.set_registered_model_alias(self.name, CHAMPION, version.version)
        self.store.client.set_model_version_tag(
            self.name, version.version, "promoted_by_hand", "yes"
        )
        message = f'Version {version.version} of "{self.name}" is the champion.'
        if version.tags.get("gate") != "passed":
            message += " It had failed its gate."
        if earlier:
            message += f" `assay promote {earlier.version}` rolls back."
        return message

    def listing(self) -> pd.DataFrame:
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
