#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
# Starts the service, warms it up with requests.txt, and saves it in /image.
set -eu

url=http://127.0.0.1:8080

# A copy keeps these, so they describe the pods and not the machine that builds.
java -XX:CRaCCheckpointTo=/image -XX:CPUFeatures=x86-64-v2 \
    -XX:+UseG1GC -Xmx384m -XX:ParallelGCThreads=2 -jar service.jar &
jvm=$!

request() {
    curl --fail --silent --show-error --output /dev/null "$@"
}

request --no-show-error --retry 300 --retry-delay 1 --retry-connrefused "$url/actuator/health"
for _ in $(seq 30); do
    while read -r method path json; do
        request --request "$method" ${json:+--json "$json"} "$url$path"
    done <requests.txt
done

jcmd "$jvm" JDK.checkpoint
# The status of a JVM that has been saved.
wait "$jvm" || [ $? -eq 137 ]
