"""What became of the rows in a join, in words."""

from assay.errors import quoted
from assay.parameters.sections import Duplicates
from assay.tables.linking.joins import JoinCounts
from assay.tables.typing.attachments import Join
from assay.text.wording import counted

REPEATS: dict[Duplicates, str] = {
    "agree": "The cells on which they disagree count as empty",
    "first": "The first value was taken",
    "last": "The last value was taken",
}


def describe_join(table: str, join: Join, counts: JoinCounts, duplicates: Duplicates) -> str:
    how = [f"on {quoted(join.keys)}"] if join.keys else []
    how += [f"by the latest row before {quoted(join.time)}"] if join.time else []
    unmatched = f"{counts.rows - counts.matched:,} unmatched"
    if counts.unmatched_keys:
        unmatched += f" (such as {quoted(counts.unmatched_keys)})"
    sentences = [
        f"Joined {table} {' and '.join(how)}: {counts.matched:,} of {counted(counts.rows, 'row')} "
        f"matched, {unmatched}."
    ]
    if not join.time:
        sentences.append(
            f"It has {counted(counts.repeated_keys, 'duplicate key')}, and "
            f"{counted(counts.unused, 'key')} that no row asked for."
        )
    if counts.conflicts:
        sentences.append(
            f"The rows of {counted(len(counts.conflicts), 'key')} disagree, such as "
            f"{quoted(counts.conflicts[:3])}. {REPEATS[duplicates]} (ingestion.duplicates)."
        )
    return " ".join(sentences + counts.matches.remarks())


def is_uneventful(counts: JoinCounts) -> bool:
    is_odd = counts.conflicts or counts.matches.joined or counts.matches.parted
    return counts.matched == counts.rows and not is_odd
