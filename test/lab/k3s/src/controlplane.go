package main

import (
	"cmp"
	"strconv"
	"time"
)

// kube-apiserver shares the supervisor's port on an address of its own, so that the
// `kubernetes` Service, which takes its port from the apiserver, leads to the supervisor.
// In RKE2 it has the port to itself.
var (
	apiserverIP  = either("127.0.0.2", "127.0.0.1")
	apiserverURL = "https://" + apiserverIP + ":6443"
)

func (s *Server) startControlPlane() {
	for part, port := range map[string]int{"apiserver": 6444, "controller-manager": 10257, "cloud-controller": 10258, "scheduler": 10259} {
		if !s.on("disable-"+part) && !(isRKE2 && part == "apiserver") {
			holdPort(part, port)
		}
	}
	either(start, s.startPod)("kube-apiserver", s.apiserverOptions().args(s.Config["kube-apiserver-arg"]...))
	retry("Waiting for API server to become available", 250*time.Millisecond, func() error { return s.api.get("/readyz", nil) })

	kubeconfig := writeKubeconfig(s.path("server/cred/supervisor.kubeconfig"), apiserverURL, s.pair("server-ca").crt(), s.pair("client-supervisor"))
	elect := strconv.FormatBool(s.embedded)
	start("kube-controller-manager", Options{
		"allocate-node-cidrs":              "true",
		"cluster-cidr":                     s.shared.ClusterIPRange.String(),
		"kube-api-qps":                     "100",
		"kubeconfig":                       kubeconfig,
		"leader-elect":                     elect,
		"root-ca-file":                     s.pair("server-ca").crt(),
		"secure-port":                      "0",
		"service-account-private-key-file": s.pair("service").key(),
		"service-cluster-ip-range":         s.shared.ServiceIPRange.String(),
	}.args(s.Config["kube-controller-manager-arg"]...))
	start("kube-scheduler", Options{"kubeconfig": kubeconfig, "leader-elect": elect, "secure-port": "0"}.args(s.Config["kube-scheduler-arg"]...))
}

func (s *Server) apiserverOptions() Options {
	issuer := "https://kubernetes.default.svc." + s.shared.ClusterDomain
	options := Options{
		"advertise-address":                  cmp.Or(s.get("advertise-address"), s.ip),
		"allow-privileged":                   "true",
		"anonymous-auth":                     "false",
		"api-audiences":                      issuer + "," + product,
		"authorization-mode":                 "Node,RBAC",
		"bind-address":                       either(apiserverIP, "0.0.0.0"),
		"client-ca-file":                     s.pair("client-ca").crt(),
		"enable-admission-plugins":           "NodeRestriction",
		"etcd-cafile":                        s.pair("etcd/server-ca").crt(),
		"etcd-certfile":                      s.pair("etcd/client").crt(),
		"etcd-keyfile":                       s.pair("etcd/client").key(),
		"etcd-servers":                       localEtcd,
		"kubelet-certificate-authority":      s.pair("server-ca").crt(),
		"kubelet-client-certificate":         s.pair("client-kube-apiserver").crt(),
		"kubelet-client-key":                 s.pair("client-kube-apiserver").key(),
		"kubelet-preferred-address-types":    "InternalIP",
		"permit-address-sharing":             "true",
		"permit-port-sharing":                "true",
		"profiling":                          "false",
		"proxy-client-cert-file":             s.pair("client-auth-proxy").crt(),
		"proxy-client-key-file":              s.pair("client-auth-proxy").key(),
		"requestheader-allowed-names":        "system:auth-proxy",
		"requestheader-client-ca-file":       s.pair("request-header-ca").crt(),
		"requestheader-extra-headers-prefix": "X-Remote-Extra-",
		"requestheader-group-headers":        "X-Remote-Group",
		"requestheader-username-headers":     "X-Remote-User",
		"secure-port":                        "6443",
		"service-account-issuer":             issuer,
		"service-account-key-file":           s.pair("service").key(),
		"service-account-signing-key-file":   s.pair("service").key(),
		"service-cluster-ip-range":           s.shared.ServiceIPRange.String(),
		"service-node-port-range":            cmp.Or(s.get("service-node-port-range"), "30000-32767"),
		"tls-cert-file":                      s.pair("serving-kube-apiserver").crt(),
		"tls-private-key-file":               s.pair("serving-kube-apiserver").key(),
		"version":                            version,
	}
	if isRKE2 {
		options["admission-control-config-file"] = writePodSecurity(s.Config)
	}
	if s.shared.EncryptSecrets {
		options["encryption-provider-config"], options["encryption-provider-config-automatic-reload"] = s.keysFile(), "true"
	}
	return options
}
