# shellcheck shell=bash
# RKE2 runs etcd and the API server as pods, which outlive it. All else in Bramble takes a stopped service for a stopped
# member of etcd, so the unit ends those pods whenever the service stops.

TASKS=/run/k3s/containerd/io.containerd.runtime.v2.task/k8s.io

# control_plane_processes NAME...: the processes of those containers of the control plane. containerd is gone by now,
# so this reads what it has left under /run. A process id counts only while it is still in its container's cgroup.
control_plane_processes() {
  local task name pid
  for task in "$TASKS"/*; do
    for name; do
      grep -qsF "\"io.kubernetes.cri.sandbox-name\":\"$name-" "$task/config.json" || continue
      grep -qF "\"io.kubernetes.cri.container-name\":\"$name\"" "$task/config.json" || continue
      grep -qF '"io.kubernetes.cri.sandbox-namespace":"kube-system"' "$task/config.json" || continue
      pid=$(text_of "$task/init.pid")
      if [[ -n $pid ]] && grep -qsF "${task##*/}" "/proc/$pid/cgroup"; then echo "$pid"; fi
    done
  done
}

have_ended() { [[ -z $(control_plane_processes "$@") ]]; }

# signal_control_plane SIGNAL NAME...
signal_control_plane() {
  local pid
  # A process may end before its turn.
  for pid in $(control_plane_processes "${@:2}"); do kill "-$1" "$pid" 2>/dev/null || true; done
}

stop_control_plane() {
  local name
  local -a parts=(kube-apiserver kube-controller-manager kube-scheduler cloud-controller-manager)
  # The next kubelet would start them before RKE2 has said how.
  for name in etcd "${parts[@]}"; do rm -f "$DATA_DIR/agent/pod-manifests/$name.yaml"; done
  signal_control_plane KILL "${parts[@]}"
  # A leader that is asked to stop hands over, which spares the others an election.
  signal_control_plane TERM etcd
  wait_for 15 have_ended etcd || signal_control_plane KILL etcd
  wait_for 45 have_ended etcd "${parts[@]}" || fail "etcd or the API server still runs, although it was killed." "Reboot the host."
}

# A server ends its own etcd as soon as its Node is marked for removal. In a cluster of two, the other member could then
# not vote it out. So the mark goes on a Node that is made for that purpose.
removal_node() { echo "$1.bramble-leaving"; }
