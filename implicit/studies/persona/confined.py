"""What runs inside the sandbox: it gives up what it can, and then runs a solution and its tests.

It is passed to a bare interpreter as text, so it uses the standard library alone.
"""

import ctypes
import errno
import json
import os
import resource
import sys
from types import ModuleType

READY = "ready\n"
# Enough to compute and to import. No call here starts a process or a thread, opens a socket, or takes memory
# that the address-space limit does not count. RLIMIT_NPROC would not do: it does not bind root.
SYSTEM_CALLS = (
    *("read", "pread64", "write", "writev", "open", "openat", "close", "lseek", "fcntl", "getdents64", "getcwd"),
    *("stat", "lstat", "fstat", "newfstatat", "statx", "access", "faccessat", "readlink", "readlinkat"),
    *("brk", "mmap", "mremap", "munmap", "mprotect", "madvise", "futex", "getrandom", "getpid", "gettid", "uname"),
    *("clock_gettime", "clock_nanosleep", "gettimeofday", "rt_sigaction", "rt_sigprocmask", "rt_sigreturn"),
    *("exit", "exit_group"),
)
_ALLOW, _DENY = ctypes.c_uint32(0x7FFF0000), ctypes.c_uint32(0x00050000 | errno.EPERM)  # from seccomp.h


def confine(limits: dict[str, int]) -> None:
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(_DENY))
    for name in SYSTEM_CALLS:
        seccomp.seccomp_rule_add(rules, _ALLOW, seccomp.seccomp_syscall_resolve_name(name.encode()), 0)
    for name, limit in limits.items():
        resource.setrlimit(getattr(resource, name), (limit, limit))
    if seccomp.seccomp_load(rules):
        raise OSError("the kernel refused the system-call filter")


def main() -> None:
    job, verdict, state = json.load(sys.stdin), os.dup(1), os.dup(2)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    try:
        confine(job["limits"])
    except OSError as error:
        os.write(state, str(error).encode())
        return
    os.write(state, READY.encode())
    os.close(state)  # so that the code cannot unsay it
    # Not "__main__", so that a demonstration under the usual guard stays unrun.
    names = vars(sys.modules.setdefault("solution", ModuleType("solution")))  # dataclasses look their module up
    names.update(exit=sys.exit, quit=sys.exit)
    for source in (job["code"], job["tests"]):
        exec(source, names)
    os.write(verdict, job["token"].encode())
    os._exit(0)


if __name__ == "__main__":
    main()
