import pandas as pd

from assay.parameters.sections import DataGenerationSettings
from assay.tables.example import weld_inspections
from assay.tables.example_cell import weld_cell


def generate_weld_inspections(
    settings: DataGenerationSettings, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The table, a lab's results and curves. Only one recipe has the last two."""
    if settings.recipe == "weld_cell":
        return weld_cell(settings, seed)
    return weld_inspections(settings, seed), pd.DataFrame(), pd.DataFrame()
