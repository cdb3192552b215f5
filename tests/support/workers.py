"""Sharing the processes that run ncu_report between tests, and making them fail."""

from ncutui.reader import open_reports
from ncutui.reader.nvidia import pool
from ncutui.reader.nvidia.worker import Worker
from ncutui.reader.report_modules import ReportModules


class LastingPool(pool.WorkerPool):
    """Its workers outlast the reports, since each takes over half a second to warm up."""

    def release(self, owner):
        pass

    def close(self):
        pass

    def stop_idle(self):
        with self._lock:
            self._keep_at_most(0)

    def end(self):
        super().close()


def share_workers(patch, lasting):
    """A worker that holds a part of a file also serves that file when it is opened again."""
    initialise = ReportModules.__init__

    def owned_by_its_file(self, container):
        initialise(self, container)
        self.owner = container._storage._opened_as

    patch.setattr(ReportModules, "__init__", owned_by_its_file)
    patch.setattr(open_reports, "WorkerPool", lambda: lasting)
    patch.setattr(pool, "MAX_IDLE_WORKERS", 5)


def sabotage(patch, act):
    """Calls `act` with the worker and the request, before each request is sent."""
    exchange = Worker._exchange

    def sabotaged(self, request):
        act(self, request)
        return exchange(self, request)

    patch.setattr(Worker, "_exchange", sabotaged)


def kill_every_worker(patch):
    sabotage(patch, lambda worker, _: worker.kill())
