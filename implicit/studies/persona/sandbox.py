"""Runs model-written Python against its tests, in a bubblewrap sandbox."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from implicit.errors import InputError

CPU_SECONDS = 20
MEMORY_BYTES = 2**30
OUTPUT_BYTES = 4096
MOST_AT_ONCE = 8
_WAITS_PER_CPU_SECOND = 3  # so that a busy machine fails no solution
_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache")


def require_sandbox() -> None:
    """Refuses unless a trivial program passes in it."""
    if not passes("import math", "assert math.sqrt(4) == 2"):
        raise _no_sandbox("a trivial program failed in it")


def pass_all(solutions: Sequence[tuple[str, str]]) -> list[bool]:
    """Whether each pair of code and tests passes. Personas often write the same code, which is run once."""
    distinct = list(dict.fromkeys(solutions))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_AT_ONCE)) as pool:
        passed = dict(zip(distinct, pool.map(lambda pair: passes(*pair), distinct), strict=True))
    return [passed[solution] for solution in solutions]


def passes(code: str, tests: str, seconds: int = CPU_SECONDS) -> bool:
    """Only a token that is written after the last test counts, so code that exits early does not pass."""
    command, token = _command(), secrets.token_hex(16)
    from implicit.studies.persona import confined  # only here, because Windows cannot import it

    limits = {"CPU": seconds, "AS": MEMORY_BYTES, "FSIZE": OUTPUT_BYTES, "NOFILE": 64, "CORE": 0}
    job = {"code": code, "tests": tests, "token": token, "limits": {f"RLIMIT_{k}": v for k, v in limits.items()}}
    # A file, because the size limit does not bind a pipe.
    with TemporaryFile() as output, TemporaryFile() as state:
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(
                [*command, Path(confined.__file__).read_text(encoding="utf-8")],
                input=json.dumps(job).encode(),
                stdout=output,
                stderr=state,
                env={},
                timeout=seconds * _WAITS_PER_CPU_SECOND,
            )
        verdict, said = (os.pread(file.fileno(), OUTPUT_BYTES, 0).decode(errors="replace") for file in (output, state))
    # A sandbox that did not start says nothing about the code.
    if confined.READY not in said:
        raise _no_sandbox(said.strip().rpartition("\n")[2] or "it did not start")
    return verdict.endswith(token)


def _command() -> list[str]:
    """All that the code can see is read-only: the interpreter, its standard library, and shared libraries."""
    if (bwrap := shutil.which("bwrap")) is None:
        raise _no_sandbox("bwrap was not found; on Linux, install the package bubblewrap")
    python, standard = Path(vars(sys)["_base_executable"]).resolve(), Path(sysconfig.get_path("stdlib")).resolve()
    command = [bwrap, "--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--new-session"]
    for path in (*_LIBRARIES, standard.parent, python):
        command += ["--ro-bind-try", str(path), str(path)]
    if (packages := standard / "site-packages").is_dir():
        command += ["--tmpfs", str(packages), "--remount-ro", str(packages)]
    command += ["--dev-bind", os.devnull, os.devnull, "--remount-ro", "/", "--chdir", "/", "--hostname", "sandbox"]
    # A fixed hash seed gives sets the same order, and so code the same verdict, in every run.
    command += ["--setenv", "PYTHONHASHSEED", "0", "--setenv", "LD_LIBRARY_PATH", str(standard.parent)]
    return [*command, str(python), "-S", "-B", "-c"]


def _no_sandbox(cause: str) -> InputError:
    return InputError(f"Generated code runs only in a sandbox, and there is none that works: {cause}.")
