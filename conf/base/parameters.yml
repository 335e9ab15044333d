# Settings merge in this order: base, the chosen environment, conf/local, flags.
# To change one, repeat its section and key in conf/local/parameters.yml.

seed: 42
name: null             # the registered model's name; by default the target's
use_saved_flags: true  # apply the flags that the last `assay train` left in conf/local/flags.yml
retrain: false         # start from the champion's settings, as `assay retrain` does

compute:
  workers: null        # fits at a time; by default the cores that this process may use
  cluster: null        # a Dask scheduler's address, or "slurm"
  slurm: {}            # arguments of dask_jobqueue.SLURMCluster, and `jobs`
  time_limit: null     # seconds; a run that this cuts short is not repeatable
  cache_megabytes: 2000

tracking:
  uri: null            # an MLflow server; by default a SQLite store in the workspace
