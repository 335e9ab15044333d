"""Flags only set parameters. This is the map between the two, in both directions."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

from assay.errors import AssayError
from assay.parameters.trees import Tree, nested

FLAGS = {
    "table": "table.path",
    "query": "table.query",
    "join": "table.joins",
    "curves": "table.curves",
    "on": "ingestion.join_on",
    "within": "ingestion.within",
    "per": "ingestion.per",
    "history": "ingestion.history",
    "unit": "ingestion.unit",
    "target": "ingestion.target",
    "spec": "ingestion.spec",
    "positive": "ingestion.positive",
    "negative": "ingestion.negative",
    "task": "ingestion.task",
    "group": "ingestion.group",
    "time": "ingestion.time",
    "id": "ingestion.ids",
    "drop": "ingestion.drop",
    "keep": "ingestion.keep",
    "split": "splitting.strategy",
    "trust_split": "splitting.trust",
    "test": "table.test_path",
    "metric": "modelling.metric",
    "threshold": "evaluation.threshold",
    "coverage": "evaluation.coverage",
    "refit_all": "ensembles.refit_all",
    "effort": "modelling.effort",
    "time_limit": "compute.time_limit",
    "cluster": "compute.cluster",
    "seed": "seed",
    "name": "name",
}


def from_flags(**flags: Any) -> Tree:
    given = {}
    for flag, value in flags.items():
        if isinstance(value, list | tuple):
            value = list(value) or None
        if value is not None:
            given[FLAGS[flag]] = value
    return nested(given)


class _TypedAsWritten(yaml.SafeLoader):
    """Numbers as in YAML 1.2. PyYAML takes 1e-4 for text, 4:00:00 for 14400 and 010 for 8."""

    yaml_implicit_resolvers = {  # noqa: RUF012 - PyYAML's own class attribute
        start: [(tag, form) for tag, form in forms if tag.endswith(("bool", "null"))]
        for start, forms in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


for _tag, _form in {
    "int": r"[-+]?(0|[1-9]\d*(_\d{3})*)$",
    "float": r"[-+]?((\d+\.\d*|\.\d+)([eE][-+]?\d+)?|\d+[eE][-+]?\d+|\.inf)$",
}.items():
    _TypedAsWritten.add_implicit_resolver(
        f"tag:yaml.org,2002:{_tag}", re.compile(_form), list("+-.0123456789")
    )


def parse_params(texts: Iterable[str]) -> Tree:
    """`a.b=1,c=[x, y]`: a comma starts a new setting only where a `key=` follows it."""
    settings = {}
    pairs = [pair for text in texts for pair in re.split(r",(?=\s*[\w.]+\s*=)", text)]
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise AssayError(f'--params takes key=value, not "{pair}". Try modelling.effort=quick.')
        try:
            settings[key.strip()] = yaml.load(value, _TypedAsWritten)
        except yaml.YAMLError:
            settings[key.strip()] = value
    return settings


def _changes(given: Tree, defaults: Tree, path: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in given.items():
        if isinstance(value, dict) and defaults.get(key):
            yield from _changes(value, defaults[key], f"{path}{key}.")
        elif value != defaults.get(key):
            yield path + key, value


def repeat_command(parameters: Tree, defaults: Tree) -> str:
    """The command that gives these parameters in any workspace."""
    changes = dict(_changes(parameters, defaults))
    changes.pop("use_saved_flags", None)
    if not (table := changes.pop("table.path", None)):
        listed = ",".join(f"{key}={json.dumps(value)}" for key, value in changes.items())
        return shlex.join(["kedro", "run", "--params", listed]) if listed else "kedro run"
    words = ["assay", "train", table]
    flag_of = {key: flag for flag, key in FLAGS.items()}
    for key, value in changes.items():
        if key in flag_of and value is True:
            words.append("--" + flag_of[key].replace("_", "-"))
        elif key in flag_of and value is not False:
            for each in value if isinstance(value, list) else [value]:
                words += ["--" + flag_of[key].replace("_", "-"), str(each)]
        else:
            words += ["--params", f"{key}={json.dumps(value, ensure_ascii=False)}"]
    return shlex.join(words)


def is_exported(model: object) -> bool:
    """Whether --model names a folder, as opposed to a registered version."""
    text = str(model)
    return text not in ("champion", "latest") and not text.isdigit() and Path(text).exists()
