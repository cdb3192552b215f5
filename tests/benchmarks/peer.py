"""The plain ncu_report script that ncutui is compared with: `peer.py line|kernel REPORT`."""

import sys
from collections import Counter

import ncu_report

STALL = "smsp__pcsamp_warps_issue_stalled_"


def by_line(action):
    places, totals = {}, Counter()
    for name in action.metric_names():
        if name.startswith(STALL):
            metric = action[name]
            addresses = metric.correlation_ids()
            for index in range(metric.num_instances()):
                if count := metric.as_uint64(index):
                    address = addresses.as_uint64(index)
                    if address not in places:
                        info = action.source_info(address)
                        places[address] = info and (info.file_name(), info.line())
                    totals[places[address], name] += count
    return totals.most_common()


def by_kernel(action):
    metrics = map(action.metric_by_name, ("gpu__time_duration.sum", "smsp__pcsamp_sample_count"))
    return [(action.name(), *(metric and metric.value() for metric in metrics))]


if __name__ == "__main__":
    view = {"line": by_line, "kernel": by_kernel}[sys.argv[1]]
    for launches in ncu_report.load_report(sys.argv[2]):
        for launch in launches:
            for row in view(launch):
                print(*row)
