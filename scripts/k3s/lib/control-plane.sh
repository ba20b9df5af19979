# shellcheck shell=bash
# etcd and the API server run inside k3s, and end with it.

stop_control_plane() { :; }

removal_node() { echo "$1"; }

part_logs() { :; }

kubelet_keeps_exiting() { false; }
