"""Prints a profile as pycubexr reads it: METRIC, REGION and the row, divided by tabs.

The first line is the root's mangled name. A tuple is printed as its sum.
"""

import sys

from pycubexr import CubexParser
from pycubexr.utils.exceptions import MissingMetricError


def main(path: str) -> None:
    with CubexParser(path) as profile:
        root = profile.get_root_cnodes()[0]
        print(root.region.mangled_name)
        for metric in profile.get_metrics():
            try:
                values = profile.get_metric_values(metric)
            except MissingMetricError:
                continue
            for node in root.get_all_children():
                row = values.cnode_values(node)
                numbers = (
                    row._values["sum"]
                    if metric.data_type == "TAU_ATOMIC"
                    else row.astype(float)
                )
                print(metric.name, node.region.name, *map(float, numbers), sep="\t")


if __name__ == "__main__":
    main(sys.argv[1])
