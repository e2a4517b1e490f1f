import pytest


@pytest.fixture
def reach(pbs):
    """The nids that a request's last chunk can get, or why it cannot run."""

    def ask(request):
        answer = pbs("pbs_request_info", request=request)
        if answer["verdict"] != "runs":
            return f"{answer['verdict']}: {answer['reason']}"
        return " ".join(
            sorted(
                {name.split("_")[1] if "_" in name else name for name in answer["chunks"][-1]["vnodes"]},
                key=lambda nid: nid.zfill(9),
            )
        )

    return ask
