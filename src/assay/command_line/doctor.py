"""What this machine offers to Assay."""

import platform
from importlib.util import find_spec
from typing import Any

import psutil

from assay import __version__
from assay.compute.threads import allowed_cores
from assay.errors import AssayError
from assay.project.store_access import open_registry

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

    names = [torch.cuda.get_device_name(index) for index in range(torch.cuda.device_count())]
    if torch.backends.mps.is_available():
        names.append("Apple MPS")
    return ", ".join(names) or "none"


def _store(where: dict[str, Any]) -> str:
    try:
        registry = open_registry(**where)
        return f"{registry.store} is reachable, with {len(registry.names())} model(s)"
    except AssayError as error:
        return f"not reachable. {error}"
