// A stand-in for k3s and RKE2: their command line, tokens and join rules in front of real etcd, Kubernetes and containerd.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

func main() {
	args := os.Args[1:]
	if name := filepath.Base(os.Args[0]); name == "kubectl" || name == "ctr" || name == "crictl" {
		args = append([]string{name}, args...)
	} else if name == "ipset" || slices.Contains(iptablesNames, name) {
		becomePacketTool(name)
	}
	if len(args) == 0 {
		fatal("usage: k3s server | agent | kubectl | ctr | etcd-snapshot | certificate | token | secrets-encrypt | --version")
	}
	if args[0] == "--version" || args[0] == "-v" {
		fmt.Printf("%s version %s (stand-in)\ngo version %s\n", product, version, runtime.Version())
		return
	}
	if isRKE2 && slices.Contains([]string{"kubectl", "ctr", "crictl"}, args[0]) {
		fatal("No help topic for '%s'", args[0])
	} else if !isRKE2 && !isUnpacked() {
		runUnpacked(args)
	}
	switch args[0] {
	case "kubectl":
		if exists(adminKubeconfig) {
			defaultEnv("KUBECONFIG", adminKubeconfig)
		}
		become("kubectl", args[1:])
	case "ctr":
		defaultEnv("CONTAINERD_ADDRESS", containerdSocket)
		defaultEnv("CONTAINERD_NAMESPACE", "k8s.io")
		become("ctr", args[1:])
	case "server", "agent":
		serve(args[0], args[1:])
	case "etcd-snapshot":
		snapshotCommand(args[1:])
	case "certificate":
		certificateCommand(args[1:])
	case "token":
		tokenCommand(args[1:])
	case "secrets-encrypt":
		encryptionCommand(args[1:])
	case "crictl", "check-config", "completion":
		fatal("%s is not implemented in the stand-in", args[0])
	default:
		fatal("No help topic for '%s'", args[0])
	}
}

func serve(role string, args []string) {
	config, err := loadConfig(role, args)
	check(err, "Error")
	requireMemoryCgroup()
	if isRKE2 {
		setUpRKE2(role, config)
	}
	exitOnSignal()
	if role == "server" {
		runServer(config)
	} else {
		runAgent(config)
	}
	select {}
}

// program is the path of one of the real programs.
func program(name string) string {
	if strings.HasPrefix(name, "kube") {
		return filepath.Join("/opt/lab/kubernetes", kubernetesVersion()+"+k3s1", name)
	}
	return filepath.Join("/opt/lab/bin", name)
}

func kubernetesVersion() string { return strings.Split(version, "+")[0] }

func become(name string, args []string) {
	check(syscall.Exec(program(name), append([]string{name}, args...), os.Environ()), name)
}

func defaultEnv(name, value string) {
	if os.Getenv(name) == "" {
		os.Setenv(name, value)
	}
}
