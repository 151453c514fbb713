"""The manual's pages, and the command that they describe."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
COMMAND = Path(os.environ["ANYGPU_COMMAND"]).resolve()
ENVIRONMENT = os.environ | {
    "PATH": f"{COMMAND.parent}:{os.environ['PATH']}",
    "DEVICE_SELECTOR": "cpu",
}
OPTION = r"(?<![\w-])--?[a-z][a-z-]*\b"


def blocks(*languages):
    """Each block of code in those languages, with its page's name."""
    for page in PAGES:
        for language, code in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S):
            if language in languages:
                yield page.name, code


def shell(script, folder=None):
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=ENVIRONMENT, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
    return done.stdout


def subcommands():
    return re.findall(r"^  ([a-z]+)  ", shell("anygpu --help"), re.M)


def options_of(subcommand):
    usage = shell(f"anygpu {subcommand} --help").split("\nExample")[0]
    return set(re.findall(OPTION, usage)) | {"--device", "--help"}
