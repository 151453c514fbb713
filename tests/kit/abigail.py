"""The library's binary interface, as libabigail reads it from debugging data."""

import json
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RECORD = Path(__file__).resolve().parent / "libanygpu.abi"
ABIDW = ["abidw", "--drop-private-types", "--exported-interfaces-only", "--drop-undefined-syms"]
ABIDW += ["--no-corpus-path", "--no-comp-dir-path", "--no-show-locs", "--no-elf-needed"]
ABIDW += ["--no-parameter-names", "--type-id-style", "hash"]


def description(library, headers=ROOT / "include"):
    """A release build has no debugging data, so this builds the core's sources again."""
    build = library.resolve().parents[1]
    commands = json.loads((build / "compile_commands.json").read_text())
    core = [entry for entry in commands if entry["output"].startswith("core/")]
    sources = [(build / entry["file"]).resolve().relative_to(ROOT) for entry in core]
    macros = [word for word in shlex.split(core[0]["command"]) if word.startswith("-D")]
    dynamic = subprocess.check_output(["objdump", "-p", library], text=True).split()
    linking = f"-Wl,-soname,{dynamic[dynamic.index('SONAME') + 1]}"
    linking += ",--version-script,core/libanygpu.map"
    with tempfile.TemporaryDirectory() as folder:
        twin = Path(folder) / "libanygpu.so"
        options = ["-g", "-shared", "-fPIC", "-fvisibility=hidden", f"-I{headers}", "-I.", linking]
        subprocess.run(
            ["cc", *options, *macros, *sorted(sources), "-o", twin], cwd=ROOT, check=True
        )
        return subprocess.check_output([*ABIDW, "--headers-dir", headers, twin], text=True)


def record(library):
    RECORD.write_text(description(library))


def differences(text):
    with tempfile.NamedTemporaryFile("w") as now:
        now.write(text)
        now.flush()
        done = subprocess.run(["abidiff", RECORD, now.name], capture_output=True, text=True)
    return done.stdout + done.stderr if done.returncode else ""


def sees_a_planted_break(library):
    with tempfile.TemporaryDirectory() as folder:
        headers = shutil.copytree(ROOT / "include", Path(folder) / "include")
        header = headers / "anygpu" / "random.h"
        header.write_text(header.read_text().replace("uint64_t seed", "uint32_t seed"))
        return "seed" in differences(description(library, headers))


def compare(library):
    if found := differences(description(library)):
        print(found, "The interface may only grow; `abi.py pin` records that.", sep="\n")
        return 1
    if not sees_a_planted_break(library):
        print("libabigail missed a changed field")
        return 1
    return 0
