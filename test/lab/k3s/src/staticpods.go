package main

// In RKE2, etcd and kube-apiserver are static pods, so they outlive the service.

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"time"
)

const podManifests = "agent/pod-manifests"

// startPod runs one of the host's programs in the pause image. A changed certificate makes a new pod.
func (s *Server) startPod(name string, args []string) {
	files := sha256.New()
	for _, arg := range args {
		if _, path, _ := strings.Cut(arg, "="); strings.HasSuffix(path, ".crt") || strings.HasSuffix(path, "-pss.yaml") {
			files.Write(read(path))
		}
	}
	var volumes, mounts []object
	for i, folder := range []string{"/opt/lab", "/usr/lib", "/etc/rancher", s.path("server")} {
		volumes = append(volumes, object{"name": fmt.Sprint("dir", i), "hostPath": object{"path": folder}})
		mounts = append(mounts, object{"name": fmt.Sprint("dir", i), "mountPath": folder})
	}
	info("Running %s %s", name, strings.Join(args, " "))
	// The kubelet reads every file of its folder, also one that is half written.
	draft := s.path("agent", name+".draft")
	write(draft, toJSON(object{
		"apiVersion": "v1", "kind": "Pod",
		"metadata": object{"name": name, "namespace": "kube-system", "labels": object{"component": name, "tier": "control-plane"}},
		"spec": object{
			"hostNetwork": true, "priorityClassName": "system-cluster-critical", "volumes": volumes,
			"terminationGracePeriodSeconds": 5,
			"containers": []object{{
				"name": name, "image": "rancher/mirrored-pause:3.6", "command": []string{program(name)}, "args": args,
				"env":             []object{{"name": "FILE_HASH", "value": fmt.Sprintf("%x", files.Sum(nil))}},
				"securityContext": object{"runAsUser": 0, "runAsGroup": 0}, "volumeMounts": mounts,
			}},
		},
	}), 0o644)
	check(os.Rename(draft, s.path(podManifests, name+".yaml")), "Error")
}

func removePodManifests(c Config) {
	for _, name := range []string{"etcd", "kube-apiserver"} {
		check(os.RemoveAll(c.path(podManifests, name+".yaml")), "Error")
	}
}

// stopEtcdPod goes to containerd, since a kubelet deletes no pod until it has heard from the API.
func (s *Server) stopEtcdPod() {
	removePodManifests(s.Config)
	ctr := func(args ...string) []byte {
		// Only one of the containers runs, so a kill may fail. The port tells whether it has worked.
		output, _ := exec.Command(program("ctr"), append([]string{"-a", containerdSocket, "-n", "k8s.io"}, args...)...).Output()
		return output
	}
	retry("Shutting down kubelet and etcd", 250*time.Millisecond, func() error {
		for _, id := range strings.Fields(string(ctr("containers", "list", "--quiet", `labels."io.kubernetes.container.name"==etcd`))) {
			ctr("tasks", "kill", "--signal", "SIGKILL", id)
		}
		connection, err := net.Dial("tcp", "127.0.0.1:2379")
		if err != nil {
			return nil
		}
		connection.Close()
		return errors.New("etcd still listens")
	})
}

// watchOwnRemoval ends this server's etcd and API as soon as its Node is to go, whether or not its member has gone yet.
func (s *Server) watchOwnRemoval(nodes []Node) error {
	for _, node := range nodes {
		if s.isLeaving(node) && exists(s.path(podManifests, "etcd.yaml")) {
			info("Local Node deleted or removed from etcd cluster, cleaning up server static pods")
			removePodManifests(s.Config)
		}
	}
	return nil
}

func (s *Server) isLeaving(node Node) bool {
	return node.Metadata.Name == s.name &&
		(node.Metadata.DeletionTimestamp != "" || node.Metadata.Annotations[removeAnnotation] == "true")
}
