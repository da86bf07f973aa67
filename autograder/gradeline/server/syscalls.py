"""The seccomp filter: the system calls that computing needs, and no others."""

import ctypes
import errno
import fcntl
import mmap
import os
import socket
import struct
import tempfile
import termios

_ALLOWED = """
    access brk chdir clock_getres clock_gettime clock_nanosleep close close_range dup dup2 dup3
    epoll_create1 epoll_ctl epoll_pwait epoll_wait eventfd2 exit exit_group faccessat faccessat2
    fchdir fdatasync fstat fstatfs fsync ftruncate futex get_mempolicy getcpu getcwd getdents64
    getegid geteuid getgid getgroups getitimer getpid getppid getrandom getrlimit getrusage
    getsockname gettid gettimeofday getuid lseek lstat madvise mkdir mkdirat mprotect mremap
    msync munmap nanosleep newfstatat pause pipe pipe2 poll ppoll pread64 pselect6 pwrite64 read
    readlink readlinkat readv recvfrom rename renameat renameat2 restart_syscall rmdir rseq
    rt_sigaction rt_sigprocmask rt_sigreturn sched_getaffinity sched_yield select sendto
    set_robust_list setitimer alarm sigaltstack stat statfs statx sysinfo time times uname unlink
    unlinkat umask write writev
"""
# Landlock does not cover modes and times. Copying a file sets them, so these do nothing.
_IGNORED = "chmod fchmod fchmodat utimensat"
_UNSUPPORTED = "listxattr llistxattr flistxattr"  # copying a file expects this answer
_REFUSED = "execve execveat fork vfork kill tgkill tkill socket connect bind ptrace symlink link"
_CLONE_THREAD = 0x10000
_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _SECCOMP_MODE_FILTER = 22, 38, 2


def compile_filter() -> bytes:
    """Built once, in the warm server."""
    import pyseccomp as seccomp  # fails without libseccomp

    def masked(position: int, mask: int, value: int) -> object:
        return seccomp.Arg(position, seccomp.MASKED_EQ, mask, value)

    def equal(position: int, value: int) -> object:
        return seccomp.Arg(position, seccomp.EQ, value)

    # To anything unknown the answer is ENOSYS, on which the C library tries an older call.
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    actions = {
        _ALLOWED: seccomp.ALLOW,
        _IGNORED: seccomp.ERRNO(0),
        _UNSUPPORTED: seccomp.ERRNO(errno.ENOTSUP),
        _REFUSED: seccomp.ERRNO(errno.EPERM),
    }
    for names, action in actions.items():
        for name in names.split():
            rules.add_rule(action, name)
    rules.add_rule(seccomp.ALLOW, "clone", masked(0, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(seccomp.ERRNO(errno.EPERM), "clone", masked(0, _CLONE_THREAD, 0))
    rules.add_rule(seccomp.ALLOW, "prlimit64", equal(0, 0), equal(2, 0))
    # Shared memory stays allocated when most of it is unmapped, and so escapes the memory limit.
    rules.add_rule(seccomp.ALLOW, "mmap", masked(3, mmap.MAP_ANONYMOUS, 0))
    rules.add_rule(seccomp.ALLOW, "mmap", masked(3, mmap.MAP_SHARED, 0))
    # A pair of datagram sockets could send to any address.
    stream = masked(1, 0xF, socket.SOCK_STREAM)
    rules.add_rule(seccomp.ALLOW, "socketpair", equal(0, socket.AF_UNIX), stream)
    # Before Linux 6.2, Landlock lets O_TRUNC empty a file that is opened for reading.
    for flags in (
        os.O_RDONLY,
        os.O_WRONLY,
        os.O_RDWR,
        os.O_WRONLY | os.O_TRUNC,
        os.O_RDWR | os.O_TRUNC,
    ):
        rules.add_rule(seccomp.ALLOW, "openat", masked(2, os.O_ACCMODE | os.O_TRUNC, flags))
        rules.add_rule(seccomp.ALLOW, "open", masked(1, os.O_ACCMODE | os.O_TRUNC, flags))
    # F_SETOWN and its ioctl twins can signal another process.
    for command in ("DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL", "GETLK", "SETLK"):
        rules.add_rule(seccomp.ALLOW, "fcntl", equal(1, getattr(fcntl, f"F_{command}")))
    for request in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO, termios.TCGETS):
        rules.add_rule(seccomp.ALLOW, "ioctl", equal(1, request))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def load_filter(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    prctl(_PR_SET_NO_NEW_PRIVS, 1)
    prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, header)


def takes_filters() -> bool:
    """Offers a filter at address 0. Only a kernel that takes filters gets as far as reading it."""
    try:
        prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER)
    except OSError as error:
        return error.errno == errno.EFAULT
    return True


libc = ctypes.CDLL(None, use_errno=True)


def prctl(option: int, value: int, pointer: bytes | None = None) -> None:
    zero = ctypes.c_ulong(0)
    if libc.prctl(option, ctypes.c_ulong(value), pointer, zero, zero):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
