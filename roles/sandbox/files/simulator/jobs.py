"""qsub, qalter, qmove, qrun and qdel. Jobs wait until qrun starts them, and run until qdel ends them."""

import getopt
import re
import sys

from . import hook_runner
from .store import Store


def _requested(options: list[tuple[str, str]]) -> dict[str, str]:
    items = [item for flag, value in options if flag == "-l" for item in re.split(r",(?=\w+=)", value)]
    return {f"Resource_List.{name}": value for name, _, value in (item.partition("=") for item in items)}


def _derive_schedselect(store: Store, job: dict[str, str]) -> None:
    defaults = store.server["attributes"] | store.server["queues"][job["queue"]]
    chunks = []
    for chunk in job["Resource_List.select"].split("+"):
        for key, value in defaults.items():
            if key.startswith("default_chunk.") and f":{key[14:]}=" not in f":{chunk}":
                chunk += f":{key[14:]}={value}"
        chunks.append(chunk if chunk[0].isdigit() else f"1:{chunk}")
    job["schedselect"] = "+".join(chunks)


def qsub(store: Store, args: list[str]) -> int:
    options, _ = getopt.getopt(args, "l:q:N:o:e:v:A:h")
    flags = dict(options)
    queue = flags.get("-q", store.server["attributes"].get("default_queue"))
    if queue not in store.server["queues"]:
        print("qsub: Unknown queue", file=sys.stderr)
        return 170
    job = {
        "Job_Name": flags.get("-N", "STDIN"),
        "Job_Owner": "u1@sdb",
        "job_state": "H" if "-h" in flags else "Q",
        "queue": queue,
    }
    job |= {"Resource_List.place": "free", "Resource_List.select": "1:ncpus=1"} | _requested(options)
    _derive_schedselect(store, job)
    job["Variable_List"] = ",".join(filter(None, ["PBS_O_HOST=sdb", flags.get("-v")]))
    job |= ({"Account_Name": flags["-A"]} if "-A" in flags else {}) | {"Submit_arguments": " ".join(args)}
    name = f"{store.server['next_job']}.sdb"
    store.server["jobs"][name] = job
    store.server["next_job"] += 1
    store.save()
    print(name)
    return 0


def _why_not_run(store: Store, job: dict[str, str]) -> str:
    if store.server.get("moms_taken_for_down"):
        return "Could not connect to Mom"
    return hook_runner.before_job(store, job)


def _each_job(store: Store, command: str, args: list[str], queue: str = "") -> int:
    options, names = getopt.getopt(args, "l:W:H:")
    for name in names:
        job = store.server["jobs"].get(name)
        if job is None:
            print(f"{command}: Unknown Job Id {name}", file=sys.stderr)
            return 153
        if command == "qdel":
            del store.server["jobs"][name]
        elif command == "qrun":
            placed = {"exec_vnode": vnodes} if (vnodes := dict(options).get("-H")) else {}
            if refusal := _why_not_run(store, job | placed):
                store.save()
                print(f"qrun: {refusal}", file=sys.stderr)
                return 1
            job |= placed | {"job_state": "R"}
        else:
            job |= _requested(options) | ({"queue": queue} if queue else {})
            _derive_schedselect(store, job)
        store.save()
    return 0


def qalter(store: Store, args: list[str]) -> int:
    return _each_job(store, "qalter", args)


def qmove(store: Store, args: list[str]) -> int:
    if args[0] not in store.server["queues"]:
        print(f"qmove: Unknown queue {args[0]}", file=sys.stderr)
        return 170
    return _each_job(store, "qmove", args[1:], args[0])


def qrun(store: Store, args: list[str]) -> int:
    return _each_job(store, "qrun", args)


def qdel(store: Store, args: list[str]) -> int:
    return _each_job(store, "qdel", args)
