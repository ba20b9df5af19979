package main

import (
	"os"
	"strings"
	"time"
)

func (a *Agent) startRuntime() {
	if isRKE2 {
		stageRuntime(a.Config)
	}
	prepareKernel()
	<-startContainerd(a.Config)
	a.startKubelet()
}

func (a *Agent) startKubelet() {
	cmd := child("kubelet", a.kubeletOptions().args(a.Config["kubelet-arg"]...)...)
	if !isRKE2 {
		supervise(cmd, nil)
		return
	}
	// RKE2 starts it again for ever, and leaves the reason in a file.
	check(os.MkdirAll(a.path("agent/logs"), 0o750), "Error")
	log := must(os.OpenFile(a.path("agent/logs/kubelet.log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600))
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	supervise(cmd, func() bool {
		logAt("error", "Kubelet exited: %v", cmd.ProcessState)
		time.Sleep(5 * time.Second)
		a.startKubelet()
		return true
	})
}

// startNode returns once the Node is registered.
func (a *Agent) startNode() {
	self := a.client("client-kubelet")
	var node Node
	retry("Waiting for the node to register", 100*time.Millisecond, func() error { return self.get("/api/v1/nodes/"+a.name, &node) })
	createLease(self, node)
	if either(a.shared.FlannelBackend, a.shared.PodNetwork) != "none" {
		go a.runFlannel()
	}
	if !a.shared.DisableKubeProxy {
		start("kube-proxy", Options{
			"cluster-cidr": a.shared.ClusterIPRange.String(),
			// Zero leaves the kernel's own settings alone.
			"conntrack-max-per-core":            "0",
			"conntrack-tcp-timeout-close-wait":  "0s",
			"conntrack-tcp-timeout-established": "0s",
			"healthz-bind-address":              "127.0.0.1",
			"hostname-override":                 a.name,
			"kubeconfig":                        a.kubeconfig("kubeproxy"),
			"proxy-mode":                        "iptables",
		}.args(a.Config["kube-proxy-arg"]...))
	}
}

// createLease saves ten seconds: a new kubelet tries before its Node exists, and then waits for its next turn.
func createLease(kubelet *Client, node Node) {
	name := node.Metadata.Name
	err := kubelet.call("POST", "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases", object{
		"metadata": object{"name": name, "ownerReferences": []object{{"apiVersion": "v1", "kind": "Node", "name": name, "uid": node.Metadata.UID}}},
		"spec":     object{"holderIdentity": name, "leaseDurationSeconds": 40, "renewTime": time.Now().UTC().Format("2006-01-02T15:04:05.000000Z")},
	}, nil)
	if err != nil && !hasStatus(err, 409) {
		warn("Failed to create the node's lease: %v", err)
	}
}

func (a *Agent) kubeletOptions() Options {
	settings := a.path("agent/etc/kubelet.conf")
	write(settings, toJSON(object{
		"apiVersion":               "kubelet.config.k8s.io/v1beta1",
		"kind":                     "KubeletConfiguration",
		"authentication":           object{"x509": object{"clientCAFile": a.pair("client-ca").crt()}},
		"cgroupDriver":             "cgroupfs",
		"clusterDNS":               a.shared.ClusterDNSs,
		"clusterDomain":            a.shared.ClusterDomain,
		"containerRuntimeEndpoint": "unix://" + containerdSocket,
		"failSwapOn":               false,
		"protectKernelDefaults":    a.on("protect-kernel-defaults"),
		"providerID":               product + "://" + a.name,
		"resolvConf":               a.get("resolv-conf"),
		"tlsCertFile":              a.pair("serving-kubelet").crt(),
		"tlsPrivateKeyFile":        a.pair("serving-kubelet").key(),
		// A restarted kubelet can report NotReady first, and by default looks again only after ten seconds.
		"nodeStatusUpdateFrequency": "2s",
		"nodeStatusReportFrequency": "5m",
		// Lab hosts share the machine's disk, whose fullness must evict nothing.
		"evictionHard":                object{"memory.available": "1Mi"},
		"imageGCHighThresholdPercent": 100,
	}), 0o600)
	options := Options{
		"config":            settings,
		"hostname-override": a.name,
		"kubeconfig":        a.kubeconfig("kubelet"),
		"node-ip":           a.ip,
		"node-labels":       strings.Join(append([]string{"node.kubernetes.io/instance-type=" + product}, a.Config["node-label"]...), ","),
		"version":           version,
	}
	if isRKE2 {
		check(os.MkdirAll(a.path(podManifests), 0o700), "Error")
		options["pod-manifest-path"] = a.path(podManifests)
	}
	if taints := a.Config["node-taint"]; len(taints) > 0 {
		options["register-with-taints"] = strings.Join(taints, ",")
	}
	return options
}
