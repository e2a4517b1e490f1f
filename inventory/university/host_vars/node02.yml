---
pbs_node_resources: {rack: r2}
