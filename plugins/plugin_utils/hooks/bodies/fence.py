"""The fence around Xeon Phi nodes. The server's default_chunk keeps every chunk off them; this lets in those that ask."""

from .job_request import Refused, in_set, is_true, number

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


def enter_reservation(fence, request, reserved):
    """A job's plain chunks go to the nodes that were reserved for it, though those be Xeon Phi."""
    chunks = len(xeon_phi_chunks(fence, reserved))
    logins = sum(reserved.values(index).get("vntype") == "cray_login" for index in reserved.indexes())
    request.is_admitted = request.is_admitted or chunks > 0
    request.is_reserved_xeon_phi = 0 < chunks == len(reserved.chunks) - logins


def mark_after_qalter(fence, chunk, altered):
    """What a chunk's xeon_phi becomes when the resources `altered` replace some of its own; None if it stays."""
    if "xeon_phi" in altered or "xeon_phi" not in chunk:
        return None
    if asks_for_xeon_phi(fence, dict(chunk, xeon_phi="")):
        return "True"
    return "False" if asks_for_others(fence, altered) else None


def apply_fence(fence, request):
    """Whether the request used the legacy vntype."""
    used_legacy = False
    for index in request.indexes():
        if is_legacy(fence, request.values(index)):
            used_legacy = request.put(index, "vntype", "cray_compute") and request.put(index, "xeon_phi", "True")
        chunk = request.values(index)
        if asks_for_xeon_phi(fence, chunk) or (request.is_reserved_xeon_phi and not asks_for_others(fence, chunk)):
            if fence["queues"] is not None and request.queue not in fence["queues"] and not request.is_admitted:
                raise Refused(
                    "Xeon Phi nodes serve only the queue %s; submit with -q %s" % (fence["queue"], fence["queue"])
                )
            if "xeon_phi" not in chunk:
                request.put(index, "xeon_phi", "True")
        elif fence["has_open_queues"] and "xeon_phi" not in chunk and asks_for_others(fence, chunk):
            # Its queue may turn out to be one whose chunks go to Xeon Phi by default.
            request.put(index, "xeon_phi", "False")
    return used_legacy
