"""What a column's name suggests. A hint settles only what the rows leave open."""

from assay.text.names import words

# In order of preference, where a table has several.
GROUP_WORDS = (
    *("batch", "lot", "job", "mix", "charge", "melt", "heat", "cast", "coil", "wafer"),
    *("run", "order", "group", "specimen", "subject"),
)
# These name a kind of work as often as one piece of it.
LOOSE_GROUP_WORDS = {"job", "mix", "run", "order", "group", "subject"}
# These name a measurement as often as a group, so a column of numbers needs "heat_no" or such.
MEASUREMENT_WORDS = {"heat", "charge", "mix", "melt", "run", "order", "group", "coil"}
ID_WORDS = {"id", "uid", "uuid", "guid", "serial", "sn", "barcode", "index", "key"}
NUMBERING_WORDS = {"no", "nr", "num", "number", "code", "name", "#"}
PART_WORDS = {"serial", "sn", "part", "piece", "item", "unit", "sample"}
EQUIPMENT_WORDS = {
    *("machine", "cavity", "supplier", "vendor", "operator", "line", "station", "tool", "die"),
    *("mould", "mold", "press", "spindle", "nozzle", "head", "fixture", "nest", "chamber"),
    *("position", "slot", "shift", "crew", "product", "recipe", "plant", "site", "tester"),
}
DATE_WORDS = {"date", "datum", "timestamp", "datetime"}
CLOCK_WORDS = DATE_WORDS | {"time", "epoch", "unix", "ts"}
STEP_WORDS = {
    *("step", "time", "timestamp", "t", "index", "sample", "reading", "point", "tick", "elapsed"),
    *("wavelength", "wavenumber", "frequency"),
}
STEP_UNITS = {"s", "sec", "seconds", "ms", "us", "µs", "min", "h", "nm", "cm", "hz", "khz"}
COUNTER_WORDS = {"counter", "uptime", "odometer", "timestamp"}
CLASS_WORDS = {"class", "label", "fault", "type", "category", "code", "mode", "state", "grade"}
COUNT_WORDS = {"count", "counts", "qty", "quantity", "total", "n"}


def stem(name: str) -> list[str]:
    """The words without a closing "id" or "no"."""
    parts = words(name)
    return parts[:-1] if is_numbered(name) else parts


def is_numbered(name: str) -> bool:
    return bool(set(words(name)[-1:]) & (ID_WORDS | NUMBERING_WORDS))


def names_a_group(name: str) -> bool:
    return bool(set(stem(name)[-1:]) & set(GROUP_WORDS))


def names_equipment(name: str) -> bool:
    return bool(set(stem(name)[-1:]) & EQUIPMENT_WORDS)


def mentions(name: str, vocabulary: set[str]) -> bool:
    return bool(set(words(name)) & vocabulary)


def names_a_row(name: str) -> bool:
    return is_numbered(name) or bool(
        set(words(name)[-1:]) & (PART_WORDS | {"unnamed", "row", "column"})
    )


def names_a_step(name: str) -> bool:
    """Of a curve, such as "time_ms" or "wavelength [nm]", and unlike "sample_temp"."""
    return mentions(name, STEP_WORDS) and set(stem(name)) <= STEP_WORDS | STEP_UNITS


def names_a_counter(name: str) -> bool:
    """Such as "running_hours", and unlike "cure_hours"."""
    is_summed = mentions(name, {"running", "operating", "elapsed", "cumulative"})
    return mentions(name, COUNTER_WORDS) or (
        is_summed and mentions(name, {"hours", "hrs", "h", "time"})
    )
