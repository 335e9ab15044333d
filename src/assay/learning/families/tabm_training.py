"""Training the `torch` family, in one process or in every rank of a `torchrun`."""

import numpy as np
import torch
import torch.distributed as distributed
from torch import nn
from torch.nn import functional

from assay.learning.families.family import Settings
from assay.learning.families.tabm import SharedEnsemble, forward
from assay.learning.problem import Learned, Lesson, Stopper


def choose_device(name: str) -> torch.device:
    if name != "auto":
        return torch.device(name)
    if torch.cuda.is_available():
        return torch.device("cuda", torch.cuda.current_device())
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


class _Network(nn.Module):
    """Draws from its own generator, because other fits run in other threads at the same time."""

    def __init__(self, lesson: Lesson, settings: Settings, random: np.random.Generator) -> None:
        super().__init__()
        members, width, size = settings["members"], settings["width"], settings["embedding"]
        columns, outputs = lesson.x.shape[1], lesson.classes if lesson.classes > 2 else 1
        edges = np.quantile(lesson.x, np.linspace(0, 1, settings["pieces"] + 1), axis=0).T
        spans = np.diff(edges)

        def uniform(inputs: int, *shape: int) -> np.ndarray:
            return random.uniform(-1, 1, shape) / np.sqrt(inputs)

        start = {
            "pieces": np.zeros((columns, settings["pieces"], size)),
            "straight": uniform(1, columns, size),
            "adapters": random.normal(size=(members, 1, columns * size)),
            "heads": uniform(width, members, width, outputs),
            "head_bias": np.zeros((members, 1, outputs)),
        }
        for layer, inputs in enumerate([columns * size, *[width] * (settings["depth"] - 1)]):
            start[f"layer{layer}"] = uniform(inputs, inputs, width)
            start[f"bias{layer}"] = uniform(inputs, width)
        self.learned = nn.ParameterDict({name: _tensor(value) for name, value in start.items()})
        self.register_buffer("starts", _tensor(edges[:, :-1]))
        self.register_buffer("slopes", _tensor((spans > 1e-6) / np.maximum(spans, 1e-6)))

    def weights(self) -> dict[str, torch.Tensor]:
        return {**self.learned, "starts": self.starts, "slopes": self.slopes}

    def forward(self, x: torch.Tensor, dropout: dict[str, torch.Tensor]) -> torch.Tensor:
        return forward(x, self.weights() | dropout)


def _tensor(values: np.ndarray) -> torch.Tensor:
    return torch.tensor(values, dtype=torch.float32)


def _row_losses(outputs: torch.Tensor, y: torch.Tensor, classes: int) -> torch.Tensor:
    y = y.expand(len(outputs), -1)
    if classes > 2:
        return functional.cross_entropy(outputs.permute(0, 2, 1), y.long(), reduction="none")
    loss = functional.binary_cross_entropy_with_logits if classes else functional.mse_loss
    return loss(outputs[..., 0], y, reduction="none")


def train(lesson: Lesson, settings: Settings) -> Learned:
    torch.set_num_threads(1)
    device, random = choose_device(settings["device"]), np.random.default_rng(lesson.seed)
    network = model = _Network(lesson, settings, random).to(device)
    rank, ranks = 0, 1
    if distributed.is_available() and distributed.is_initialized():
        rank, ranks = distributed.get_rank(), distributed.get_world_size()
        model = nn.parallel.DistributedDataParallel(network)
    rate, decay = settings["learning_rate"], settings["weight_decay"]
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=decay, fused=True)
    weights = np.ones(len(lesson.y)) if lesson.weights is None else lesson.weights
    x, y, weight = (_tensor(values).to(device) for values in (lesson.x, lesson.y, weights))
    masks = torch.Generator(device).manual_seed(lesson.seed + rank)
    kept = 1 - settings["dropout"]
    stopper = Stopper(lesson, lambda best: settings["patience"])

    for epoch in range(1, (lesson.rounds or settings["epochs"]) + 1):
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
            loss = (
                _row_losses(model(x[rows], dropout), y[rows], lesson.classes) * weight[rows]
            ).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            total += loss.detach()
        if stopper.record(epoch, total.item() / len(batches), _held_loss(network, lesson, device)):
            best = {
                name: value.detach().cpu().numpy().copy()
                for name, value in network.weights().items()
            }
        if stopper.should_stop(epoch):
            break
    return Learned(SharedEnsemble(best), rounds=stopper.best_round, history=stopper.history)


@torch.no_grad()
def _held_loss(network: _Network, lesson: Lesson, device: torch.device) -> float | None:
    if lesson.held_x is None or lesson.held_y is None:
        return None
    pieces = _tensor(lesson.held_x).to(device).split(1024)
    outputs = torch.cat([network(piece, {}).mean(dim=0) for piece in pieces])
    return lesson.loss(outputs.cpu().numpy(), lesson.held_y)
