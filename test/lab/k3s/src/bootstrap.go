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

// bootstrap settles which cluster this server belongs to, and its passwords and CAs.
func (s *Server) bootstrap() error {
	if exists(s.path("server/db/etcd/tombstone")) {
		info("tombstone file has been detected, removing data dir to rejoin the cluster")
		check(os.Rename(s.path("server/db/etcd"), s.path(fmt.Sprint("server/db/etcd-old-", time.Now().Unix()))), "Error")
	}
	token, agentToken := s.token("token"), s.token("agent-token")
	mode, err := chooseStart(exists(s.path("server/db/etcd/member/wal")), s.on("cluster-init") || s.on("cluster-reset"), s.get("server"), token)
	if err != nil {
		return err
	}
	s.embedded = mode != standalone
	if err := s.settlePasswords(token, agentToken); err != nil {
		return err
	}
	var data BootstrapData
	if mode == join {
		data, err = s.fetchBootstrap(token, agentToken)
	} else if mode == resume && !s.on("cluster-reset") {
		data, err = s.resumeBootstrap(token)
	} else if mode == standalone {
		data, err = s.storedBootstrap()
	}
	if err != nil {
		return err
	}
	s.reconcile(data)
	s.generateShared()
	return nil
}

// resumeBootstrap asks `server` first, and then this member's own etcd. A founder that died before its etcd had the data
// has nobody to ask, and never starts again.
func (s *Server) resumeBootstrap(token string) (BootstrapData, error) {
	if s.get("server") != "" {
		data, err := s.borrowBootstrap(token)
		if err == nil {
			return data, nil
		}
		warn("Unable to reconcile with remote datastore: %v", err)
	}
	data, err := s.storedBootstrap()
	if err != nil {
		fatal("Failed to reconcile with temporary etcd: %v", err)
	} else if data == nil {
		return nil, errors.New("failed to reconcile with local datastore: no bootstrap data found in datastore - check server token value and verify datastore integrity")
	}
	return data, nil
}

// borrowBootstrap trusts only a server with the CA that is on disk, if there is one.
func (s *Server) borrowBootstrap(token string) (data BootstrapData, err error) {
	if ca, err := os.ReadFile(s.pair("server-ca").crt()); err == nil && token != "" {
		token = secureToken(ca, "server", s.serverPassword)
	}
	peer, err := connect(s.get("server"), "server", token)
	if err == nil {
		err = peer.get(supervisorPath+"/server-bootstrap", &data)
	}
	return data, err
}

func (s *Server) settlePasswords(token, agentToken string) error {
	content, _ := os.ReadFile(s.path("server/token"))
	saved := strings.TrimSpace(string(content))
	parsed, err := parseToken(cmp.Or(token, saved, randomHex(16)))
	if err != nil {
		return fmt.Errorf("failed to normalize server token; must be in format K10<CA-HASH>::<USERNAME>:<PASSWORD> or <PASSWORD>: %w", err)
	}
	s.serverPassword, s.sealingPassword, s.agentPassword = parsed.password, parsed.password, parsed.password
	if agentToken != "" {
		s.agentPassword = agentPassword(agentToken)
	}
	return nil
}

// agentPassword strips only a prefix that names the user `node`. A server's token becomes the password whole.
func agentPassword(token string) string {
	if _, password, found := strings.Cut(token, "::node:"); found && strings.HasPrefix(token, "K10") {
		return password
	}
	return token
}

func (s *Server) fetchBootstrap(token, agentToken string) (data BootstrapData, err error) {
	if s.sponsor, err = connect(s.get("server"), "server", token); err != nil {
		return nil, fmt.Errorf("failed to check if bootstrap data has been initialized: failed to validate token: %w", err)
	}
	info("Managed etcd cluster not yet initialized")
	if err := s.compareConfig(cmp.Or(agentToken, token)); err != nil {
		return nil, fmt.Errorf("failed to validate server configuration: %w", err)
	}
	err = s.sponsor.get(supervisorPath+"/server-bootstrap", &data)
	return data, err
}

func (s *Server) compareConfig(agentToken string) error {
	client, err := connect(s.get("server"), "node", agentToken)
	if err != nil {
		return err
	}
	var cluster Shared
	if err := client.get(supervisorPath+"/config", &cluster); err != nil {
		warn("Skipping cluster configuration validation: %v", err)
		return nil
	}
	return s.shared.compare(cluster.Critical)
}
