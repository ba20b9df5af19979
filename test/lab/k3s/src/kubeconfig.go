package main

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"strconv"
)

const kubeconfigFormat = `apiVersion: v1
clusters:
- cluster:
    certificate-authority%[1]s: %[3]s
    server: %[2]s
  name: default
contexts:
- context:
    cluster: default
    user: default
  name: default
current-context: default
kind: Config
users:
- name: default
  user:
    client-certificate%[1]s: %[4]s
    client-key%[1]s: %[5]s
`

func writeKubeconfig(path, url, caFile string, client Pair) string {
	write(path, fmt.Sprintf(kubeconfigFormat, "", url, caFile, client.crt(), client.key()), 0o600)
	return path
}

func (s *Server) writeAdminKubeconfig() {
	inline := func(path string) string { return base64.StdEncoding.EncodeToString(read(path)) }
	path, admin := cmp.Or(s.get("write-kubeconfig"), adminKubeconfig), s.pair("client-admin")
	write(path, fmt.Sprintf(kubeconfigFormat, "-data", localAPI,
		inline(s.pair("server-ca").crt()), inline(admin.crt()), inline(admin.key())), 0o600)
	writeKubeconfig(s.path("server/cred/admin.kubeconfig"), localAPI, s.pair("server-ca").crt(), admin)
	text := cmp.Or(s.get("write-kubeconfig-mode"), "600")
	if mode, err := strconv.ParseInt(text, 8, 0); err != nil {
		logAt("error", "Failed to set %s to mode %s: %v", path, text, err)
	} else {
		check(os.Chmod(path, os.FileMode(mode)), "Error")
	}
	info("Wrote kubeconfig %s", path)
}
