#!/usr/bin/env bash
# The floor: the same k3s, started in the ideal order over open connections, with no checks and nothing else.
# usage: floor.sh VERSION SERVER SERVER SERVER AGENT AGENT AGENT LATE_AGENT
# Prints the seconds that the first six take to become Ready, then those that the last takes to join.
set -euo pipefail
export LC_ALL=C

release=https://github.com/k3s-io/k3s/releases/download/${1/+/%2B}
shift
hosts=("$@")
first=$1
unit=$(<"$(dirname "$0")/floor.service")
sockets=$(mktemp -d)

on() { ssh -o ControlMaster=auto -o ControlPath="$sockets/%h" -o ControlPersist=600 -o LogLevel=ERROR "$1" sudo "${@:2}"; }
kubectl() { on "$first" k3s kubectl "$@" --timeout=300s >/dev/null; }

finish() {
  for host in "${hosts[@]}"; do ssh -q -O exit -S "$sockets/$host" "$host" || true; done
  rm -r "$sockets"
}
trap finish EXIT

# each FUNCTION HOST...: all at once.
each() {
  local host pid pids=()
  for host in "${@:2}"; do
    "$1" "$host" &
    pids+=($!)
  done
  for pid in "${pids[@]}"; do wait "$pid"; done
}

connect() { on "$1" true; }

download() {
  local binary=k3s
  [[ $(uname -m) != aarch64 ]] || binary=k3s-arm64
  on "$1" "curl -fsSL -o /usr/local/bin/k3s $release/$binary && sudo chmod 755 /usr/local/bin/k3s"
}

# start HOST UNIT ARGUMENTS: returns when k3s tells systemd that it is up.
start() {
  on "$1" "tee /etc/systemd/system/$2.service >/dev/null && sudo systemctl start $2" \
    <<<"${unit/@ARGUMENTS@/$3 --token floor --node-name $1}"
}

# etcd takes one new member at a time, but agents need not wait for that.
join() {
  local server
  if [[ $1 == servers ]]; then
    for server in "${hosts[@]:1:2}"; do start "$server" k3s "server --server https://$first:6443"; done
  else
    start "$1" k3s-agent "agent --server https://$first:6443"
  fi
}

await_ready() {
  local _
  # It fails at once while one of them has not registered.
  for _ in {1..600}; do
    kubectl wait --for=condition=Ready "${@/#/node/}" 2>/dev/null && return
    sleep 0.2
  done
  return 1
}

# The first server does not wait for the others' downloads.
prepare() {
  download "$1"
  [[ $1 != "$first" ]] || start "$first" k3s "server --cluster-init"
}

build() {
  each prepare "${hosts[@]:0:6}"
  each join servers "${hosts[@]:3:3}"
  await_ready "${hosts[@]:0:6}"
}

add_agent() {
  download "$1"
  join "$1"
  await_ready "$1"
}

timed() {
  local began=${EPOCHREALTIME/./}
  "$@"
  echo "$(((${EPOCHREALTIME/./} - began) / 1000))e-3"
}

each connect "${hosts[@]}"
timed build
# Bramble adds its agent to a cluster that has settled, so the floor does too.
kubectl wait --for=create --namespace kube-system deployment/traefik
kubectl rollout status --namespace kube-system deployment/traefik
timed add_agent "${hosts[6]}"
