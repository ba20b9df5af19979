package main

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// An Agent is the part that every node runs, servers included.
type Agent struct {
	Config
	Identity
	// The supervisor, and the Kubernetes API.
	url, api string
	shared   Shared
}

func (a *Agent) pair(name string) Pair { return Pair(a.path("agent", name)) }

func (a *Agent) client(name string) *Client {
	return newClient(a.api, clientTLS(a.pair("server-ca").crt(), a.pair(name)))
}

func runAgent(config Config) {
	info("Starting %s agent %s (stand-in)", product, version)
	token := config.token("token")
	if token == "" {
		fatal("Error: --token is required")
	}
	if config.get("server") == "" {
		fatal("Error: --server is required")
	}
	if seed := must(url.Parse(config.get("server"))); seed.Scheme != "https" {
		fatal("Error: only https:// URLs are supported, invalid scheme: %s", seed)
	}
	a := &Agent{Config: config, Identity: identify(config), url: "https://" + balancerAddr, api: either("https://"+balancerAddr, localAPI)}
	balancer := startBalancer(config.get("server"), a.path("agent/etc", product+"-agent-load-balancer.json"))
	a.enrol(token, balancer.moveOn)
	supervisor := a.client("client-kubelet")
	supervisor.url = a.url
	go balancer.follow(supervisor)
	a.startRuntime()
	a.startNode()
	info("%s agent is up and running", product)
	notifyReady()
}

// enrol fetches the cluster's settings and this node's certificates, however long that takes.
func (a *Agent) enrol(token string, onFailure func()) {
	var supervisor *Client
	retry("Failed to validate connection to cluster at "+a.get("server"), time.Second, func() (err error) {
		if supervisor, err = connect(a.url, "node", token); err != nil {
			onFailure()
		}
		return err
	})
	// The last start's kubelet certificate gets a node in when its token no longer does.
	transport := supervisor.http.Transport.(*http.Transport)
	transport.CloseIdleConnections()
	transport.TLSClientConfig.GetClientCertificate = a.pair("client-kubelet").present
	supervisor.header.Set(product+"-Node-Name", a.name)
	supervisor.header.Set(product+"-Node-Password", a.password)
	supervisor.header.Set(product+"-Node-IP", a.ip)
	retry("Waiting to retrieve agent configuration; server is not ready", time.Second, func() error {
		err := a.fetchCredentials(supervisor)
		if err != nil {
			onFailure()
		}
		return err
	})
	for name, client := range map[string]string{"kubelet": "client-kubelet", "kubeproxy": "client-kube-proxy", "k3scontroller": "client-k3s-controller"} {
		writeKubeconfig(a.kubeconfig(name), a.api, a.pair("server-ca").crt(), a.pair(client))
	}
}

func (a *Agent) kubeconfig(name string) string { return a.path("agent", name+".kubeconfig") }

func (a *Agent) fetchCredentials(supervisor *Client) error {
	if err := supervisor.get(supervisorPath+"/config", &a.shared); err != nil {
		return fmt.Errorf("failed to retrieve configuration from server: %w", err)
	}
	for _, name := range []string{"client-ca", "server-ca", "serving-kubelet", "client-kubelet", "client-kube-proxy", "client-k3s-controller"} {
		var content []byte
		if err := supervisor.get(supervisorPath+"/"+name+".crt", &content); hasStatus(err, 403) {
			return errors.New("Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' " +
				"may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag")
		} else if err != nil {
			return fmt.Errorf("%s: %w", a.pair(name).crt(), err)
		}
		if i := bytes.Index(content, []byte("-----BEGIN EC PRIVATE KEY")); i >= 0 {
			a.pair(name).save(content[:i], content[i:])
		} else {
			write(a.pair(name).crt(), content, 0o600)
		}
	}
	return nil
}
