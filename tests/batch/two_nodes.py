"""A Ray cluster of two nodes, on loopback alone.

It prints its address and its second node's process, and then reads lines: "kill" kills that node, and "gpu" adds one
that claims a GPU. It ends with its input. test_cluster.py sets its environment.
"""

import json
import sys

from ray._private.node import Node
from ray.cluster_utils import Cluster

# Without a dashboard and with usage reporting off, this server would still ask three clouds' metadata services where
# it runs, and tell Ray's makers that reporting is off. No setting stops it, and jobs do not need it.
assert callable(Node.start_api_server)
Node.start_api_server = lambda *arguments, **options: None

# Stated, so that Ray does not look for a TPU, whose type it would ask a metadata service for.
NODE = {"node_ip_address": "127.0.0.1", "num_cpus": 2, "num_gpus": 0, "resources": {"TPU": 0}}
HEAD = {"include_dashboard": False, "no_monitor": True, "_system_config": {"health_check_period_ms": 500}}

cluster = Cluster()
try:
    cluster.add_node(**NODE, **HEAD)
    second = cluster.add_node(**NODE)
    print(json.dumps([cluster.address, second.all_processes["raylet"][0].process.pid]), flush=True)
    for line in sys.stdin:
        if line == "kill\n":
            cluster.remove_node(second, allow_graceful=False)
        else:
            third = cluster.add_node(**NODE | {"num_gpus": 1})
            print(third.all_processes["raylet"][0].process.pid, flush=True)
finally:
    cluster.shutdown()
