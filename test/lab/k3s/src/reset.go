package main

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

func (c Config) resetFlag() string { return c.path("server/db/reset-flag") }

func checkResetFlags(c Config) error {
	restoring := c.get("cluster-reset-restore-path") != ""
	switch {
	case restoring && !c.on("cluster-reset"):
		return errors.New("invalid flag use; --cluster-reset required with --cluster-reset-restore-path")
	case c.on("cluster-reset") && c.get("server") != "":
		return errors.New("cannot perform cluster-reset while server URL is set - remove server from configuration before resetting")
	// k3s looks at `token` alone here, although token-file then overrides it.
	case restoring && c.get("token") == "" && !exists(c.path("server/token")):
		return errors.New(c.path("server/token") + " does not exist, please pass --token to complete the restoration")
	case c.on("cluster-reset") && !restoring && exists(c.resetFlag()):
		return fmt.Errorf("start managed database: Managed etcd cluster membership was previously reset, please remove the cluster-reset flag and start k3s normally. "+
			"If you need to perform another cluster reset, you must first manually delete the file at %s", c.resetFlag())
	}
	return nil
}

// reset makes this server the only member, under a new name, and exits.
func (s *Server) reset() {
	name := s.name + "-" + randomHex(4)
	if snapshot := s.get("cluster-reset-restore-path"); snapshot != "" {
		check(s.restore(snapshot, name), "Error: start managed database")
	}
	write(s.storeFolder()+"/name", name, 0o600)
	write(s.resetFlag(), "", 0o600)
	s.startEtcd()
	// As in k3s, a wrong token shows only now, when the old data has been set aside.
	data, err := s.saveBootstrap()
	if err != nil {
		fatal("%v", err)
	}
	backup := s.path("server", fmt.Sprint("tls-", time.Now().Unix()))
	info("Cluster reset: backing up certificates directory to %s", backup)
	check(run("cp", "-aT", s.path("server/tls"), backup), "Error")
	s.reconcile(data)
	s.generateShared()
	s.issueCertificates()
	if isRKE2 {
		s.stopEtcdPod()
	}
	info("Managed etcd cluster membership has been reset, restart without --cluster-reset flag now. " +
		"Backup and delete ${datadir}/server/db on each peer etcd server and rejoin the nodes")
	exit(0)
}

func (s *Server) restore(snapshot, name string) (err error) {
	// With S3 on, k3s takes even a local path for the name of an object in the bucket.
	if s.on("etcd-s3") {
		return cmp.Or(checkBucket(s.Config), errors.New("failed to download snapshot from S3: The specified key does not exist."))
	}
	if stat, err := os.Stat(snapshot); err != nil {
		return fmt.Errorf("etcd: snapshot path does not exist: %s", snapshot)
	} else if stat.IsDir() {
		return fmt.Errorf("etcd: snapshot path must be a file, not a directory: %s", snapshot)
	}
	if strings.HasSuffix(snapshot, ".zip") {
		if snapshot, err = unzip(snapshot); err != nil {
			return err
		}
	}
	if old := fmt.Sprint(s.storeFolder(), "-old-", time.Now().Unix()); exists(s.storeFolder()) {
		check(os.Rename(s.storeFolder(), old), "Error")
		info("Pre-restore etcd database moved to %s", old)
	}
	return run(program("etcdutl"), "snapshot", "restore", snapshot, "--data-dir", s.storeFolder(),
		"--name", name, "--initial-cluster", name+"="+s.peerURL(), "--initial-advertise-peer-urls", s.peerURL())
}

func unzip(path string) (string, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return "", err
	}
	defer archive.Close()
	path = strings.TrimSuffix(path, ".zip")
	for _, file := range archive.File {
		write(path, must(io.ReadAll(must(file.Open()))), 0o600)
	}
	return path, nil
}

// finishReset lets this host's node password replace the one in the snapshot.
func (s *Server) finishReset() {
	if exists(s.resetFlag()) {
		retry("Failed to delete old node password secret", time.Second, func() error { return s.forgetNodePassword(s.name) })
		check(os.Remove(s.resetFlag()), "Error")
	}
}
