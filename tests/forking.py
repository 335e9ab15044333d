"""Running `python -m MODULE` in a process of its own, with the libraries imported already.

Importing them takes most of a command's time. Assay and Kedro still start afresh, and the tests of
the docs, the wheel, the servers and broken runs start whole interpreters.
"""

import multiprocessing
import os
import runpy
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

IS_AVAILABLE = "forkserver" in multiprocessing.get_all_start_methods()
LIBRARIES = [
    *("pandas", "scipy.stats", "sklearn.ensemble", "sklearn.neighbors", "lightgbm", "optuna"),
    *("mlflow.pyfunc", "mlflow.store.tracking.sqlalchemy_store"),
]


def _as_main(module, arguments, cwd, environment, log):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    with log.open("ab") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    sys.argv = [module, *arguments]
    runpy.run_module(module, run_name="__main__", alter_sys=True)


def run_module(module, *arguments, cwd=None):
    """The exit status, and all that was printed."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(LIBRARIES)
    with TemporaryDirectory() as folder:
        log = Path(folder, "output")
        given = (module, [*map(str, arguments)], cwd or Path.cwd(), dict(os.environ), log)
        process = context.Process(target=_as_main, args=given)
        process.start()
        process.join()
        return process.exitcode, log.read_text()
