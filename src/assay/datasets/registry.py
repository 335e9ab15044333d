"""Datasets that live in MLflow: the champion, the count of test evaluations, and new versions."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset

from assay.datasets.files import JsonFile
from assay.errors import AssayError
from assay.flags import is_exported
from assay.model.model import Model
from assay.model.model_file import load_model
from assay.model.rivalry import Champion
from assay.model.run import Run
from assay.model.study import Study
from assay.tracking.registry import Registry, registry_name
from assay.tracking.store import TEST_ROWS_TAG, Store


class InStore(AbstractDataset):
    def __init__(
        self,
        path: str,
        uri: str | None,
        credentials: dict[str, str],
        metadata: dict[str, Any] | None = None,
        **options: Any,
    ) -> None:
        self.store, self.metadata, self.options = (
            Store(Path(path), uri, credentials),
            metadata,
            options,
        )

    def save(self, data: Any) -> None:
        raise NotImplementedError("This dataset is only read.")

    def _describe(self) -> dict[str, Any]:
        return {"filepath": str(self.store)}


class CurrentChampion(InStore):
    """A loader by name, since a model is named after a target that the table spells."""

    def load(self) -> Callable[[str], Champion | None]:
        def champion(name: str) -> Champion | None:
            registry = Registry(self.store, name)
            if (version := registry.champion()) is None:
                return None
            try:
                return Champion(str(version.version), version.run_id, registry.load(version))
            except AssayError as error:
                return Champion(str(version.version), version.run_id, str(error))

        return champion


class ChampionStudy(InStore):
    """The champion and the evidence behind it, or the latest version's while there is none."""

    def load(self) -> tuple[Model, Study]:
        registry = Registry(self.store, self.options["name"])
        version = registry.champion() or registry.find("latest")
        study = registry.study(version)
        return registry.load(version), replace(
            study, receipt=study.receipt | {"name": registry.name}
        )


class ModelInUse(InStore):
    """A registered version or an exported folder."""

    def load(self) -> Model:
        if is_exported(self.options["model"]):
            return load_model(Path(self.options["model"]))
        registry = Registry(self.store, self.options["name"])
        return registry.load(registry.find(self.options["model"]))


class TestLedger(InStore):
    """How often test rows were evaluated: by this workspace, or by a whole team if that is more."""

    def _counts(self) -> tuple[JsonFile, dict[str, int]]:
        file = JsonFile(str(self.store.folder / "test_evaluations.json"))
        return file, file.read() if file.exists() else {}

    def load(self) -> Callable[[str], int]:
        def uses(identity: str) -> int:
            registered = self.store.runs_tagged(f"tags.`{TEST_ROWS_TAG}` = '{identity}'")
            return max(self._counts()[1].get(identity, 0), len(registered))

        return uses

    def save(self, data: dict[str, int]) -> None:
        file, counts = self._counts()
        file.write(counts | data)


class NewVersion(InStore):
    """Saving registers the run, with a copy of its files. Loading tells what became of it."""

    def load(self) -> Any:
        return self.registered

    def save(self, data: tuple[str, Run]) -> None:
        self.store.connect()
        from assay.tracking.registering import register

        name, run = data
        workspace = self.store.folder.parent
        files = [workspace / path for path in self.options["files"]]
        with self.store.explained():
            registered = register(self.store, registry_name(name), run, files)
        self.registered = registered | {
            "artifacts": {Path(p).name: p for p in self.options["files"]}
        }


class RunMeta(InStore):
    """run_meta.json, which names the version and so reaches its MLflow run last."""

    @property
    def file(self) -> JsonFile:
        return JsonFile(self.options["filepath"])

    def load(self) -> dict[str, Any]:
        return dict(self.file.load())

    def save(self, data: dict[str, Any]) -> None:
        self.file.write(data)
        with self.store.explained():
            self.store.client.log_artifact(data["run_id"], self.options["filepath"])
