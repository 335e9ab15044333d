import pandas as pd

from assay.parameters import DataGeneration
from assay.tables.example import weld_inspections


def generate_weld_inspections(settings: DataGeneration, seed: int) -> pd.DataFrame:
    return weld_inspections(settings, seed)
