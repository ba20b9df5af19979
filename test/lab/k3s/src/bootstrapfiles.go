package main

import (
	"bytes"
	"encoding/csv"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
)

// The files that all servers share, by their names in /v1-k3s/server-bootstrap.
var bootstrapPaths = map[string]string{
	"ServerCA": "tls/server-ca.crt", "ServerCAKey": "tls/server-ca.key",
	"ClientCA": "tls/client-ca.crt", "ClientCAKey": "tls/client-ca.key",
	"RequestHeaderCA": "tls/request-header-ca.crt", "RequestHeaderCAKey": "tls/request-header-ca.key",
	"ETCDServerCA": "tls/etcd/server-ca.crt", "ETCDServerCAKey": "tls/etcd/server-ca.key",
	"ETCDPeerCA": "tls/etcd/peer-ca.crt", "ETCDPeerCAKey": "tls/etcd/peer-ca.key",
	"ServiceKey": "tls/service.key", "PasswdFile": "cred/passwd",
	"EncryptionConfig": "cred/encryption-config.json", "EncryptionHash": "cred/encryption-state.json",
}

type bootstrapFile struct {
	Timestamp time.Time
	Content   []byte
}

type BootstrapData map[string]bootstrapFile

func (s *Server) bootstrapOnDisk() BootstrapData {
	data := BootstrapData{}
	for name, file := range bootstrapPaths {
		if path := s.path("server", file); exists(path) {
			data[name] = bootstrapFile{must(os.Stat(path)).ModTime(), read(path)}
		}
	}
	return data
}

// newerOnDisk lists the files that differ from the datastore's, and were written 3 seconds or more after them.
func (s *Server) newerOnDisk(data BootstrapData) (paths []string) {
	if len(filesIn(s.path("server/tls/etcd"), ".crt", ".key")) == 0 || !exists(s.path("server/cred")) {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(data)) {
		path := s.path("server", bootstrapPaths[name])
		if stat, err := os.Stat(path); err == nil && !bytes.Equal(read(path), data[name].Content) && stat.ModTime().Unix()-data[name].Timestamp.Unix() >= 3 {
			paths = append(paths, path)
		}
	}
	return paths
}

func (s *Server) reconcile(data BootstrapData) {
	info("Reconciling bootstrap data between datastore and disk")
	if newer := s.newerOnDisk(data); len(newer) > 0 && !s.on("cluster-reset") {
		fatal("%s newer than datastore and could cause a cluster outage. Remove the file(s) from disk and restart to be recreated from datastore.", strings.Join(newer, ", "))
	}
	for name, file := range data {
		path := s.path("server", bootstrapPaths[name])
		if content, _ := os.ReadFile(path); !bytes.Equal(content, file.Content) {
			write(path, file.Content, 0o600)
			check(os.Chtimes(path, file.Timestamp, file.Timestamp), "Error")
		}
	}
}

// generateShared makes what is missing, and puts the configured passwords in cred/passwd, but not in the datastore.
func (s *Server) generateShared() {
	for _, name := range []string{"server-ca", "client-ca", "request-header-ca", "etcd/server-ca", "etcd/peer-ca"} {
		s.pair(name).ensureCA()
	}
	if !exists(s.pair("service").key()) {
		_, key := newKey()
		write(s.pair("service").key(), key, 0o600)
	}
	s.generateSecretsKey()
	s.writePasswords(s.serverPassword, s.agentPassword)
}

func (s *Server) writePasswords(server, agent string) {
	var passwords bytes.Buffer
	check(csv.NewWriter(&passwords).WriteAll([][]string{
		{agent, "node", "node", product + ":agent"},
		{server, "server", "server", product + ":server"},
	}), "Error")
	if content, _ := os.ReadFile(s.path("server/cred/passwd")); !bytes.Equal(content, passwords.Bytes()) {
		write(s.path("server/cred/passwd"), passwords.Bytes(), 0o600)
	}
}
