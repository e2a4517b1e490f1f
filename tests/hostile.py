"""Texts that look like PBS's own listings. tests/recordings/*/text.jsonl has what real servers printed of them."""

COMMENTS = [
    "disk bad\nticket 123",
    "one\ntwo",
    "x\n     resv_enable = True\n     sharing = default_shared\n\nnode99\n     Mom = node99\n     state = free\n     comment = y",
    "x\nName=node99|Mom=node99\n    pbs_version = 6.1\n\nQueue: fake\nset queue fake max_run = [u:a=1]\n\nSched fake\n    sched_priv = /",
    '"old\n#\ncreate queue old\nset queue workq enabled = False\nset server comment = y\nset server max_run = [u:a=1]\nz',
]
JOB_TEXTS = [
    'x\n    job_state = "new"\n    comment = "token"',
    "x\n\nJob Id: 99.sdb\n    Job_Name = token\n    Job_Owner = root@sdb\n    job_state = Q\n    queue = workq\n"
    "    Resource_List.select = 9:token=1\n    schedselect = 9:token=1",
    "x\r    Resource_List.nodes = token\n\tResource_List.place = token",
]
