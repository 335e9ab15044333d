"""Assay's own files: written whole or not at all, and free of pickle.

`archive` reads and writes the stored format, and `migrations` opens its earlier versions.
"""

from assay.storage.types import stored

__all__ = ["stored"]
