package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"reflect"
	"slices"
)

// Critical holds the values on which all servers must agree, under the names that /v1-k3s/config gives them.
type Critical struct {
	ClusterDNSs           []net.IP     `flag:"cluster-dns"`
	ClusterIPRanges       []*net.IPNet `flag:"cluster-cidr"`
	ClusterDNS            net.IP       `flag:"cluster-dns"`
	ClusterDomain         string       `flag:"cluster-domain"`
	ClusterIPRange        *net.IPNet   `flag:"cluster-cidr"`
	DisableCCM            bool         `flag:"disable-cloud-controller"`
	DisableHelmController bool         `flag:"disable-helm-controller"`
	DisableNPC            bool         `flag:"disable-network-policy"`
	DisableServiceLB      bool         `flag:"disable-service-lb"`
	EncryptSecrets        bool         `flag:"secrets-encryption"`
	EncryptProvider       string       `flag:"secrets-encryption-provider"`
	EmbeddedRegistry      bool         `flag:"embedded-registry"`
	FlannelBackend        string       `flag:"flannel-backend"`
	FlannelIPv6Masq       bool         `flag:"flannel-ipv6-masq"`
	FlannelExternalIP     bool         `flag:"flannel-external-ip"`
	EgressSelectorMode    string       `flag:"egress-selector-mode"`
	ServiceIPRange        *net.IPNet   `flag:"service-cidr"`
	ServiceIPRanges       []*net.IPNet `flag:"service-cidr"`
	SupervisorMetrics     bool         `flag:"supervisor-metrics"`
}

// Shared is what /v1-k3s/config tells a node.
type Shared struct {
	Critical
	HTTPSPort, SupervisorPort int
	DisableKubeProxy          bool
	// The stand-in's own: each node plays the pod of RKE2's pod network.
	PodNetwork string
}

func criticalValues(c Config) Critical {
	values := Critical{
		ClusterDomain:         cmp.Or(c.get("cluster-domain"), "cluster.local"),
		DisableCCM:            c.on("disable-cloud-controller"),
		DisableHelmController: c.on("disable-helm-controller"),
		DisableNPC:            c.on("disable-network-policy"),
		DisableServiceLB:      slices.Contains(c.split("disable"), "servicelb"),
		EncryptSecrets:        c.on("secrets-encryption"),
		EncryptProvider:       cmp.Or(c.get("secrets-encryption-provider"), "aescbc"),
		EmbeddedRegistry:      c.on("embedded-registry"),
		FlannelBackend:        cmp.Or(c.get("flannel-backend"), "vxlan"),
		FlannelIPv6Masq:       c.on("flannel-ipv6-masq"),
		FlannelExternalIP:     c.on("flannel-external-ip"),
		EgressSelectorMode:    cmp.Or(c.get("egress-selector-mode"), "agent"),
		SupervisorMetrics:     c.on("supervisor-metrics"),
	}
	values.ClusterIPRanges, values.ClusterIPRange = ranges(c, "cluster-cidr", "10.42.0.0/16")
	values.ServiceIPRanges, values.ServiceIPRange = ranges(c, "service-cidr", "10.43.0.0/16")
	for _, address := range c.split("cluster-dns", nth(values.ServiceIPRange, 10)) {
		if net.ParseIP(address) == nil {
			fatal("Error: invalid cluster-dns address %s", address)
		}
		values.ClusterDNSs = append(values.ClusterDNSs, net.ParseIP(address))
	}
	values.ClusterDNS = values.ClusterDNSs[0]
	return values
}

// ranges gives a flag's ranges, and the IPv4 one, which alone is run.
func ranges(c Config, flag, fallback string) (all []*net.IPNet, ipv4 *net.IPNet) {
	for _, text := range c.split(flag, fallback) {
		_, network, err := net.ParseCIDR(text)
		check(err, "Error: invalid "+flag+" "+text)
		all = append(all, network)
		if ipv4 == nil && network.IP.To4() != nil {
			ipv4 = network
		}
	}
	if ipv4 == nil {
		fatal("Error: a %s without IPv4 is not implemented in the stand-in", flag)
	}
	return all, ipv4
}

func nth(network *net.IPNet, n byte) string {
	ip := slices.Clone(network.IP.To4())
	ip[3] += n
	return ip.String()
}

func (c Critical) compare(cluster Critical) (err error) {
	ours, theirs := reflect.ValueOf(c), reflect.ValueOf(cluster)
	for i := range ours.NumField() {
		if fmt.Sprint(ours.Field(i)) != fmt.Sprint(theirs.Field(i)) {
			warn("critical configuration mismatched: %s", ours.Type().Field(i).Tag.Get("flag"))
			err = errors.New("critical configuration value mismatch between servers")
		}
	}
	return err
}
