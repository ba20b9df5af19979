# shellcheck shell=bash
# RKE2's kubelet and its static pods write to files of their own. RKE2 starts them again and again, and never says why they end.

POD_LOGS=/var/log/pods

# part_logs SINCE
part_logs() {
  local file
  for file in "$DATA_DIR/agent/logs/kubelet.log" "$POD_LOGS"/kube-system_{etcd,kube-apiserver}-*/*/*.log; do
    [[ -s $file && $(stat -c %Y "$file") -ge $1 ]] || continue
    echo "From $file:"
    tail -n 200 "$file" | telling_lines
  done
}

# kubelet_keeps_exiting SINCE
kubelet_keeps_exiting() {
  (($(journalctl --unit "$(cluster_unit)" --since "@$1" --output cat --quiet | grep -cF 'Kubelet exited: exit status') >= 3))
}
