package main

import (
	"maps"
	"os"
)

// Tells our routes from those of the host.
const routeProtocol = "103"

// prepareNetwork touches only settings that belong to the host's own network namespace.
func prepareNetwork(podRange string) {
	for _, setting := range []string{"ipv4/conf/all/forwarding", "ipv4/conf/default/forwarding", "bridge/bridge-nf-call-iptables"} {
		if err := os.WriteFile("/proc/sys/net/"+setting, []byte("1"), 0o644); err != nil {
			logAt("error", "Failed to set sysctl: %v", err)
		}
	}
	rule := []string{"POSTROUTING", "-w", "-t", "nat", "-s", podRange, "!", "-d", podRange, "-m", "comment", "--comment", "flanneld masq", "-j", "MASQUERADE"}
	if run("iptables", append([]string{"-C"}, rule...)...) != nil {
		check(run("iptables", append([]string{"-A"}, rule...)...), "Error")
	}
}

// podNetwork stands in for flannel: a bridge for this node's pods, and a route to each other node's.
func (a *Agent) podNetwork() func([]Node) error {
	var subnet string
	routes := map[string]string{}
	return func(nodes []Node) error {
		wanted := map[string]string{}
		for _, node := range nodes {
			switch podCIDR := node.Spec.PodCIDR; {
			case podCIDR == "" || node.address() == "":
			case node.Metadata.Name != a.name:
				wanted[podCIDR] = node.address()
			case podCIDR != subnet:
				subnet = podCIDR
				a.writeCNI(subnet)
			}
		}
		if maps.Equal(routes, wanted) {
			return nil
		}
		for podCIDR, gateway := range wanted {
			if err := run("ip", "route", "replace", podCIDR, "via", gateway, "proto", routeProtocol); err != nil {
				return err
			}
		}
		for podCIDR := range routes {
			if wanted[podCIDR] == "" {
				if err := run("ip", "route", "flush", podCIDR, "proto", routeProtocol); err != nil {
					return err
				}
			}
		}
		routes = wanted
		return nil
	}
}

func (a *Agent) writeCNI(subnet string) {
	write(a.path("agent/etc/cni/net.d/10-flannel.conflist"), toJSON(object{
		"name": "cbr0", "cniVersion": "1.0.0",
		"plugins": []object{
			{
				"type": "bridge", "bridge": "cni0", "isDefaultGateway": true, "forceAddress": true, "hairpinMode": true,
				"ipam": object{"type": "host-local", "subnet": subnet},
			},
			{"type": "portmap", "capabilities": object{"portMappings": true}},
		},
	}), 0o644)
}
