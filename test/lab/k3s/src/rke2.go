package main

// What RKE2 does before it hands over to k3s's code.

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
)

// The PATH that RKE2 was started with. Its containerd, and so each CNI plugin, finds no iptables but the host's.
var hostPath = os.Getenv("PATH")

const droppedFlags = `advertise-port apiserver-bind-address apiserver-port cluster-init default-local-storage-path
	disable-apiserver-lb disable-helm-controller disable-network-policy docker flannel-backend flannel-cni-conf flannel-conf
	flannel-external-ip flannel-iface flannel-ipv6-masq https-listen-port image-service-endpoint kine-tls
	kube-cloud-controller-arg kube-controller-arg prefer-bundled-bin rootless supervisor-port vpn-auth vpn-auth-file`

func amendForRKE2(role string, flags map[string]kind) {
	for _, name := range strings.Fields(droppedFlags) {
		delete(flags, name)
	}
	for _, name := range strings.Fields(`audit-policy-file cloud-provider-config cloud-provider-name kubelet-path
		pod-security-admission-config-file profile runtime-image system-default-registry`) {
		flags[name] = text
	}
	for _, part := range strings.Fields(`cloud-controller-manager etcd kube-apiserver kube-controller-manager kube-proxy kube-scheduler`) {
		flags[part+"-image"], flags[part+"-extra-mount"], flags[part+"-extra-env"] = text, list, list
	}
	for _, name := range []string{"resource-requests", "resource-limits", "probe-configuration"} {
		flags["control-plane-"+name] = list
	}
	if role == "server" {
		flags["cni"], flags["ingress-controller"], flags["enable-servicelb"] = list, list, boolean
	}
}

func setUpRKE2(role string, c Config) {
	checkProfile(role, c)
	// A blank server that is told of no other founds a cluster, since this is never off.
	c["cluster-init"], c["secrets-encryption"] = []string{"true"}, []string{"true"}
	c["flannel-backend"], c["disable-network-policy"] = []string{"none"}, []string{"true"}
	if !c.on("enable-servicelb") {
		c["disable"] = append(c["disable"], "servicelb")
	}
	if role == "agent" || c.on("cluster-reset") || !exists(c.path("server/db/etcd/name")) {
		removePodManifests(c)
	}
}

func checkProfile(role string, c Config) {
	switch c.get("profile") {
	case "":
		return
	case "cis":
		for name, wanted := range map[string]string{"vm.overcommit_memory": "1", "vm.panic_on_oom": "0", "kernel.panic": "10", "kernel.panic_on_oops": "1"} {
			if value := strings.TrimSpace(string(read("/proc/sys/" + strings.ReplaceAll(name, ".", "/")))); value != wanted {
				fatal("invalid kernel parameter value %s=%s - expected %s", name, value, wanted)
			}
		}
		c["protect-kernel-defaults"] = []string{"true"}
	case "etcd":
	default:
		fatal("invalid value provided for --profile flag")
	}
	if role == "server" {
		_, err := user.Lookup("etcd")
		check(err, "missing required")
		_, err = user.LookupGroup("etcd")
		check(err, "missing required")
	}
}

func podNetworkOf(c Config) string {
	if !isRKE2 {
		return ""
	}
	chosen := c.split("cni", "canal")
	if len(chosen) == 2 && chosen[0] == "multus" {
		chosen = chosen[1:]
	}
	if len(chosen) != 1 || !slices.Contains([]string{"calico", "canal", "cilium", "flannel", "none"}, chosen[0]) {
		fatal("Invalid value %s for --cni flag", strings.Join(chosen, ","))
	}
	return chosen[0]
}

func writePodSecurity(c Config) string {
	if own := c.get("pod-security-admission-config-file"); own != "" {
		return own
	}
	level, path := "privileged", filepath.Dir(configFile)+"/rke2-pss.yaml"
	if c.get("profile") == "cis" {
		level = "restricted"
	}
	write(path, toJSON(object{
		"apiVersion": "apiserver.config.k8s.io/v1", "kind": "AdmissionConfiguration",
		"plugins": []object{{"name": "PodSecurity", "configuration": object{
			"apiVersion": "pod-security.admission.config.k8s.io/v1", "kind": "PodSecurityConfiguration",
			"defaults":   object{"enforce": level},
			"exemptions": object{"namespaces": []string{"kube-system", "compliance-operator-system", "tigera-operator"}},
		}}},
	}), 0o600)
	return path
}

// stageRuntime takes the programs out of the runtime image, unless their folder is there. It syncs nothing.
func stageRuntime(c Config) {
	tag := strings.ReplaceAll(version, "+", "-")
	bin := c.path("data", tag+"-0123456789ab/bin")
	if !exists(bin) {
		image := "rancher/rke2-runtime:" + tag
		holdsImage := func(archive string) bool {
			content, _ := exec.Command(program("zstd"), "-dcf", archive).Output()
			return bytes.Contains(content, []byte(image))
		}
		if !slices.ContainsFunc(filesIn(c.path("agent/images"), ".tar", ".zst"), holdsImage) {
			fatal("failed to get runtime image index.docker.io/%s: the stand-in has no registry", image)
		}
		check(os.RemoveAll(bin+"-tmp"), "Error")
		write(bin+"-tmp/containerd-shim-runc-v2", read(program("containerd-shim-runc-v2")), 0o755)
		for _, name := range []string{"kubectl", "ctr"} {
			write(bin+"-tmp/"+name, fmt.Sprintf("#!/bin/sh\nexec %s \"$@\"\n", program(name)), 0o755)
		}
		check(os.Rename(bin+"-tmp", bin), "Error")
	}
	link(bin, c.path("bin"))

	// kube-proxy and the pod network are pods in RKE2, and bring their own iptables.
	tools := "/run/k3s/stand-in"
	check(os.MkdirAll(tools, 0o755), "Error")
	for _, name := range append(iptablesNames, "ipset") {
		link(must(os.Executable()), tools+"/"+name)
	}
	os.Setenv("PATH", hostPath+":"+tools)
}
