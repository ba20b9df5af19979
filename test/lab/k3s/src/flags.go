package main

import "strings"

type kind int

const (
	text kind = iota + 1
	list
	boolean
	integer
	duration
)

// The flags of k3s v1.33 and v1.34.
var sharedFlags = map[kind]string{
	text: `bind-address config container-runtime-endpoint data-dir default-runtime flannel-cni-conf flannel-conf
		flannel-iface image-credential-provider-bin-dir image-credential-provider-config image-service-endpoint log
		node-name pause-image private-registry resolv-conf server snapshotter token token-file vmodule vpn-auth
		vpn-auth-file`,
	list: `airgap-extra-registry kube-proxy-arg kubelet-arg node-external-dns node-external-ip node-internal-dns
		node-ip node-label node-taint`,
	boolean: `alsologtostderr debug disable-default-registry-endpoint docker enable-pprof nonroot-devices
		prefer-bundled-bin protect-kernel-defaults rootless selinux with-node-id`,
	integer: `lb-server-port v`,
}

var agentFlags = map[kind]string{
	boolean: `disable-apiserver-lb`,
}

var serverFlags = map[kind]string{
	text: `advertise-address agent-token agent-token-file apiserver-bind-address cluster-domain
		cluster-reset-restore-path datastore-cafile datastore-certfile datastore-endpoint datastore-keyfile
		default-local-storage-path egress-selector-mode etcd-s3-access-key etcd-s3-bucket etcd-s3-bucket-lookup-type
		etcd-s3-config-secret etcd-s3-endpoint etcd-s3-endpoint-ca etcd-s3-folder etcd-s3-proxy etcd-s3-region
		etcd-s3-secret-key etcd-s3-session-token etcd-snapshot-dir etcd-snapshot-name etcd-snapshot-schedule-cron
		flannel-backend helm-job-image secrets-encryption-provider service-node-port-range servicelb-namespace
		system-default-registry write-kubeconfig write-kubeconfig-group write-kubeconfig-mode`,
	list: `cluster-cidr cluster-dns disable etcd-arg helm-controller-arg kube-apiserver-arg kube-cloud-controller-arg
		kube-cloud-controller-manager-arg kube-controller-arg kube-controller-manager-arg kube-scheduler-arg
		service-cidr tls-san`,
	boolean: `cluster-init cluster-reset disable-agent disable-apiserver disable-cloud-controller
		disable-controller-manager disable-etcd disable-helm-controller disable-kube-proxy disable-network-policy
		disable-scheduler embedded-registry etcd-disable-snapshots etcd-expose-metrics etcd-s3 etcd-s3-insecure
		etcd-s3-skip-ssl-verify etcd-snapshot-compress flannel-external-ip flannel-ipv6-masq kine-tls
		secrets-encryption supervisor-metrics tls-san-security`,
	integer:  `advertise-port apiserver-port etcd-s3-retention etcd-snapshot-retention https-listen-port supervisor-port`,
	duration: `etcd-s3-timeout etcd-snapshot-reconcile-interval`,
}

var snapshotFlags = map[kind]string{
	text: `config data-dir dir etcd-server etcd-snapshot-dir etcd-token name node-name etcd-s3-access-key etcd-s3-bucket
		etcd-s3-bucket-lookup-type etcd-s3-config-secret etcd-s3-endpoint etcd-s3-endpoint-ca etcd-s3-folder etcd-s3-proxy
		etcd-s3-region etcd-s3-secret-key etcd-s3-session-token`,
	boolean:  `debug etcd-s3 etcd-s3-insecure etcd-s3-skip-ssl-verify etcd-snapshot-compress s3 snapshot-compress`,
	integer:  `etcd-s3-retention etcd-snapshot-retention snapshot-retention`,
	duration: `etcd-s3-timeout`,
}

var commandFlags = map[string][]map[kind]string{
	"server":          {sharedFlags, serverFlags},
	"agent":           {sharedFlags, agentFlags},
	"etcd-snapshot":   {snapshotFlags},
	"certificate":     {{text: `config data-dir`, boolean: `debug`}},
	"token":           {{text: `data-dir new-token server token`, boolean: `debug`}},
	"secrets-encrypt": {{text: `data-dir output server token`}},
}

var flagAliases = map[string]string{"c": "config", "d": "data-dir", "s": "server", "t": "token", "i": "node-ip", "o": "write-kubeconfig"}

var flagVariables = map[string]string{
	"agent-token":           "AGENT_TOKEN",
	"agent-token-file":      "AGENT_TOKEN_FILE",
	"cluster-init":          "CLUSTER_INIT",
	"cluster-reset":         "CLUSTER_RESET",
	"data-dir":              "DATA_DIR",
	"datastore-endpoint":    "DATASTORE_ENDPOINT",
	"node-name":             "NODE_NAME",
	"server":                "URL",
	"token":                 "TOKEN",
	"token-file":            "TOKEN_FILE",
	"write-kubeconfig-mode": "KUBECONFIG_MODE",
}

func flagsOf(role string) map[string]kind {
	flags := map[string]kind{}
	for _, table := range commandFlags[role] {
		for kind, names := range table {
			for _, name := range strings.Fields(names) {
				flags[name] = kind
			}
		}
	}
	if isRKE2 && (role == "server" || role == "agent") {
		amendForRKE2(role, flags)
	}
	return flags
}
