"""Fit the `torch` family with DistributedDataParallel on a workspace's saved folds.

    torchrun --nproc_per_node 2 -m assay.torchrun --workspace DIR

Only the first rank writes. The workspace's next run takes the result as a candidate.
"""

import hashlib
import os
from typing import Any

import click

from assay.errors import AssayError, require_extra
from assay.learning.candidates import Candidate
from assay.learning.folds import FitJob, fit_fold
from assay.learning.specs import CandidateSpec
from assay.learning.training_data import TrainingData
from assay.parameters.flags import parse_params
from assay.project.workspace import Workspace
from assay.storage import archive


@click.command(help=__doc__)
@click.option("--workspace", metavar="DIR")
@click.option("--settings", metavar="KEY=VALUE,...", multiple=True, help="Such as width=256.")
@click.option("--seed", default=42)
def main(workspace: str | None, settings: tuple[str, ...], seed: int) -> None:
    require_extra("torch", "torch", "assay.torchrun")
    import torch
    from torch import distributed

    folder = Workspace.trained(workspace, env=None).path / "data"
    rows = folder / "05_model_input" / "train_rows.assay"
    if "RANK" not in os.environ or not rows.exists():
        raise AssayError("Train once in the workspace, then start this module with torchrun.")
    data = TrainingData.of(archive.load(rows))
    spec = CandidateSpec.checked("torchrun", {"family": "torch"} | parse_params(settings))
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("nccl" if torch.cuda.is_available() else "gloo")
    try:
        fits = [fit_fold(data, FitJob(spec, fold, seed)) for fold in range(len(data.folds))]
        digests = [None] * distributed.get_world_size()
        distributed.all_gather_object(digests, _digest([fit.model.scorer for fit in fits]))
        if len(set(digests)) > 1:
            raise RuntimeError("The ranks ended with different weights.")
        if distributed.get_rank() == 0:
            archive.dump(
                {data.digest: Candidate(spec, fits)}, folder / "06_models" / "torchrun.assay"
            )
            click.echo(f"{len(digests)} rank(s) ended with the same weights. Now run `kedro run`.")
    finally:
        distributed.destroy_process_group()


def _digest(networks: list[Any]) -> str:
    arrays = (array.tobytes() for network in networks for array in network.weights.values())
    return hashlib.sha256(b"".join(arrays)).hexdigest()


if __name__ == "__main__":
    main()
