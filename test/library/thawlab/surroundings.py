# SPDX-License-Identifier: GPL-2.0-only
"""The variables of places where a copy is started, as NAME=VALUE."""

TERMINAL = [
    "TERM=xterm-256color",
    "COLORTERM=truecolor",
    "HOSTNAME=buildkitsandbox",
    "HOME=/home/builder",
    "USER=builder",
    "LOGNAME=builder",
    "SHELL=/bin/bash",
    "SHLVL=1",
    "PWD=/home/builder",
    "XDG_SESSION_ID=4",
    "DISPLAY=:0",
    "LS_COLORS=di=01;34",
]

_OTHER_TERMINAL = [
    "TERM=screen",
    "TMUX=/tmp/tmux-1000/default,77,0",
    "TMUX_PANE=%3",
    "SSH_CONNECTION=192.0.2.1 50000 192.0.2.2 22",
    "SSH_TTY=/dev/pts/3",
    "HOME=/home/other",
    "USER=other",
    "SHLVL=3",
    "OLDPWD=/",
    "PATH=/usr/bin:/bin",
]

_SYSTEMD = [
    "LANG=",
    "INVOCATION_ID=0123456789abcdef0123456789abcdef",
    "JOURNAL_STREAM=8:12345",
    "SYSTEMD_EXEC_PID=321",
    "MEMORY_PRESSURE_WATCH=/sys/fs/cgroup/system.slice/shop.service/memory.pressure",
    "RUNTIME_DIRECTORY=/run/shop",
    "USER=shop",
]


def service_links(name: str, address: str, port: int) -> list[str]:
    """Returns what Kubernetes gives each pod for a service."""
    url, prefix = f"tcp://{address}:{port}", f"{name}_PORT_{port}_TCP"
    return [
        f"{name}_SERVICE_HOST={address}",
        f"{name}_SERVICE_PORT={port}",
        f"{name}_SERVICE_PORT_HTTP={port}",
        f"{name}_PORT={url}",
        f"{prefix}={url}",
        f"{prefix}_PROTO=tcp",
        f"{prefix}_PORT={port}",
        f"{prefix}_ADDR={address}",
    ]


_POD = [
    "HOSTNAME=shop-6d5f7c9b8-x2x7k",
    "HOME=/",
    *service_links("KUBERNETES", "192.0.2.1", 443),
    *service_links("SPRING_SHOP", "192.0.2.7", 8080),
]

SURROUNDINGS = {"another terminal": _OTHER_TERMINAL, "systemd": _SYSTEMD, "a pod": _POD}
