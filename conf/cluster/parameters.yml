# Fits run in Slurm jobs. For a Dask scheduler of your own, set `cluster` to its address.
compute:
  cluster: slurm
  slurm:               # `jobs`, and any argument of dask_jobqueue.SLURMCluster
    jobs: 2
    cores: 8
    memory: 16GB
    walltime: "01:00:00"
