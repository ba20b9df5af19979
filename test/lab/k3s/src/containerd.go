package main

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const containerdSocket = "/run/k3s/containerd/containerd.sock"

const containerdConfig = `version = 2
root = %q
state = "/run/k3s/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt"]
[grpc]
  address = %q
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "rancher/mirrored-pause:3.6"
  stream_server_address = "127.0.0.1"
  stream_server_port = "10010"
  enable_unprivileged_ports = true
  restrict_oom_score_adj = true
  disable_hugetlb_controller = true
  disable_apparmor = true
[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = "/opt/lab/bin"
  conf_dir = %q
`

// startContainerd's channel closes once the images are imported.
func startContainerd(c Config) <-chan struct{} {
	config, networks := c.path("agent/etc/containerd/config.toml"), c.path("agent/etc/cni/net.d")
	if c.get("flannel-backend") == "none" {
		networks = "/etc/cni/net.d"
	}
	write(config, fmt.Sprintf(containerdConfig, c.path("agent/containerd"), containerdSocket, networks), 0o600)
	check(os.MkdirAll(c.path("agent/containerd"), 0o711), "Error")
	cmd := child("containerd", "-c", config)
	cmd.Env = append(cmd.Env, "PATH="+either(filepath.Dir(must(os.Executable())), c.path("bin"))+":/opt/lab/bin:"+either(os.Getenv("PATH"), hostPath))
	cmd.Stderr = must(os.OpenFile(c.path("agent/containerd/containerd.log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600))
	supervise(cmd, nil)

	ready := make(chan struct{})
	go func() {
		retry("Waiting for containerd startup", 100*time.Millisecond, func() error {
			connection, err := net.Dial("unix", containerdSocket)
			if err != nil {
				return err
			}
			return connection.Close()
		})
		info("containerd is now running")
		for _, archive := range filesIn(c.path("agent/images"), ".tar", ".zst") {
			if err := importImages(archive); err != nil {
				logAt("error", "Error encountered while importing %s: %v", archive, err)
			} else {
				info("Imported images from %s", archive)
			}
		}
		close(ready)
	}()
	return ready
}

func importImages(archive string) error {
	if strings.HasSuffix(archive, ".zst") {
		unpacked := filepath.Join(filepath.Dir(containerdSocket), "import.tar")
		defer os.Remove(unpacked)
		if err := run(program("zstd"), "-dqf", archive, "-o", unpacked); err != nil {
			return err
		}
		archive = unpacked
	}
	return run(program("ctr"), "-a", containerdSocket, "-n", "k8s.io", "images", "import", archive)
}
