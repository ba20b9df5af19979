package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"os/exec"
	"slices"
	"time"
)

const (
	// Tells our routes from those of the host.
	routeProtocol      = "103"
	publicIPAnnotation = "flannel.alpha.coreos.com/public-ip"
	pinAnnotation      = "flannel.alpha.coreos.com/node-public-ip"
)

// An InterfaceAddress is what `ip -json address` says of one.
type InterfaceAddress struct {
	Local               net.IP
	Dynamic, Deprecated bool
}

// flannelAddress chooses as flannel does from v0.28: global before link-local, permanent before leased, and
// then in the kernel's order. node-ip plays no part.
func flannelAddress(addresses []InterfaceAddress) (string, error) {
	for _, usable := range []func(net.IP) bool{net.IP.IsGlobalUnicast, net.IP.IsLinkLocalUnicast} {
		for _, leased := range []bool{false, true} {
			if i := slices.IndexFunc(addresses, func(a InterfaceAddress) bool { return usable(a.Local) && a.Dynamic == leased && !a.Deprecated }); i >= 0 {
				return addresses[i].Local.String(), nil
			}
		}
	}
	return "", errors.New("no IPv4 address found for given interface")
}

func addressesOf(device string) (addresses []InterfaceAddress) {
	var links []struct {
		Addresses []InterfaceAddress `json:"addr_info"`
	}
	check(json.Unmarshal(must(exec.Command("ip", "-json", "-4", "address", "show", "dev", device).Output()), &links), "Error")
	for _, link := range links {
		addresses = append(addresses, link.Addresses...)
	}
	return addresses
}

// runFlannel takes its address once, when the Node has a pod range, and keeps it for as long as k3s runs.
func (a *Agent) runFlannel() {
	info("Starting flannel with backend %s", a.shared.FlannelBackend)
	self, api := a.client("client-kubelet"), a.client("client-k3s-controller")
	subnetFile := "/run/flannel/subnet.env"
	if isRKE2 && a.shared.PodNetwork != "flannel" {
		// Canal's flannel has that folder in its container alone.
		subnetFile = "/run/k3s/stand-in/subnet.env"
	}
	var node Node
	retry("Waiting for the node's PodCIDR", 250*time.Millisecond, func() error {
		if err := api.get("/api/v1/nodes/"+a.name, &node); err != nil || node.Spec.PodCIDR != "" {
			return err
		}
		return errors.New("none is assigned")
	})
	device := a.flannelInterface()
	address, err := flannelAddress(addressesOf(device))
	check(err, "flannel exited: failed to find the interface")
	// In RKE2, flannel is a pod, which heeds this annotation, and outlives a restart of the service.
	if pinned := node.Metadata.Annotations[pinAnnotation]; isRKE2 && pinned != "" {
		address = a.awaitPinnedAddress(api)
	}
	if published := node.Metadata.Annotations[publicIPAnnotation]; isRKE2 && exists(subnetFile) && published != "" {
		address = published
	}
	info("The interface %s with ipv4 address %s will be used by flannel", device, address)
	retry("Failed to register flannel network", time.Second, func() error {
		return self.call("PATCH", node.url(), object{"metadata": object{"annotations": object{publicIPAnnotation: address}}}, nil)
	})
	podRange := a.shared.ClusterIPRange.String()
	masquerade(podRange)
	acceptForwarded(podRange)
	_, subnet, err := net.ParseCIDR(node.Spec.PodCIDR)
	check(err, "flannel exited")
	bits, _ := subnet.Mask.Size()
	write(subnetFile, fmt.Sprintf("FLANNEL_NETWORK=%s\nFLANNEL_SUBNET=%s/%d\nFLANNEL_MTU=%d\nFLANNEL_IPMASQ=true\n",
		podRange, nth(subnet, 1), bits, must(net.InterfaceByName(device)).MTU), 0o644)
	info("Wrote flannel subnet file to %s", subnetFile)
	followNodes("Failed to sync the pod network", api, a.podNetwork())
}

// awaitPinnedAddress plays a pod that exits for as long as the annotation names an address that the host lacks.
func (a *Agent) awaitPinnedAddress(api *Client) (pinned string) {
	retry("Failed to find any valid interface to use", time.Second, func() error {
		var node Node
		if err := api.get("/api/v1/nodes/"+a.name, &node); err != nil {
			return err
		}
		pinned = node.Metadata.Annotations[pinAnnotation]
		if !slices.ContainsFunc(must(net.InterfaceAddrs()), func(own net.Addr) bool { return own.(*net.IPNet).IP.String() == pinned }) {
			return errors.New("no interface with given IP found")
		}
		return nil
	})
	return pinned
}

func masquerade(podRange string) {
	appendRule("nat", "POSTROUTING", "-s", podRange, "!", "-d", podRange, "-m", "comment", "--comment", "flanneld masq", "-j", "MASQUERADE")
}

// acceptForwarded lets pods' traffic past a FORWARD chain whose policy is DROP, such as ufw's. A host port depends on
// it: portmap only rewrites the address. flannel and Calico append such rules, and Cilium puts its own first.
func acceptForwarded(podRange string) {
	for _, side := range []string{"-s", "-d"} {
		appendRule("filter", "FORWARD", side, podRange, "-m", "comment", "--comment", "flanneld forward", "-j", "ACCEPT")
	}
}

func appendRule(table string, rule ...string) {
	iptables := func(action string) error {
		return run("iptables", append([]string{"-w", "-t", table, action}, rule...)...)
	}
	if iptables("-C") != nil {
		check(iptables("-A"), "flannel exited: failed to set up iptables rules")
	}
}

// podNetwork makes a bridge for this node's pods, and a route to each other node's, by the address that it published.
func (a *Agent) podNetwork() func([]Node) error {
	var subnet string
	routes := map[string]string{}
	return func(nodes []Node) error {
		wanted := map[string]string{}
		for _, node := range nodes {
			switch podCIDR, address := node.Spec.PodCIDR, node.Metadata.Annotations[publicIPAnnotation]; {
			case podCIDR == "":
			case node.Metadata.Name != a.name && address != "":
				wanted[podCIDR] = address
			case node.Metadata.Name == a.name && podCIDR != subnet:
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
	write(either(a.path("agent/etc/cni/net.d/10-flannel.conflist"), "/etc/cni/net.d/10-"+a.shared.PodNetwork+".conflist"), toJSON(object{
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
