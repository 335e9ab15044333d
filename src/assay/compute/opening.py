"""Opening the workers that the settings ask for."""

from assay.compute.threads import Threads
from assay.compute.workers import Workers
from assay.errors import require_extra
from assay.parameters.sections import ComputeSettings


def open_workers(settings: ComputeSettings) -> Workers:
    if settings.cluster is None:
        return Threads(settings.workers)
    require_extra("distributed", "cluster", "compute.cluster")
    from assay.compute.cluster import Cluster

    return Cluster(settings)
