# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs the commands that a test sends, as the initrd's first process did.

exec </dev/ttyS1 >/dev/ttyS1 2>&1
line=true
while
    eval "$line" </dev/null
    printf '\n@status %d\n' $?
    read -r line
do :; done
