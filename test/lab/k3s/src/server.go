package main

import (
	"cmp"
	"crypto/x509"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

type Server struct {
	Config
	Identity
	shared                        Shared
	serverPassword, agentPassword string
	// What seals the data that this server saves. After a rotation it is no longer the password that lets others in.
	sealingPassword string
	// Without embedded etcd, a lone etcd plays SQLite.
	embedded, migrating bool
	// The server to join through, at the first start only.
	sponsor    *Client
	memberName string
	etcd, api  *Client
	clientCAs  *x509.CertPool
	ready      atomic.Bool
}

func (s *Server) pair(name string) Pair { return Pair(s.path("server/tls", name)) }

func runServer(config Config) {
	info("Starting %s %s (stand-in)", product, version)
	refuseUnimplemented(config)
	check(checkResetFlags(config), "Error")
	s := &Server{Config: config, Identity: identify(config)}
	s.shared = Shared{criticalValues(config), 6443, either(6443, 9345), config.on("disable-kube-proxy"), podNetworkOf(config)}
	check(os.MkdirAll(s.path("server"), 0o700), "Error")
	check(s.bootstrap(), "Error: preparing server: failed to bootstrap cluster data")
	s.issueCertificates()
	s.api = newClient(apiserverURL, clientTLS(s.pair("server-ca").crt(), s.pair("client-supervisor")))
	s.etcd = s.etcdAt(localEtcd)
	s.listen()
	s.writeTokens()
	// The agent's files exist before etcd has any, also in a reset.
	agent := &Agent{Config: config, Identity: s.Identity, url: localSupervisor, api: localAPI}
	agent.enrol(secureToken(read(s.pair("server-ca").crt()), "node", s.agentPassword), func() {})
	if isRKE2 {
		// etcd is a pod, so it needs the kubelet first, also in a reset.
		agent.startRuntime()
	}
	if s.on("cluster-reset") {
		s.reset()
	}
	s.writeAdminKubeconfig()
	s.stageManifests()

	runtimeReady := func() {}
	if !isRKE2 {
		prepareKernel()
		ready := startContainerd(config)
		runtimeReady = func() {
			<-ready
			agent.startKubelet()
		}
	}
	s.startEtcd()
	s.finishMigration()
	_, err := s.saveBootstrap()
	check(err, "failed to save bootstrap data")
	info("ETCD server is now running")
	s.startControlPlane()
	s.finishReset()
	info("Kube API server is now running")
	s.ready.Store(true)
	info("%s is up and running", product)
	notifyReady()

	go s.recordOwnPassword()
	go s.deployManifests()
	if isRKE2 {
		go followNodes("Failed to wait for node deletion", s.api, s.watchOwnRemoval)
		go s.openIngressWebhook()
	}
	if s.shared.EncryptSecrets {
		go s.announceStage()
	}
	go followNodes("Failed to sync nodes", s.api, s.syncNodes)
	if !s.shared.DisableServiceLB {
		go followNodes("Failed to sync load balancers", s.api, s.syncLoadBalancers)
	}
	if s.embedded {
		go s.followSealed()
		go every("Failed to manage etcd learners", time.Second, s.learnerManager())
		go every("Failed to set etcd status conditions", 5*time.Second, s.reportAllMembers)
		if !s.on("etcd-disable-snapshots") {
			go s.scheduleSnapshots()
		}
	}
	runtimeReady()
	agent.startNode()
}

func refuseUnimplemented(c Config) {
	for _, flag := range []string{"disable-agent", "disable-apiserver", "disable-etcd"} {
		if c.on(flag) {
			fatal("Error: --%s is not implemented in the stand-in", flag)
		}
	}
	if port := cmp.Or(c.get("https-listen-port"), "6443"); port != "6443" {
		fatal("Error: --https-listen-port is not implemented in the stand-in")
	}
	if endpoint := c.get("datastore-endpoint"); strings.Contains(endpoint, "://") {
		fatal("Error: an external datastore is not implemented in the stand-in")
	} else if endpoint != "" {
		fatal("Error: preparing server: creating storage endpoint: invalid datastore endpoint; endpoint should be a DSN URI in the format <scheme>://<authority>")
	}
}

func (s *Server) writeTokens() {
	ca, token, agentToken := read(s.pair("server-ca").crt()), s.path("server/token"), s.path("server/agent-token")
	write(token, secureToken(ca, "server", s.serverPassword)+"\n", 0o600)
	link(token, s.path("server/node-token"))
	if s.agentPassword == s.serverPassword {
		link(token, agentToken)
	} else {
		write(agentToken, secureToken(ca, "node", s.agentPassword)+"\n", 0o600)
	}
}
