"""The fence around Xeon Phi nodes. The server's default_chunk keeps every chunk off them; this lets in those that ask."""

from ....request.alteration import select_of
from ....request.names import in_set, vnodes_in
from ....request.obstacles import Refused
from ....request.spellings import LOOSE, Request
from ....request.text import is_true, number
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


def reserved_xeon_phi(fence, request):
    """Whether the job's reservation has any Xeon Phi nodes, and whether its plain chunks must go to them."""
    if not request.reservation:
        return False, False
    assignment, resources = request.reservation
    names = vnodes_in(assignment)
    # A sample keeps qsub quick in a reservation of any size.
    names = names[:: len(names) // 50 + 1] + names[-1:]
    found = [in_set(name, fence["names"]) for name in names if not in_set(name, fence["logins"])]
    # A job without a select inherits the reservation's resources.
    inherits = request.form == LOOSE and asks_for_xeon_phi(fence, resources)
    return any(found), any(found) and (all(found) or inherits)


def mark_after_qalter(fence, chunk, altered):
    """What a chunk's xeon_phi becomes when the resources `altered` replace some of its own; None if it stays."""
    if "xeon_phi" in altered or "xeon_phi" not in chunk:
        return None
    if asks_for_xeon_phi(fence, dict(chunk, xeon_phi="")):
        return "True"
    return "False" if asks_for_others(fence, altered) else None


def check_queue(fence, request, router):
    """Under the queue fence, a job that asks for Xeon Phi must end up in a queue that has them."""
    if request.queue and all(name in fence["queues"] for name in router.likely_queues(request) or [""]):
        return
    advice = "submit with -q " + fence["queue"] if request.queue else "they cannot be reserved"
    reason = "Xeon Phi nodes serve only the queue %s; %s" % (fence["queue"], advice)
    raise Refused(reason, "queue", instead=[fence["queue"]])


def mark_chunks(fence, request):
    """Returns whether the job asks for Xeon Phi nodes that its reservation, if any, does not give it."""
    is_reserved, has_no_others = reserved_xeon_phi(fence, request)
    asks = False
    for index in request.indexes():
        if is_legacy(fence, request.values(index)):
            request.put(index, "vntype", "cray_compute")
            request.put(index, "xeon_phi", "True")
            request.warnings = ["still uses vntype=" + LEGACY_VNTYPE]
        chunk = request.values(index)
        if asks_for_xeon_phi(fence, chunk) or (has_no_others and not asks_for_others(fence, chunk)):
            asks = True
            if "xeon_phi" not in chunk:
                request.put(index, "xeon_phi", "True")
        elif fence["has_open_queues"] and "xeon_phi" not in chunk and asks_for_others(fence, chunk):
            # Its queue may turn out to be one whose chunks go to Xeon Phi by default.
            request.put(index, "xeon_phi", "False")
    return asks and not is_reserved


class FenceRules(Rules):
    key = "fence"
    implied_by_default = ":xeon_phi=False"

    def apply(self, request, router):
        if mark_chunks(self.settings, request) and self.settings["queues"] is not None and not request.is_admitted:
            check_queue(self.settings, request, router)

    def before_alteration(self, request):
        # Only a job from before the fence can already ask for Xeon Phi in a queue that may not.
        if xeon_phi_chunks(self.settings, select_of(request.table, request.old)):
            request.is_admitted = True
        if self.is_only_let_in(request):
            return True
        # The mark that we put on a request without a select must not outlive its reason.
        if request.form == LOOSE:
            mark = mark_after_qalter(self.settings, request.values(0), request.table.host_part(request.new))
            if mark:
                request.put(0, "xeon_phi", mark)
        return False

    def is_only_let_in(self, request):
        """Whether this qalter brings a job from before the fence under it, which no other policy may refuse."""
        spelling = "nodes" if "nodes" in request.old else "select"
        before = Request(request.table, {spelling: request.old.get(spelling, "1")}, request.queue)
        before.reservation = request.reservation
        mark_chunks(self.settings, before)
        return before.changes == request.new
