package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/url"
	"os"
	"slices"
	"sync"
	"time"
)

const balancerAddr = "127.0.0.1:6444"

type balancerState struct {
	ServerURL       string
	ServerAddresses []string
}

// A Balancer sends an agent's connections to one server, until that one fails.
type Balancer struct {
	sync.Mutex
	state               balancerState
	file, seed, current string
	open                map[net.Conn]bool
}

func startBalancer(serverURL, file string) *Balancer {
	seed := must(url.Parse(serverURL))
	b := &Balancer{file: file, seed: net.JoinHostPort(seed.Hostname(), cmp.Or(seed.Port(), "443")), open: map[net.Conn]bool{}}
	if saved, err := os.ReadFile(file); err != nil || json.Unmarshal(saved, &b.state) != nil || b.state.ServerURL != serverURL {
		b.state = balancerState{ServerURL: serverURL}
	}
	b.current = b.seed
	info("Running load balancer k3s-agent-load-balancer %s -> %v [default: %s]", balancerAddr, b.state.ServerAddresses, b.seed)
	b.listen(balancerAddr, "")
	if isRKE2 {
		b.listen("127.0.0.1:6443", "6443")
	}
	return b
}

// listen relays to the current server: to its supervisor, or else to `port`.
func (b *Balancer) listen(address, port string) {
	listener := must(net.Listen("tcp", address))
	go func() {
		for {
			go b.relay(must(listener.Accept()), port)
		}
	}()
}

func (b *Balancer) relay(client net.Conn, port string) {
	defer client.Close()
	b.Lock()
	address := b.current
	b.open[client] = true
	b.Unlock()
	defer func() {
		b.Lock()
		defer b.Unlock()
		delete(b.open, client)
	}()
	if host, _, err := net.SplitHostPort(address); err == nil && port != "" {
		address = net.JoinHostPort(host, port)
	}
	server, err := net.DialTimeout("tcp", address, 3*time.Second)
	if err != nil {
		return
	}
	go func() {
		io.Copy(server, client)
		server.Close()
	}()
	io.Copy(client, server)
}

// moveOn turns to the next server, and cuts the connections to the last, which may never notice its death.
func (b *Balancer) moveOn() {
	b.Lock()
	defer b.Unlock()
	servers := b.state.ServerAddresses
	if !slices.Contains(servers, b.seed) {
		servers = append(slices.Clone(servers), b.seed)
	}
	if next := servers[(slices.Index(servers, b.current)+1)%len(servers)]; next != b.current {
		b.current = next
		for client := range b.open {
			client.Close()
		}
	}
}

// follow learns the servers through the balancer itself, which makes it the health check too.
func (b *Balancer) follow(supervisor *Client) {
	supervisor.http.Timeout = 5 * time.Second
	every("Failed to get apiserver addresses", 2*time.Second, func() error {
		var addresses []string
		if err := supervisor.get(supervisorPath+"/apiservers", &addresses); err != nil || len(addresses) == 0 {
			b.moveOn()
			return cmp.Or(err, errors.New("the server knows of none"))
		}
		b.Lock()
		defer b.Unlock()
		if !slices.Equal(addresses, b.state.ServerAddresses) {
			info("Updated load balancer k3s-agent-load-balancer server addresses -> %v [default: %s]", addresses, b.seed)
			b.state.ServerAddresses = addresses
			write(b.file, toJSON(b.state), 0o644)
		}
		return nil
	})
}
