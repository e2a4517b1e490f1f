"""The doctor's page, in headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest
from driving import Local
from sandboxes import Sandbox

HOSTILE = "</script><img src=x onerror=document.title=1>"
# Uses the page as a person would, and leaves what it saw in the document.
VISIT = """<script>
const seen = { drawn: +canvas.dataset.drawn, labels: labels.map((label) => label[0]) };
document.querySelector(".finding").click();
seen.lit = +canvas.dataset.lit;
for (const option of chooser.options) {
  chooser.value = option.value;
  chooser.dispatchEvent(new Event("change"));
  seen[option.value] = [...legend.children].map((item) => item.textContent);
}
seen.images = document.images.length;
document.body.dataset.seen = JSON.stringify(seen);
</script>"""


def visit(box):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        assert not os.environ.get("CI"), "CI must have Chromium"
        pytest.skip("Chromium is not installed")
    Local.of(box)("pbs_doctor", html="page.html", fail_on="never")
    page = box.root / "page.html"
    assert not re.search(r"(src|href)=.(http|//)", page.read_text())
    page.write_text(page.read_text() + VISIT)
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]
    flags += [f"--user-data-dir={box.root}/browser", "--dump-dom"] + ["--no-sandbox"] * (os.geteuid() == 0)
    document = subprocess.run([browser, *flags, page.as_uri()], capture_output=True, text=True, timeout=120).stdout
    return json.loads(html.unescape(re.search(r'data-seen="([^"]*)"', document)[1]))


def test_a_cray(box):
    box.qmgr(f'set node cray1_8 comment = "{HOSTILE}"')
    seen = visit(box)
    assert (seen["drawn"], seen["lit"], seen["labels"]) == (16, 6, ["c0-0", "other hosts"])
    assert seen["state"] == ["free (12)", "no vnode (down) (2)", "no vnode (interactive) (2)"]
    assert seen["memory mode"] == ["quad_100 (6)", "snc4_0 (2)", "not set (8)"]
    assert (seen["comment"][0], seen["images"]) == (f"{HOSTILE} (1)", 0)


def test_a_cluster_is_a_plain_grid(tmp_path):
    box = Sandbox(tmp_path, hosts="n[1-300]")
    box.qmgr("set node n7 state = offline")
    seen = visit(box)
    assert (seen["drawn"], seen["lit"], seen["labels"]) == (300, 1, ["hosts"])
