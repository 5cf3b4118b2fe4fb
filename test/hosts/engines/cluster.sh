#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Starts a Kubernetes cluster of one node, with only the controllers that a Deployment needs.
# It runs in a guest without a network card, and its servers listen on loopback.
set -eu
# shellcheck source=test/hosts/engines/functions.sh
. /mnt/engines/functions.sh

mkdir -p /run/cluster ~/.kube
cd /run/cluster
kubeconfig=~/.kube/config
node_address=10.244.0.1
token=$(openssl rand -hex 16)
echo "$token,admin,admin,system:masters" >tokens.csv
openssl ecparam -name prime256v1 -genkey -noout -out key.pem
openssl req -x509 -key key.pem -subj /CN=guest -addext subjectAltName=IP:127.0.0.1 -out cert.pem

cat >"$kubeconfig" <<EOF
apiVersion: v1
kind: Config
clusters: [{name: guest, cluster: {server: "https://127.0.0.1:6443", certificate-authority: $PWD/cert.pem}}]
users: [{name: admin, user: {token: "$token"}}]
contexts: [{name: guest, context: {cluster: guest, user: admin}}]
current-context: guest
EOF
cat >kubelet.yaml <<EOF
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
enableServer: false
authentication: {webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
tlsCertFile: $PWD/cert.pem
tlsPrivateKeyFile: $PWD/key.pem
runtimeRequestTimeout: 15m
makeIPTablesUtilChains: false
EOF
# As in pods.conflist.
ip link add pods type bridge
ip address add "$node_address/24" dev pods
ip link set pods up

daemon etcd --data-dir=/var/lib/etcd --heartbeat-interval=1000 --election-timeout=10000 \
    --listen-client-urls=http://127.0.0.1:2379 --advertise-client-urls=http://127.0.0.1:2379 \
    --listen-peer-urls=http://127.0.0.1:2380
await etcd curl --fail http://127.0.0.1:2379/health

# No controller runs that would take a new node's taint away.
daemon kube-apiserver --bind-address=127.0.0.1 --advertise-address=$node_address \
    --etcd-servers=http://127.0.0.1:2379 --token-auth-file=tokens.csv \
    --tls-cert-file=cert.pem --tls-private-key-file=key.pem \
    --service-account-issuer=https://127.0.0.1:6443 \
    --service-account-key-file=key.pem --service-account-signing-key-file=key.pem \
    --service-cluster-ip-range=10.96.0.0/24 --endpoint-reconciler-type=none \
    --disable-admission-plugins=TaintNodesByCondition --enable-priority-and-fairness=false \
    --etcd-healthcheck-timeout=1m --etcd-readycheck-timeout=1m --request-timeout=5m
await kube-apiserver curl --fail --cacert cert.pem --oauth2-bearer "$token" \
    https://127.0.0.1:6443/readyz

alone=(--kubeconfig="$kubeconfig" --leader-elect=false --secure-port=0)
daemon kube-controller-manager "${alone[@]}" \
    --controllers=deployment,replicaset,serviceaccount,persistentvolume-binder
daemon kube-scheduler "${alone[@]}"
daemon kubelet --kubeconfig="$kubeconfig" --config=kubelet.yaml --node-ip=$node_address
await kubelet kubectl wait --for=condition=Ready --timeout=2m node/guest
