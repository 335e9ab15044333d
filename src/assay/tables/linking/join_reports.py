"""What became of the rows in a join, in words."""

from assay.errors import quoted
from assay.parameters.sections import Duplicates
from assay.tables.linking.joins import EXAMPLES, JoinedTable
from assay.text.wording import counted

REPEATS: dict[Duplicates, str] = {
    "agree": "The cells on which they disagree count as empty",
    "first": "The first value was taken",
    "last": "The last value was taken",
}


def describe_join(table: JoinedTable) -> str:
    join, counts = table.join, table.counts
    how = [f"on {quoted(join.keys)}"] if join.keys else []
    how += [f"by the latest row before {quoted(join.times.own[:1])}"] if join.times else []
    unmatched = f"{counts.rows - counts.matched:,} unmatched"
    if counts.unmatched_keys:
        unmatched += f" (such as {quoted(counts.unmatched_keys)})"
    sentences = [
        f"Joined {table.name} {' and '.join(how)}: {counts.matched:,} of "
        f"{counted(counts.rows, 'row')} matched, {unmatched}."
    ]
    if not join.times:
        keys = counted(len(table.values), "key")
        sentences.append(f"It has {keys}, {counts.repeated_keys:,} of them with duplicate rows.")
    if counts.conflicts:
        sentences.append(
            f"The rows of {counted(len(counts.conflicts), 'key')} disagree, such as "
            f"{quoted(counts.conflicts[:EXAMPLES])}. {REPEATS[table.duplicates]} "
            "(ingestion.duplicates)."
        )
    return " ".join(sentences + counts.spellings.remarks())


def is_uneventful(table: JoinedTable) -> bool:
    counts = table.counts
    return counts.matched == counts.rows and not (counts.conflicts or counts.spellings.remarks())
