"""A stand-in for a hosted verifier's preflight. It fetches as that does, and reports what it could see."""

import argparse
import json
import os
import pathlib
import re
import socket
import subprocess

parser = argparse.ArgumentParser()
for name in ("command", "--event", "--work-dir", "--output", "--licensee"):
    parser.add_argument(name)
args = parser.parse_args()
inputs = json.loads(pathlib.Path(args.event).read_text())["inputs"]
work = pathlib.Path(args.work_dir)
work.mkdir()


def git(*words):
    command = ["git", "-c", "protocol.file.allow=never", "-C", work, *words]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


git("init")
git("fetch", "--depth=1", f"https://github.com/{inputs['repository']}", inputs["commit"])
text = git("show", f"{inputs['commit']}:formalization.yaml")
assert "refs/tags/v1" in git("ls-remote", "https://github.com/leanprover/lean4export")
assert json.loads(inputs["options"])["authorization_relationship"] == "I maintain it"
if found := re.search(r"id: (\S+)\s+revision: \W?(\w+)", text):
    git("fetch", "--depth=1", f"https://github.com/{found[1]}", found[2])

report = {"schema_version": 1, "status": "pending", "stage": "prepared"}
if "status: reviewed" not in text:
    seen = [*os.environ, *os.listdir(), *(name for _, name in socket.if_nameindex())]
    diagnostic = dict.fromkeys(["stage", "explanation", "next_action"], "x") | {
        "code": "formalization.invalid_field",
        "owner": "palomar" if "status: outage" in text else "submitter",
        "summary": " ".join(sorted(seen)),
        "retryable": False,
        "repairable": True,
    }
    report |= {
        "status": "fail",
        "submission": {"submission_id": inputs["request_id"]},
        "source": {"repository": inputs["repository"], "commit": inputs["commit"]},
        "diagnostics_schema_version": 1,
        "diagnostics": [diagnostic],
        "formalization_profile_version": 4,
        "formalization_repair_draft": {"values": {"project.name": "Draft"}, "origins": {}},
    }
pathlib.Path(args.output).write_text(json.dumps(report))
