"""Making the processes that run ncu_report fail."""

from ncutui.reader.nvidia.worker import Worker


def sabotage(patch, act):
    """Calls `act` with the worker and the request, before each request is sent."""
    exchange = Worker._exchange

    def sabotaged(self, request):
        act(self, request)
        return exchange(self, request)

    patch.setattr(Worker, "_exchange", sabotaged)


def kill_every_worker(patch):
    sabotage(patch, lambda worker, _: worker.kill())
