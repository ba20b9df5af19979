package main

import (
	"crypto/tls"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	day         = 24 * time.Hour
	renewWithin = 120 * day
)

func leafLifetime() time.Duration {
	if days, err := strconv.Atoi(os.Getenv("CATTLE_NEW_SIGNED_CERT_EXPIRATION_DAYS")); err == nil {
		return time.Duration(days) * day
	}
	return 365 * day
}

// ensureLeaf keeps a certificate unless it is near its end, lacks a host or is another CA's.
func (p Pair) ensureLeaf(ca Pair, name, group string, hosts ...string) {
	old, err := tls.LoadX509KeyPair(p.crt(), p.key())
	if err != nil || time.Until(old.Leaf.NotAfter) <= renewWithin || old.Leaf.CheckSignatureFrom(ca.load().Leaf) != nil ||
		slices.ContainsFunc(hosts, func(host string) bool { return old.Leaf.VerifyHostname(host) != nil }) {
		p.save(ca.issue(name, group, hosts...))
	}
}

func (s *Server) issueCertificates() {
	hosts := append(s.split("tls-san"), "127.0.0.1", "::1", "localhost", s.name, s.ip, nth(s.shared.ServiceIPRange, 1),
		"kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc."+s.shared.ClusterDomain)
	for _, flag := range []string{"node-ip", "node-external-ip", "advertise-address"} {
		hosts = append(hosts, s.split(flag)...)
	}
	s.pair("serving-supervisor").ensureLeaf(s.pair("server-ca"), "k3s", "k3s", hosts...)
	s.pair("serving-kube-apiserver").ensureLeaf(s.pair("server-ca"), "kube-apiserver", "", append(hosts, apiserverIP)...)
	s.pair("client-admin").ensureLeaf(s.pair("client-ca"), "system:admin", "system:masters")
	s.pair("client-supervisor").ensureLeaf(s.pair("client-ca"), "system:k3s-supervisor", "system:masters")
	s.pair("client-kube-apiserver").ensureLeaf(s.pair("client-ca"), "system:apiserver", "system:masters")
	s.pair("client-auth-proxy").ensureLeaf(s.pair("request-header-ca"), "system:auth-proxy", "")
	s.pair("etcd/client").ensureLeaf(s.pair("etcd/server-ca"), "etcd-client", "")
	s.pair("etcd/server-client").ensureLeaf(s.pair("etcd/server-ca"), "etcd-server", "", "127.0.0.1", s.ip)
	s.pair("etcd/peer-server-client").ensureLeaf(s.pair("etcd/peer-ca"), "etcd-peer", "", "127.0.0.1", s.ip)
}

// certificateCommand's rotation only sets the leaves aside: the next start makes new ones.
func certificateCommand(args []string) {
	if len(args) == 0 || args[0] != "rotate" {
		fatal("Of certificate, only rotate is implemented in the stand-in")
	}
	c := must(loadConfig("certificate", args[1:]))
	backup := c.path("agent", fmt.Sprint("tls-", time.Now().Unix()))
	if exists(c.path("server/tls")) {
		backup = c.path("server", filepath.Base(backup))
		check(os.CopyFS(backup, os.DirFS(c.path("server/tls"))), "Error")
	}
	for _, folder := range []string{"server/tls", "server/tls/etcd", "agent"} {
		for _, file := range filesIn(c.path(folder), ".crt", ".key") {
			name := filepath.Base(file)
			if strings.Contains(name, "-ca.") || name == "service.key" {
				continue
			} else if folder == "agent" {
				write(filepath.Join(backup, name), read(file), 0o600)
			}
			check(os.Remove(file), "Error")
		}
	}
	info("Successfully backed up certificates to %s, please restart k3s server or agent to rotate certificates", backup)
}
