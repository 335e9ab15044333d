"""The family's settings and cost. PyTorch is imported only when a fit needs it."""

from assay.learning.families.family import Family, FitData, FitResult, Hyperparameters
from assay.learning.families.tabm import network  # noqa: F401 - stored files may hold its type
from assay.learning.shape import TableShape


def fit_tabm(data: FitData, settings: Hyperparameters) -> FitResult:
    from assay.learning.families.tabm.training import train

    return train(data, settings)


def _cost(shape: TableShape, settings: Hyperparameters) -> float:
    width, batch = settings["width"], min(settings["batch_size"], shape.rows)
    weights = width * (shape.width * settings["embedding"] + width * (settings["depth"] - 1))
    usual_epochs = shape.task.pick(classifier=25, regressor=60)
    steps = min(settings["epochs"], usual_epochs) * (shape.rows / batch + 1)
    return steps * (1e-3 + settings["members"] * batch * weights * 1.2e-10)


TORCH = Family(
    fit_tabm,
    _cost,
    complexity=8,
    defaults={
        "members": 8,
        "width": 96,
        "depth": 2,
        "embedding": 6,
        "pieces": 24,
        "dropout": 0.1,
        "learning_rate": 0.005,
        "weight_decay": 0.01,
        "batch_size": 128,
        "epochs": 100,
        "patience": 8,
        "device": "auto",
    },
    capacity=("width", [4, 16, 64, 128]),
)
