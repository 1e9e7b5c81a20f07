"""Starts a program whose processes talk to each other, on this machine alone."""

import os
import signal
import subprocess

_PATIENCE = 400  # seconds
_LOOPBACK = {
    "GLOO_SOCKET_IFNAME": "lo",
    "NCCL_SOCKET_IFNAME": "lo",
    "NCCL_IB_DISABLE": "1",
    "HYDRA_IFACE": "lo",
    "UCX_TLS": "self,sm",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,tcp",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}


def lines_from(*command: object) -> list[str]:
    """Fails if the program does, or hangs."""
    settings = os.environ | _LOOPBACK
    words = [str(word) for word in command]
    with subprocess.Popen(
        words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, env=settings, text=True, start_new_session=True
    ) as process:
        try:
            printed, _ = process.communicate(timeout=_PATIENCE)
        except BaseException:
            os.killpg(process.pid, signal.SIGTERM)
            raise
    assert process.returncode == 0, printed
    return printed.splitlines()
