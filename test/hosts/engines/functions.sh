# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For the commands that tests send to the guest.

# Starts a daemon, with a log that is named after it.
daemon() {
    setsid "$@" >"/var/log/$1.log" 2>&1 &
}

# Repeats a command until it succeeds, while the daemon that is named first still runs.
await() {
    local name=$1 deadline=$((SECONDS + 900))
    shift
    until "$@" >/tmp/await 2>&1; do
        sleep 2
        if ! pidof -q "$name" || ((SECONDS > deadline)); then
            cat /tmp/await
            tail -n 30 "/var/log/$name.log"
            return 1
        fi
    done
}

as_app() {
    setpriv --reuid=app --regid=app --init-groups --reset-env \
        env --chdir=/home/app XDG_RUNTIME_DIR=/run/user/1000 "$@"
}

start_docker() {
    daemon containerd --config /mnt/engines/containerd.toml
    await containerd test -S /run/containerd/containerd.sock || return
    daemon dockerd --containerd /run/containerd/containerd.sock --add-runtime runsc=/usr/bin/runsc
    await dockerd curl --fail --unix-socket /run/docker.sock http://localhost/_ping
}
