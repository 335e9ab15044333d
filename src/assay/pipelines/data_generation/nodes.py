import pandas as pd

from assay.parameters.sections import DataGenerationSettings
from assay.tables.example import weld_inspections


def generate_weld_inspections(settings: DataGenerationSettings, seed: int) -> pd.DataFrame:
    return weld_inspections(settings, seed)
