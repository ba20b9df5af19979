package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"
)

const localEtcd = "https://127.0.0.1:2379"

func (s *Server) peerURL() string { return "https://" + s.ip + ":2380" }

func (s *Server) etcdAt(url string) *Client {
	client := newClient(url, clientTLS(s.pair("etcd/server-ca").crt(), s.pair("etcd/client")))
	client.http.Timeout = 5 * time.Second
	return client
}

// startEtcd returns once this server is a voter in a cluster that has quorum.
func (s *Server) startEtcd() {
	s.migrateStore()
	folder, clientURLs := s.storeFolder(), localEtcd
	if s.embedded {
		clientURLs += ",https://" + s.ip + ":2379"
	}
	s.memberName = remembered(folder+"/name", s.name+"-"+randomHex(4))
	serving, peer := s.pair("etcd/server-client"), s.pair("etcd/peer-server-client")
	options := Options{
		"name":                        s.memberName,
		"data-dir":                    folder,
		"listen-client-urls":          clientURLs,
		"advertise-client-urls":       "https://" + s.ip + ":2379",
		"listen-peer-urls":            s.peerURL(),
		"initial-advertise-peer-urls": s.peerURL(),
		"initial-cluster":             s.memberName + "=" + s.peerURL(),
		"cert-file":                   serving.crt(),
		"key-file":                    serving.key(),
		"trusted-ca-file":             s.pair("etcd/server-ca").crt(),
		"client-cert-auth":            "true",
		"peer-cert-file":              peer.crt(),
		"peer-key-file":               peer.key(),
		"peer-trusted-ca-file":        s.pair("etcd/peer-ca").crt(),
		"peer-client-cert-auth":       "true",
		"heartbeat-interval":          "500",
		"election-timeout":            "5000",
		"log-level":                   "warn",
	}
	if s.embedded {
		options["listen-metrics-urls"] = "http://127.0.0.1:2381"
		holdPort("etcd", 2382)
	} else {
		// SQLite holds no election.
		options["heartbeat-interval"], options["election-timeout"] = "100", "500"
	}
	if s.sponsor != nil {
		options["initial-cluster"], options["initial-cluster-state"] = s.joinEtcd(), "existing"
	}
	if s.on("cluster-reset") {
		options["force-new-cluster"] = "true"
	}
	either(s.embedEtcd, s.startPod)("etcd", options.args(s.Config["etcd-arg"]...))
	retry("Failed to test etcd connection", 250*time.Millisecond, s.testEtcd)
}

func (s *Server) embedEtcd(name string, args []string) {
	cmd := child(name, args...)
	cmd.Stderr = removalWatcher(s.storeFolder() + "/tombstone")
	supervise(cmd, func() bool {
		if !exists(s.storeFolder() + "/tombstone") {
			return false
		}
		info("This node has been removed from the cluster - please restart k3s to rejoin the cluster")
		return true
	})
}

func (s *Server) storeFolder() string {
	if s.embedded {
		return s.path("server/db/etcd")
	}
	return s.path("server/db/standalone")
}

// migrateStore copies a standalone store that becomes a cluster, less its bootstrap data. Once there is a WAL,
// a migration that was interrupted is not taken up again.
func (s *Server) migrateStore() {
	lone, marker := s.path("server/db/standalone"), s.path("server/db/state.db")
	if !s.embedded {
		write(marker, "", 0o600)
	} else if s.sponsor == nil && exists(marker) && !exists(s.storeFolder()+"/member/wal") && !s.on("cluster-reset") {
		info("Migrating content from sqlite to etcd")
		check(run("cp", "-aT", lone, s.storeFolder()), "Error")
		check(os.RemoveAll(s.sealedCopy()), "Error")
		s.migrating = true
	}
}

func (s *Server) finishMigration() {
	if marker := s.path("server/db/state.db"); s.migrating {
		check(os.Rename(marker, marker+".migrated"), "Error")
		check(os.RemoveAll(s.path("server/db/standalone")), "Error")
	}
}

// A removalWatcher passes etcd's log on, and leaves a tombstone when the member is removed.
type removalWatcher string

func (tombstone removalWatcher) Write(log []byte) (int, error) {
	if bytes.Contains(log, []byte("the member has been permanently removed from the cluster")) {
		write(string(tombstone), "", 0o600)
	}
	return os.Stderr.Write(log)
}

func (s *Server) testEtcd() error {
	// A learner, or a member without quorum, cannot serve a read.
	if err := s.etcd.call("POST", "/v3/kv/range", object{"key": []byte("health")}, nil); err != nil || !s.embedded {
		return err
	}
	members, err := listMembers(s.etcd)
	if err == nil && !slices.ContainsFunc(members, func(m Member) bool { return m.Name == s.memberName && m.at(s.ip) }) {
		if s.on("cluster-reset") && len(members) == 1 {
			err = s.etcd.call("POST", "/v3/cluster/member/update", object{"ID": members[0].ID, "peerURLs": []string{s.peerURL()}}, nil)
			return cmp.Or(err, errors.New("the peer URL has just been updated"))
		}
		return fmt.Errorf("this server is a not a member of the etcd cluster. Found %v, expect: %s=%s", members, s.memberName, s.peerURL())
	}
	return err
}
