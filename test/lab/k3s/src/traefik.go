package main

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

const traefikManifest = "traefik.yaml"

// A test writes a number of seconds here, before k3s starts, for a slower or a faster host.
const helmJobFile = "/etc/k3s-stand-in/helm-job-seconds"

// traefikCRDs have the names of Traefik's own, and take any content.
func traefikCRDs() (manifest []byte) {
	for _, kind := range []string{
		"IngressRoute", "IngressRouteTCP", "IngressRouteUDP", "Middleware", "MiddlewareTCP",
		"ServersTransport", "ServersTransportTCP", "TLSOption", "TLSStore", "TraefikService",
	} {
		plural := strings.ToLower(kind) + "s"
		manifest = slices.Concat(manifest, []byte("---\n"), toJSON(object{
			"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
			"metadata": object{"name": plural + ".traefik.io"},
			"spec": object{
				"group": "traefik.io", "scope": "Namespaced", "names": object{"kind": kind, "plural": plural},
				"versions": []object{{
					"name": "v1alpha1", "served": true, "storage": true,
					"schema": object{"openAPIV3Schema": object{"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
				}},
			},
		}), []byte("\n"))
	}
	return manifest
}

func helmJobTime() time.Duration {
	if !exists(helmJobFile) {
		return 10 * time.Second
	}
	return time.Duration(must(strconv.Atoi(strings.TrimSpace(string(read(helmJobFile)))))) * time.Second
}

// helmJob says whether Traefik is due. k3s installs it by a job, which needs a Ready node and then takes its time.
func (s *Server) helmJob() func() bool {
	var started time.Time
	return func() bool {
		if s.shared.DisableHelmController {
			return false
		}
		if s.api.get("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/ingressroutes.traefik.io", nil) == nil {
			return true
		}
		var nodes struct{ Items []Node }
		if started.IsZero() && s.api.get("/api/v1/nodes", &nodes) == nil &&
			slices.ContainsFunc(nodes.Items, func(node Node) bool { return node.condition("Ready").Status == "True" }) {
			started = time.Now()
		}
		return !started.IsZero() && time.Since(started) >= helmJobTime() && s.addIngressWebhook() == nil
	}
}
