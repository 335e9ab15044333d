"""Training the `torch` family, in one process or in every rank of a `torchrun`."""

from collections.abc import Callable

import numpy as np
import torch
import torch.distributed as distributed
from torch import nn
from torch.nn import functional

from assay.learning.families.early_stopping import EarlyStopping
from assay.learning.families.family import FitData, FitResult, Hyperparameters
from assay.learning.families.tabm.network import SharedEnsemble, forward


def choose_device(name: str) -> torch.device:
    if name != "auto":
        return torch.device(name)
    if torch.cuda.is_available():
        return torch.device("cuda", torch.cuda.current_device())
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


class _Network(nn.Module):
    """Draws from its own generator, because other fits run in other threads at the same time."""

    def __init__(
        self, data: FitData, settings: Hyperparameters, random: np.random.Generator
    ) -> None:
        super().__init__()
        members, width, size = settings["members"], settings["width"], settings["embedding"]
        columns, outputs = data.x.shape[1], data.task.outputs
        edges = np.quantile(data.x, np.linspace(0, 1, settings["pieces"] + 1), axis=0).T
        spans = np.diff(edges)

        def uniform(shape: tuple[int, ...], *, inputs: int) -> np.ndarray:
            return random.uniform(-1, 1, shape) / np.sqrt(inputs)

        start = {
            "pieces": np.zeros((columns, settings["pieces"], size)),
            "straight": uniform((columns, size), inputs=1),
            "adapters": random.normal(size=(members, 1, columns * size)),
            "heads": uniform((members, width, outputs), inputs=width),
            "head_bias": np.zeros((members, 1, outputs)),
        }
        for layer, inputs in enumerate([columns * size, *[width] * (settings["depth"] - 1)]):
            start[f"layer{layer}"] = uniform((inputs, width), inputs=inputs)
            start[f"bias{layer}"] = uniform((width,), inputs=inputs)
        self.learned = nn.ParameterDict({name: _tensor(value) for name, value in start.items()})
        self.register_buffer("starts", _tensor(edges[:, :-1]))
        self.register_buffer("slopes", _tensor((spans > 1e-6) / np.maximum(spans, 1e-6)))

    def weights(self) -> dict[str, torch.Tensor]:
        return {**self.learned, "starts": self.starts, "slopes": self.slopes}

    def forward(self, x: torch.Tensor, dropout: dict[str, torch.Tensor]) -> torch.Tensor:
        return forward(x, self.weights() | dropout)


def _tensor(values: np.ndarray) -> torch.Tensor:
    return torch.tensor(values, dtype=torch.float32)


# By the task's objective. Outputs are shaped (members, rows, outputs), and y (members, rows).
_ROW_LOSSES: dict[str, Callable[[torch.Tensor, torch.Tensor], torch.Tensor]] = {
    "binary": lambda outputs, y: functional.binary_cross_entropy_with_logits(
        outputs[..., 0], y, reduction="none"
    ),
    "multiclass": lambda outputs, y: functional.cross_entropy(
        outputs.permute(0, 2, 1), y.long(), reduction="none"
    ),
    "l2": lambda outputs, y: functional.mse_loss(outputs[..., 0], y, reduction="none"),
}


def train(data: FitData, settings: Hyperparameters) -> FitResult:
    torch.set_num_threads(1)
    device, random = choose_device(settings["device"]), np.random.default_rng(data.seed)
    network = model = _Network(data, settings, random).to(device)
    rank, ranks = 0, 1
    if distributed.is_available() and distributed.is_initialized():
        rank, ranks = distributed.get_rank(), distributed.get_world_size()
        model = nn.parallel.DistributedDataParallel(network)
    rate, decay = settings["learning_rate"], settings["weight_decay"]
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=decay, fused=True)
    weights = np.ones(len(data.y)) if data.weights is None else data.weights
    x, y, weight = (_tensor(values).to(device) for values in (data.x, data.y, weights))
    masks = torch.Generator(device).manual_seed(data.seed + rank)
    kept = 1 - settings["dropout"]
    stopping = EarlyStopping(data, patience=settings["patience"])
    row_losses = _ROW_LOSSES[data.task.objective]

    for epoch in range(1, (data.rounds or settings["epochs"]) + 1):
        total = torch.zeros((), device=device)
        batches = np.array_split(random.permutation(len(y)), len(y) // settings["batch_size"] + 1)
        for batch in batches:
            # Every rank draws the same batch, and takes its own share of it.
            rows = torch.as_tensor(batch[rank::ranks], device=device)
            shape = (settings["members"], 1, settings["width"])
            dropout = {
                f"dropout{layer}": (torch.rand(shape, generator=masks, device=device) < kept) / kept
                for layer in range(settings["depth"])
            }
            targets = y[rows].expand(settings["members"], -1)
            loss = (row_losses(model(x[rows], dropout), targets) * weight[rows]).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            total += loss.detach()
        if stopping.record(
            epoch, total.item() / len(batches), _validation_loss(network, data, device)
        ):
            best = {
                name: value.detach().cpu().numpy().copy()
                for name, value in network.weights().items()
            }
        if stopping.should_stop(epoch):
            break
    return FitResult(SharedEnsemble(best), rounds=stopping.best_round, history=stopping.history)


@torch.no_grad()
def _validation_loss(network: _Network, data: FitData, device: torch.device) -> float | None:
    if data.valid_x is None or data.valid_y is None:
        return None
    pieces = _tensor(data.valid_x).to(device).split(1024)
    outputs = torch.cat([network(piece, {}).mean(dim=0) for piece in pieces])
    return data.task.raw_loss(data.valid_y, outputs.cpu().numpy())
