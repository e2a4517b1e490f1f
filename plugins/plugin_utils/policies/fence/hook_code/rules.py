"""The fence around Xeon Phi nodes. The server's default_chunk keeps every chunk off them; this lets in those that ask."""

from ....request.chunks import Refused, in_set, is_true, number, select_of
from ....request.loose import loose_part
from ...hook_code.rules import Rules

LEGACY_VNTYPE = "cray_compute_knl"


def asks_for_xeon_phi(fence, chunk):
    return bool(
        is_true(chunk.get("xeon_phi"))
        or chunk.get("aoe", "").partition("_")[0] in ("a2a", "snc2", "snc4", "hemi", "quad")
        or number(chunk.get("hbmem"))
        or chunk.get("vntype") in fence["own_vntypes"]
        or any(in_set(chunk[key], fence["names"]) for key in ("host", "vnode") if key in chunk)
    )


def asks_for_others(fence, chunk):
    return "host" in chunk or "vnode" in chunk or ("vntype" in chunk and chunk["vntype"] not in fence["shared_vntypes"])


def is_legacy(fence, chunk):
    return fence["legacy"] and chunk.get("vntype") == LEGACY_VNTYPE


def xeon_phi_chunks(fence, request):
    chunks = [request.values(index) for index in request.indexes()]
    return [chunk for chunk in chunks if asks_for_xeon_phi(fence, chunk) or is_legacy(fence, chunk)]


def enter_reservation(fence, request, vnodes, resources):
    """A job's plain chunks go to the nodes that were reserved for it, though those be Xeon Phi.

    `vnodes` is the reservation's resv_nodes, and `resources` its Resource_List, which a job without a select inherits.
    """
    chunks = vnodes.split("+")
    # A sample keeps qsub quick in a reservation of any size.
    names = [chunk.strip("()").partition(":")[0] for chunk in chunks[:: len(chunks) // 50 + 1] + chunks[-1:]]
    found = [in_set(name, fence["names"]) for name in names if not in_set(name, fence["logins"])]
    request.is_admitted = request.is_admitted or any(found)
    inherits = request.form == "loose" and asks_for_xeon_phi(fence, resources)
    request.is_reserved_xeon_phi = any(found) and (all(found) or inherits)


def mark_after_qalter(fence, chunk, altered):
    """What a chunk's xeon_phi becomes when the resources `altered` replace some of its own; None if it stays."""
    if "xeon_phi" in altered or "xeon_phi" not in chunk:
        return None
    if asks_for_xeon_phi(fence, dict(chunk, xeon_phi="")):
        return "True"
    return "False" if asks_for_others(fence, altered) else None


def apply_fence(fence, request):
    for index in request.indexes():
        if is_legacy(fence, request.values(index)) and request.put(index, "vntype", "cray_compute"):
            request.put(index, "xeon_phi", "True")
            request.warnings = ["still uses vntype=" + LEGACY_VNTYPE]
        chunk = request.values(index)
        if asks_for_xeon_phi(fence, chunk) or (request.is_reserved_xeon_phi and not asks_for_others(fence, chunk)):
            if fence["queues"] is not None and request.queue not in fence["queues"] and not request.is_admitted:
                advice = "submit with -q " + fence["queue"] if request.queue else "they cannot be reserved"
                raise Refused("Xeon Phi nodes serve only the queue %s; %s" % (fence["queue"], advice), fence["queue"])
            if "xeon_phi" not in chunk:
                request.put(index, "xeon_phi", "True")
        elif fence["has_open_queues"] and "xeon_phi" not in chunk and asks_for_others(fence, chunk):
            # Its queue may turn out to be one whose chunks go to Xeon Phi by default.
            request.put(index, "xeon_phi", "False")


class FenceRules(Rules):
    key = "fence"
    implied_by_default = ":xeon_phi=False"

    def enter_reservation(self, request, look_up_reservation):
        reservation = look_up_reservation()
        if reservation:
            enter_reservation(self.settings, request, *reservation)

    def apply(self, request, may_route, find_route):
        apply_fence(self.settings, request)

    def before_alteration(self, request, old, new, request_of_resources):
        # Only a job from before the fence can already ask for Xeon Phi in a queue that may not.
        if xeon_phi_chunks(self.settings, select_of(old)):
            request.is_admitted = True
        if self.is_only_let_in(old, new, request_of_resources):
            return True
        # The mark that we put on a request without a select must not outlive its reason.
        if request.form == "loose":
            mark = mark_after_qalter(self.settings, request.values(0), loose_part(self.all_settings, new))
            if mark:
                request.put(0, "xeon_phi", mark)
        return False

    def is_only_let_in(self, old, new, request_of_resources):
        """Whether this qalter brings a job from before the fence under it, which no other policy may refuse."""
        spelling = "nodes" if "nodes" in old else "select"
        request = request_of_resources({spelling: old.get(spelling, "1")})
        request.is_admitted = True
        apply_fence(self.settings, request)
        return request.changes == new
