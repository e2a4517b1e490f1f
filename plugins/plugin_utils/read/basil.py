"""ALPS's replies in BASIL 1.0 to 1.7, read as streams."""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

from lxml import etree

from ..errors import PbsError
from ..ranges import MOST_VNODES, parse_nids
from ..state.alps import Alps, Node

Element = etree._Element


class AlpsRefusal(PbsError):
    def __init__(self, error_class: str, words: str) -> None:
        super().__init__(f"ALPS refused the query ({error_class}): {words}")
        self.transient = error_class == "TRANSIENT"


def _elements(stream: IO[bytes], container: str, *tags: str) -> Iterator[Element]:
    """Each element with one of `tags`, dropped once it is used, and then their container."""
    seen = False
    options = {"resolve_entities": False, "no_network": True, "remove_blank_text": True, "remove_comments": True}
    try:
        for event, element in etree.iterparse(
            stream, ("start", "end"), tag=("ResponseData", container, *tags), **options
        ):
            if element.tag == "ResponseData":
                _check_response(element, event)
            elif event == "end":
                seen |= element.tag == container
                yield element
                element.clear()
                if element.getprevious() is not None:
                    del element.getparent()[0]
    except (etree.XMLSyntaxError, OSError, EOFError, zlib.error) as error:
        raise ValueError(f"ALPS's reply is cut short or is no XML: {error}") from None
    if not seen:
        raise ValueError(f"ALPS's reply has no {container} element")


def _check_response(response: Element, event: str) -> None:
    if response.getroottree().docinfo.doctype:  # type: ignore[attr-defined]
        raise ValueError("ALPS's reply has a DOCTYPE, which BASIL never does")
    if event == "end" and response.get("status") != "SUCCESS":
        words = " ".join(" ".join(message.text or "" for message in response.iter("Message")).split())
        raise AlpsRefusal(response.get("error_class", "PERMANENT"), words or "it gave no reason")


def _attribute(element: Element, name: str) -> str:
    if (value := element.get(name)) is None:
        raise ValueError(f"a {element.tag} element on line {element.sourceline} of ALPS's reply has no {name}")
    return value.strip()


def _kilobytes(element: Element) -> int:
    return int(_attribute(element, "page_size_kb")) * int(_attribute(element, "page_count"))


def _refuse_beyond_limit(alps: Alps) -> None:
    if len(alps.nodes) > MOST_VNODES:
        raise ValueError(f"ALPS's reply has more than the limit of {MOST_VNODES:,} nodes")


def parse_engine(stream: IO[bytes]) -> dict[str, str]:
    (engine,) = [
        {key: element.get(key, "") for key in ("name", "version", "basil_support")}
        for element in _elements(stream, "Engine")
    ]
    return engine


def parse_system(stream: IO[bytes]) -> Alps:
    alps = Alps("", {})
    for element in _elements(stream, "System", "Nodes"):
        if element.tag == "System":
            alps.mpp_host = element.get("mpp_host", "")
            continue
        numa, cores = element.get("numa_cfg"), int(_attribute(element, "compute_units"))
        node = Node(
            role=_attribute(element, "role").lower(),
            state=_attribute(element, "state").lower(),
            segments=int(_attribute(element, "numa_nodes")),
            cores=cores,
            cpus=cores * int(_attribute(element, "cpus_per_cu")),
            mem=f"{_kilobytes(element)}kb",
            accelerators=tuple(element.get("accels", "").replace(",", " ").split()),
            mode=f"{numa}_{int(_attribute(element, 'hbm_cache_pct'))}" if numa else None,
            hbmem=f"{int(_attribute(element, 'hbm_size_mb'))}mb" if numa else None,
        )
        if node.mode and not node.mode.replace("_", "").isalnum():
            raise ValueError(f"{numa!r} in ALPS's reply is no NUMA mode")
        alps.nodes |= dict.fromkeys(parse_nids(element.text or ""), node)
        _refuse_beyond_limit(alps)
    return alps


def parse_inventory(stream: IO[bytes], system: Alps | None = None) -> Alps:
    """With the SYSTEM reply too, each node has what either of them tells."""
    alps = Alps(system.mpp_host, dict(system.nodes)) if system else Alps("", {})
    alike: dict[Node, Node] = {}
    count_cpus, count_cores, count_segments = (
        etree.XPath(f"count(descendant::{tag})") for tag in ("Processor", "ComputeUnit", "Segment")
    )
    for element in _elements(stream, "Inventory", "Node"):
        if element.tag == "Inventory":
            alps.mpp_host = alps.mpp_host or element.get("mpp_host", "")
            continue
        nid = int(_attribute(element, "node_id"))
        labels = tuple(dict.fromkeys(label.get("name", "") for label in element.iter("Label")))
        if system and nid in system.nodes:
            node = replace(system.nodes[nid], labels=labels)
        else:
            cpus, cores, segments = (int(count(element)) for count in (count_cpus, count_cores, count_segments))  # type: ignore[arg-type]
            node = Node(
                role=_attribute(element, "role").lower(),
                state=_attribute(element, "state").lower(),
                segments=segments or 1,
                cores=cores or cpus,
                cpus=cpus,
                mem=f"{sum(_kilobytes(memory) for memory in element.iter('Memory') if memory.get('type', 'OS') == 'OS')}kb",
                accelerators=tuple(each.get("family", "") for each in element.iter("Accelerator")),
                labels=labels,
            )
        alps.nodes[nid] = alike.setdefault(node, node)
        alps.cnames[nid] = element.get("name", "")
        _refuse_beyond_limit(alps)
    return alps
