package main

import "strings"

// Set by the build. Its suffix says which of the two programs this is, as the two share their source upstream too.
var version string

var (
	isRKE2  = strings.Contains(version, "+rke2")
	product = either("k3s", "rke2")

	variablePrefix  = strings.ToUpper(product) + "_"
	defaultDataDir  = "/var/lib/rancher/" + product
	configFile      = "/etc/rancher/" + product + "/config.yaml"
	adminKubeconfig = "/etc/rancher/" + product + "/" + product + ".yaml"
	supervisorPath  = "/v1-" + product
	supervisorPort  = either("6443", "9345")
	localSupervisor = "https://127.0.0.1:" + supervisorPort
)

const localAPI = "https://127.0.0.1:6443"

func either[T any](inK3s, inRKE2 T) T {
	if isRKE2 {
		return inRKE2
	}
	return inK3s
}
