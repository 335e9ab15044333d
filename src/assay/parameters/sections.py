"""The types of all settings. Their defaults and meanings stand once, in conf/base."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from assay.errors import AssayError, suggestion


def _as_list(value: Any) -> list[Any]:
    values = value if isinstance(value, list | tuple) else [value]
    # YAML reads an unquoted yes or true as a boolean.
    return [str(entry).lower() if isinstance(entry, bool) else entry for entry in values]


def _as_range(value: Any) -> Any:
    """From Python's (450, None), or from the {450: None} that YAML makes of `450:`."""
    if isinstance(value, dict) and len(value) == 1:
        (value,) = value.items()
    if isinstance(value, list | tuple):
        return ":".join("" if end is None else str(end) for end in value)
    return value


def _without_nulls(entries: Any) -> Any:
    """Layers merge key by key, so null is how a later one takes a key out."""
    if not isinstance(entries, dict):
        return entries
    return {key: value for key, value in entries.items() if value is not None}


SECONDS_IN_AN_HOUR = 3600

Share = Annotated[float, Field(gt=0, lt=1)]
Names = Annotated[list[str], BeforeValidator(_as_list)]
Effort = Literal["quick", "standard", "thorough"]
Duplicates = Literal["agree", "first", "last"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else []:
            if key not in cls.model_fields:
                homes = [name for name, part in SECTIONS.items() if key in part.model_fields]
                moved = f'Did you mean "{homes[0]}.{key}"?' if homes else None
                hint = moved or suggestion(str(key), cls.model_fields)
                raise ValueError(f'there is no key "{key}". {hint}')
        return given


class ComputeSettings(Section):
    workers: PositiveInt | None
    cluster: str | None
    slurm: dict[str, Any]
    time_limit: PositiveFloat | None
    cache_megabytes: Annotated[int, Field(ge=0)]

    @model_validator(mode="after")
    def _refuse_a_misread_clock(self) -> Self:
        # In a YAML file, 4:00:00 is the number 14400, which Slurm would take for minutes.
        walltime = self.slurm.get("walltime")
        if isinstance(walltime, int) and walltime >= SECONDS_IN_AN_HOUR:
            raise ValueError(f'slurm.walltime reads as {walltime}. Put it in quotes: "4:00:00".')
        return self


class TrackingSettings(Section):
    uri: str | None


class DataGenerationSettings(Section):
    recipe: Literal["weld_line", "weld_cell", "textbook"]
    rows: Annotated[int, Field(ge=20)]
    failure_rate: Share
    batch_effect: Annotated[float, Field(ge=0)]
    drift: float
    missing: Annotated[float, Field(ge=0, lt=1)]


class TableSettings(Section):
    path: str | None
    query: str | None
    test_path: str | None
    joins: Names
    curves: str | None


class ReadingSettings(Section):
    sheet: int | str | None
    header_row: PositiveInt | None
    encoding: str | None
    delimiter: Annotated[str, Field(pattern=r"^[\t -~]$")] | None
    decimal: Literal["point", "comma"] | None
    day_first: bool | None

    @classmethod
    def automatic(cls) -> Self:
        return cls.model_validate(dict.fromkeys(cls.model_fields))

    def for_other_tables(self) -> Self:
        """These describe the plant. The others describe the layout of one file."""
        of_one_file = dict.fromkeys(("sheet", "header_row", "delimiter"))
        return self.model_copy(update=of_one_file)


class IngestionSettings(Section):
    target: str | None
    task: Literal["binary", "multiclass", "regression"] | None
    spec: Annotated[str | None, BeforeValidator(_as_range)]
    positive: Names
    negative: Names
    group: Literal[False] | str | None
    time: Literal[False] | str | None
    ids: Names
    drop: Names
    keep: Names
    categories: Names
    join_on: Names
    within: str | None
    duplicates: Duplicates
    per: str | None
    step: Literal[False] | str | None
    history: bool
    unit: str | None
    earlier_roles: dict[str, Literal["feature", "id", "group", "time", "unusable"]]
    earlier_labels: list[str]
    derived: dict[str, str]
    gap_codes: Literal[False] | dict[str, Annotated[list[float], BeforeValidator(_as_list)]]


class SplittingSettings(Section):
    strategy: Literal["auto", "stratified", "grouped", "time"]
    test_size: Annotated[float, Field(gt=0, le=0.5)] | None
    validation: Literal["auto", "kfold", "single"]
    validation_size: Annotated[float, Field(gt=0, lt=0.5)]
    folds: Annotated[int, Field(ge=2, le=50)] | None
    stratify_on_target: bool
    stratify_on: Names
    trust: bool


class ModellingSettings(Section):
    effort: Effort
    metric: str | None
    imbalance: Literal["none", "weights", "oversample", "undersample"]
    early_stopping: bool
    candidates: dict[str, dict[str, Any]]
    extra_candidates: dict[str, dict[str, Any]]


class SearchRange(Section):
    low: int | float
    high: int | float
    log: bool = False
    step: int | float | None = None

    @model_validator(mode="after")
    def _check_ends(self) -> Self:
        if self.low > self.high or (self.log and (self.low <= 0 or self.step)):
            raise ValueError("low must not exceed high, and log needs a low above 0 and no step")
        return self


class TuningSettings(Section):
    sampler: Literal["tpe", "random", "grid"]
    trials: Annotated[int, Field(ge=0)] | None
    candidate: str | None
    pruning: bool
    spaces: dict[str, dict[str, SearchRange | list[Any] | None]]


class EnsemblesSettings(Section):
    methods: list[Literal["blend", "stack"]]
    choose: str
    calibrate: bool
    refit: bool | None
    refit_all: bool


class Requirement(Section):
    min: float | None = None
    max: float | None = None

    @model_validator(mode="before")
    @classmethod
    def _refuse_a_bare_number(cls, given: Any) -> Any:
        if isinstance(given, int | float):
            raise ValueError(f"write {{min: {given}}} or {{max: {given}}}.")
        return given

    @model_validator(mode="after")
    def _check_ends(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("a requirement needs a min, a max or both.")
        return self


class EvaluationSettings(Section):
    threshold: str
    confidence: Annotated[float, Field(ge=0.5, lt=1)]
    coverage: Annotated[float, Field(ge=0.5, lt=1)]
    defect_rate: Share | None
    problem: str | None
    unit: str
    requirements: Annotated[dict[str, Requirement], BeforeValidator(_without_nulls)]
    promotion: Literal["auto", "manual"]


class InferenceSettings(Section):
    table: str | None
    query: str | None
    joins: Names
    curves: str | None
    out: str
    model: str
    explain: bool
    audit: Share | None


class MonitoringSettings(Section):
    out: str
    drift_size: PositiveFloat
    false_alarms: Share


class WindowSettings(Section):
    adjust: Names
    aim: str | None
    out: str


class WhatIfSettings(Section):
    changes: Names
    out: str


class Parameters(Section):
    seed: Annotated[int, Field(ge=0, lt=2**30)]
    name: str | None
    use_saved_flags: bool
    retrain: bool
    compute: ComputeSettings
    tracking: TrackingSettings
    data_generation: DataGenerationSettings
    table: TableSettings
    reading: ReadingSettings
    ingestion: IngestionSettings
    splitting: SplittingSettings
    modelling: ModellingSettings
    tuning: TuningSettings
    ensembles: EnsemblesSettings
    evaluation: EvaluationSettings
    inference: InferenceSettings
    monitoring: MonitoringSettings
    window: WindowSettings
    whatif: WhatIfSettings

    @classmethod
    def checked(cls, given: dict[str, Any]) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            key = ".".join(str(part) for part in first["loc"] if "[" not in str(part))
            where = f" at {key}" if key else ""
            reason = first["msg"].removeprefix("Value error, ")
            if first["type"] != "value_error":
                reason = f"{reason[0].lower()}{reason[1:]}, not {first['input']!r:.80}."
            raise AssayError(f"In the settings{where}: {reason}") from None


SECTIONS: dict[str, type[Section]] = {
    name: field.annotation
    for name, field in Parameters.model_fields.items()
    if isinstance(field.annotation, type)
    and not get_args(field.annotation)
    and issubclass(field.annotation, Section)
}
