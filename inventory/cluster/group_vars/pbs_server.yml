---
# A plain cluster on which jobs can ask for select=1:intel_node=yes.
pbs_resources:
  intel_node: {type: string_array, flag: h}

pbs_vnodes:
  - names: node[01-04,14-23]
    resources: {intel_node: "yes"}  # quoted, or YAML would make it a boolean
