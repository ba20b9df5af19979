/** A serverConfig from a real report. With it, a second server founded a cluster of its own. */
export const reported = `datastore-endpoint: etcd
write-kubeconfig-mode: 660
secrets-encryption: true
cluster-domain: home
flannel-backend: wireguard-native
tls-san: [k8s.lab.example, 192.0.2.99]
cluster-cidr: [10.42.0.0/16, "fd00:42::/56"]
service-cidr: [10.43.0.0/16, "fd00:43::/112"]
disable: [traefik, servicelb]
`;

export const mended = reported.slice(reported.indexOf("\n") + 1);
