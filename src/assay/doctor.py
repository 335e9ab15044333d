"""What this machine offers to Assay."""

import platform
from importlib.util import find_spec
from typing import Any

import psutil

from assay import __version__, api
from assay.errors import AssayError
from assay.learning.workers import allowed_cores

EXTRAS = {"cluster": "dask_jobqueue", "team": "s3fs", "torch": "torch"}


def examine(**where: Any) -> dict[str, str]:
    memory = psutil.virtual_memory()
    extras = [f"{name} {'yes' if find_spec(module) else 'no'}" for name, module in EXTRAS.items()]
    return {
        "Assay": f"{__version__} on Python {platform.python_version()}",
        "Cores": f"{allowed_cores()} allowed, of {psutil.cpu_count()}",
        "Memory": f"{memory.available / 1e9:.1f} GB free, of {memory.total / 1e9:.1f} GB",
        "GPUs": _gpus(),
        "Extras": ", ".join(extras),
        "Store": _store(where),
    }


def _gpus() -> str:
    if not find_spec("torch"):
        return "unknown without the torch extra"
    import torch

    names = [torch.cuda.get_device_name(place) for place in range(torch.cuda.device_count())]
    return ", ".join(names + ["Apple MPS"] * torch.backends.mps.is_available()) or "none"


def _store(where: dict[str, Any]) -> str:
    try:
        registry = api.open_registry(**where)
        return f"{registry.store} is reachable, with {len(registry.names())} model(s)"
    except AssayError as error:
        return f"not reachable. {error}"
