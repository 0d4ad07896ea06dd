"""A real Dask cluster of two worker processes on loopback. Import `cluster` to use the fixture."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest

distributed = pytest.importorskip("distributed")


class _DieOnce(distributed.WorkerPlugin):
    """Kills the first worker that starts its second matching task, so it has results to lose."""

    def __init__(self, prefix, marker):
        self.prefix, self.marker, self.started = prefix, marker, 0

    def transition(self, key, start, finish, **_):
        if finish == "executing" and str(key).startswith(self.prefix):
            self.started += 1
            if self.started == 2:
                with suppress(FileExistsError):
                    self.marker.touch(exist_ok=False)
                    os.kill(os.getpid(), signal.SIGKILL)


class Cluster:
    def __init__(self, address, folder):
        self.address = address
        self._marker = Path(folder) / "killed"

    def kill_a_worker_during(self, function_name):
        """Give it at least three such tasks, so that one worker surely gets two."""
        self._marker = self._marker.with_name(f"killed during {function_name}")
        with distributed.Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(2)
            client.register_plugin(_DieOnce(function_name, self._marker))

    @property
    def a_worker_was_killed(self):
        return self._marker.exists()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=str(folder),
        memory_limit=0,
        silence_logs=50,
    ) as started:
        yield Cluster(started.scheduler_address, folder)
