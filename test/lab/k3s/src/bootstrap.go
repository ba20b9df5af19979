package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

type startMode int

const (
	standalone startMode = iota
	resume
	found
	join
)

func chooseStart(hasData, clusterInit bool, server, token string) (startMode, error) {
	switch {
	case hasData:
		return resume, nil
	case server != "" && token != "":
		return join, nil
	case server != "" && clusterInit:
		return 0, errors.New("K3S_TOKEN is required to join a cluster")
	case clusterInit:
		return found, nil
	}
	return standalone, nil
}

// The files that all servers share, by their names in /v1-k3s/server-bootstrap.
var bootstrapFiles = map[string]string{
	"ServerCA": "server-ca.crt", "ServerCAKey": "server-ca.key",
	"ClientCA": "client-ca.crt", "ClientCAKey": "client-ca.key",
	"RequestHeaderCA": "request-header-ca.crt", "RequestHeaderCAKey": "request-header-ca.key",
	"ETCDServerCA": "etcd/server-ca.crt", "ETCDServerCAKey": "etcd/server-ca.key",
	"ETCDPeerCA": "etcd/peer-ca.crt", "ETCDPeerCAKey": "etcd/peer-ca.key",
	"ServiceKey": "service.key",
}

type bootstrapFile struct {
	Timestamp time.Time
	Content   []byte
}

// bootstrap settles which cluster this server belongs to, and its passwords and CAs.
func (s *Server) bootstrap() error {
	if exists(s.path("server/db/etcd/tombstone")) {
		info("tombstone file has been detected, removing data dir to rejoin the cluster")
		check(os.Rename(s.path("server/db/etcd"), s.path(fmt.Sprint("server/db/etcd-old-", time.Now().Unix()))), "Error")
	}
	token, agentToken := s.token("token"), s.token("agent-token")
	mode, err := chooseStart(exists(s.path("server/db/etcd/member/wal")), s.on("cluster-init"), s.get("server"), token)
	if err != nil {
		return err
	}
	s.embedded = mode != standalone
	if err := s.settlePasswords(mode, token, agentToken); err != nil {
		return err
	}
	if mode == join {
		return s.fetchBootstrap(token, agentToken)
	}
	for _, name := range []string{"server-ca", "client-ca", "request-header-ca", "etcd/server-ca", "etcd/peer-ca"} {
		s.pair(name).ensureCA()
	}
	if !exists(s.pair("service").key()) {
		_, key := newKey()
		write(s.pair("service").key(), key, 0o600)
	}
	return nil
}

func (s *Server) settlePasswords(mode startMode, token, agentToken string) error {
	content, _ := os.ReadFile(s.path("server/token"))
	saved := strings.TrimSpace(string(content))
	parsed, err := parseToken(cmp.Or(token, saved, randomHex(16)))
	if err != nil {
		return fmt.Errorf("failed to normalize server token; must be in format K10<CA-HASH>::<USERNAME>:<PASSWORD> or <PASSWORD>: %w", err)
	}
	hasStore := mode == resume || mode != join && exists(s.path("server/db/state.db"))
	if previous, err := parseToken(saved); err == nil && hasStore && previous.password != parsed.password {
		return errors.New("bootstrap data already found and encrypted with different token")
	}
	s.serverPassword, s.agentPassword = parsed.password, parsed.password
	if agentToken != "" {
		parsed, err = parseToken(agentToken)
		s.agentPassword = parsed.password
	}
	return err
}

func (s *Server) fetchBootstrap(token, agentToken string) (err error) {
	if s.sponsor, err = connect(s.get("server"), "server", token); err != nil {
		return fmt.Errorf("failed to check if bootstrap data has been initialized: failed to validate token: %w", err)
	}
	info("Managed etcd cluster not yet initialized")
	if err := s.compareConfig(cmp.Or(agentToken, token)); err != nil {
		return fmt.Errorf("failed to validate server configuration: %w", err)
	}
	var files map[string]bootstrapFile
	if err := s.sponsor.get("/v1-k3s/server-bootstrap", &files); err != nil {
		return err
	}
	for name, file := range bootstrapFiles {
		write(s.path("server/tls", file), files[name].Content, 0o600)
	}
	return nil
}

func (s *Server) compareConfig(agentToken string) error {
	client, err := connect(s.get("server"), "node", agentToken)
	if err != nil {
		return err
	}
	var cluster Shared
	if err := client.get("/v1-k3s/config", &cluster); err != nil {
		warn("Skipping cluster configuration validation: %v", err)
		return nil
	}
	return s.shared.compare(cluster.Critical)
}
