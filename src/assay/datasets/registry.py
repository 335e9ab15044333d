"""Datasets that live in MLflow: champions, versions, their checks, and the use of test rows."""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset

from assay.datasets.files import JsonFile
from assay.errors import AssayError
from assay.evaluation.champion import Champion, Incumbent
from assay.evaluation.training_archive import TrainingArchive
from assay.model.model import Model
from assay.model.model_file import load_model
from assay.model.usual_skill import UsualSkill
from assay.monitoring.history import PastCheck
from assay.parameters.flags import is_exported
from assay.tables.example import TARGET
from assay.text.names import header_key
from assay.tracking.registry import Registry, registry_name
from assay.tracking.store import TEST_ROWS_TAG, Store
from assay.tracking.submission import Submission


class InStore(AbstractDataset):
    def __init__(
        self,
        path: str,
        uri: str | None,
        credentials: dict[str, str],
        metadata: dict[str, Any] | None = None,
    ) -> None:
        self.store = Store(Path(path), uri, credentials)
        self.metadata = metadata

    def save(self, data: Any) -> None:
        raise NotImplementedError("This dataset is only read.")

    def _describe(self) -> dict[str, Any]:
        return {"filepath": str(self.store)}


class Champions(InStore):
    """The champions that this run could replace, by the name of their model.

    Without a name, a model is called after its target, which only the table spells exactly. And
    commands that use a version need no name where there is only one model.
    """

    def __init__(self, name: str | None, target: str | None, **store: Any) -> None:
        super().__init__(**store)
        self.name, self.target = name, target or TARGET

    def load(self) -> dict[str, Champion]:
        return self._champions

    @cached_property
    def _champions(self) -> dict[str, Champion]:
        """Read once, so that a run inherits from the very champion that it is compared with."""
        names = Registry(self.store, name=None).names()
        if self.name or len(names) > 1:
            wanted = header_key(registry_name(self.name or self.target))
            names = [name for name in names if header_key(name) == wanted]
        champions = {name: self._champion(Registry(self.store, name)) for name in names}
        return {name: champion for name, champion in champions.items() if champion}

    def _champion(self, registry: Registry) -> Champion | None:
        if (version := registry.champion()) is None:
            return None
        incumbent: Incumbent | str
        try:
            model, archive = registry.load(version), registry.training_archive(version)
            incumbent = Incumbent(model, archive.tested or model, UsualSkill.of(archive.held))
        except AssayError as error:
            incumbent = str(error)
        return Champion(str(version.version), version.run_id, incumbent)


class OfAVersion(InStore):
    """What belongs to the version that --model names. That may be an export, with no store."""

    def __init__(self, name: str | None, model: str, **store: Any) -> None:
        super().__init__(**store)
        self.registry, self.model = Registry(self.store, name), model


class ModelInUse(OfAVersion):
    def load(self) -> Model:
        if is_exported(self.model):
            return load_model(Path(self.model))
        return self.registry.load(self.registry.find(self.model))


class MonitoringLog(OfAVersion):
    """The checks of all versions of the model. An export keeps none."""

    def load(self) -> list[PastCheck]:
        if is_exported(self.model):
            return []
        name = self.registry.name
        from assay.tracking.checks import past_checks

        with self.store.explained():
            return past_checks(self.store, name)

    def save(self, data: tuple[PastCheck, list[Path]]) -> None:
        if is_exported(self.model):
            return
        name = self.registry.name
        from assay.tracking.checks import record_check

        with self.store.explained():
            record_check(self.store, name, *data)


class VersionArchive(OfAVersion):
    """A registered version, and what it kept of its training."""

    def load(self) -> tuple[Model, TrainingArchive]:
        if is_exported(self.model):
            raise AssayError(
                f"{self.model} is an export, which has no validation rows to work from. "
                "Give --model its version in the workspace."
            )
        version = self.registry.to_start_from(self.model)
        archive = self.registry.training_archive(version)
        # A model can be renamed in MLflow.
        receipt = archive.summary.receipt | {"name": self.registry.name}
        summary = replace(archive.summary, receipt=receipt)
        return self.registry.load(version), replace(archive, summary=summary)


class TestLedger(InStore):
    """How often each set of test rows was evaluated: here, or by a whole team if that is more."""

    @property
    def _file(self) -> JsonFile:
        return JsonFile(str(self.store.folder / "test_evaluations.json"))

    def _own_counts(self) -> dict[str, int]:
        return self._file.read() if self._file.exists() else {}

    def load(self) -> dict[str, int]:
        counts = Counter(self._own_counts())
        if self.store.uri:
            runs = self.store.runs_tagged(f"tags.`{TEST_ROWS_TAG}` LIKE '%'")
            counts |= Counter(run.data.tags[TEST_ROWS_TAG] for run in runs)
        return dict(counts)

    def save(self, data: dict[str, int]) -> None:
        self._file.write(self._own_counts() | data)


class NewVersion(InStore):
    """Saving registers a version. Loading tells what became of it."""

    def load(self) -> Any:
        return self._registered

    def save(self, data: Submission) -> None:
        self.store.connect()
        from assay.tracking.registering import register

        with self.store.explained():
            registered = register(self.store, data)
        artifacts = {file.name: self._in_workspace(file) for file in data.files}
        self._registered = registered | {"artifacts": artifacts}

    def _in_workspace(self, file: Path) -> str:
        workspace = self.store.folder.parent
        return (file.relative_to(workspace) if file.is_relative_to(workspace) else file).as_posix()


class RunMeta(InStore):
    """run_meta.json, which names the version and so reaches its MLflow run last."""

    def __init__(self, filepath: str, **store: Any) -> None:
        super().__init__(**store)
        self.file = JsonFile(filepath)

    def load(self) -> dict[str, Any]:
        return dict(self.file.read())

    def save(self, data: dict[str, Any]) -> None:
        self.file.write(data)
        with self.store.explained():
            self.store.client.log_artifact(data["run_id"], str(self.file.filepath))
