"""apbasil and apstat."""

from __future__ import annotations

import os
import re
import sys
import time

from ..store import TYPE_CHECKING, Store
from . import machine

if TYPE_CHECKING:
    from .machine import Node


def apbasil(store: Store, args: list[str]) -> int:
    request = dict(
        re.findall(r"""(\w+)=["']([^"']*)""", (re.findall(r"<BasilRequest[^>]*", _read_request()) or [""])[0])
    )
    protocol, method, query = request.get("protocol", "1.0"), request.get("method", ""), request.get("type", "")
    store.log("alps", f"{method} {query}".strip())
    fault = store.fault("apbasil")
    if fault == "exit" or not store.cray:
        print("apbasil: cannot connect to apsched", file=sys.stderr)
        return 1
    if fault == "hang":
        time.sleep(600)
    old = bool(store.load("faults").get("old_alps"))
    write = sys.stdout.write
    write(f'<?xml version="1.0"?>\n<BasilResponse protocol="{protocol}">\n')
    if fault in ("transient", "permanent") or (old and float(protocol) > 1.3):
        message = "ALPS error: cannot contact apsched" if fault else "Unsupported protocol version"
        write(
            f' <ResponseData method="{method}" status="FAILURE" error_class="{(fault or "permanent").upper()}" error_source="BACKEND">\n'
        )
        write(f'  <Message severity="ERROR">{message}</Message>\n')
    else:
        write(f' <ResponseData method="{method}" status="SUCCESS">\n')
        if query == "ENGINE":
            write(
                f'  <Engine name="ALPS" version="6.4.1" basil_support="{"" if old else "1.7,1.6,1.5,1.4,"}1.3,1.2,1.1,1.0"/>\n'
            )
        elif query == "SYSTEM":
            _system(store)
        elif query == "INVENTORY":
            _inventory(store, protocol)
        else:
            # A real MoM reserves, confirms and releases each job's nodes.
            replies = {
                "RESERVE": f'<Reserved reservation_id="{os.getpid()}"/>',
                "CONFIRM": "<Confirmed/>",
                "RELEASE": '<Released claims="0"/>',
            }
            write(f"  {replies.get(method, '')}\n")
    write("" if fault == "truncate" else " </ResponseData>\n</BasilResponse>\n")
    return 0


def _read_request() -> str:
    """A MoM keeps its end of the pipe open, so the request ends where its XML does."""
    text = ""
    while not re.search(r"<BasilRequest[^>]*/>|</BasilRequest>", text) and (block := os.read(0, 65536)):
        text += block.decode()
    return text


def _system(store: Store) -> None:
    print(f'  <System timestamp="{int(time.time())}" mpp_host="{store.cray["mpp_host"]}" cpcu="0">')
    for node, nids in machine.groups(store):
        numa, _, percent = node["mode"].partition("_")
        extra = f' numa_cfg="{numa}" hbm_size_mb="{node["hbm_mb"]}" hbm_cache_pct="{percent}"' if numa else ""
        extra += f' accels="{node["gpu"]}" accel_state="up"' if node["gpu"] else ""
        print(
            f'   <Nodes role="{node["role"]}" state="{node["state"]}" speed="{1300 if numa else 2700}" '
            f'numa_nodes="{machine.segments(node)}" dies="{node["sockets"]}" compute_units="{node["cores"]}" '
            f'cpus_per_cu="{node["threads"]}" page_size_kb="4" page_count="{node["mem_kb"] // 4}"{extra}>\n'
            f"    {machine.format_nids(nids)}\n   </Nodes>"
        )
    print("  </System>")


def _hardware(node: Node, protocol: str) -> str:
    count = machine.segments(node)
    cores, cpu = node["cores"] // count, f'architecture="x86_64" clock_mhz="{1300 if node["mode"] else 2700}"'
    has_sockets = float(protocol) >= 1.3
    if has_sockets:
        threads = "".join(f'<Processor ordinal="{thread}"/>' for thread in range(node["threads"]))
        units = "".join(
            f'<ComputeUnit ordinal="{core}"><ProcessorArray>{threads}</ProcessorArray></ComputeUnit>\n'
            for core in range(cores)
        )
        inside = f"<ComputeUnitArray>\n{units}</ComputeUnitArray>\n"
    else:
        inside = (
            "<ProcessorArray>\n"
            + "".join(f'<Processor ordinal="{n}" {cpu}/>\n' for n in range(cores * node["threads"]))
            + "</ProcessorArray>\n"
        )
    inside += f'<MemoryArray><Memory type="OS" page_size_kb="4" page_count="{node["mem_kb"] // 4 // count}"/></MemoryArray>\n<LabelArray/>\n'
    parts = [f'<Segment ordinal="{segment}">\n{inside}</Segment>\n' for segment in range(count)]
    text = f"<SegmentArray>\n{''.join(parts)}</SegmentArray>\n"
    if has_sockets:
        share = count // node["sockets"]
        sockets = (
            f'<Socket ordinal="{n}" {cpu}><SegmentArray>\n{"".join(parts[n * share : (n + 1) * share])}</SegmentArray></Socket>\n'
            for n in range(node["sockets"])
        )
        text = f"<SocketArray>\n{''.join(sockets)}</SocketArray>\n"
    if node["gpu"]:
        text += f'<AcceleratorArray><Accelerator ordinal="0" type="GPU" state="UP" family="{node["gpu"]}" memory_mb="6144" clock_mhz="732"/></AcceleratorArray>\n'
    return text


def _inventory(store: Store, protocol: str) -> None:
    print(
        f'  <Inventory timestamp="{int(time.time())}" mpp_host="{store.cray["mpp_host"]}">\n   <NodeArray changecount="7">'
    )
    hardware = {id(node): _hardware(node, protocol) for node, _ in machine.groups(store)}
    for nid, node in machine.nodes(store).items():
        print(
            f'<Node node_id="{nid}" name="{machine.cname(nid)}" architecture="XT" role="{node["role"].upper()}" state="{node["state"].upper()}">'
        )
        print(hardware[id(node)] + "</Node>")
    print("   </NodeArray>\n   <ReservationArray/>\n  </Inventory>")


def apstat(store: Store, args: list[str]) -> int:
    print("  NID Arch State CU Rv Pl  PgSz      Avl     Conf   Placed PEs Apids")
    for nid, node in machine.nodes(store).items():
        state = "UP" if node["state"] == "up" else "DN"
        print(
            f"{nid:5}   XT {state}  {node['role'][0].upper()} {node['cores']:2}  -  -    4K {node['mem_kb'] // 4}        0        0   0"
        )
    return 0
