package main

import (
	"crypto/sha256"
	"fmt"
)

const systemSecrets = "/api/v1/namespaces/kube-system/secrets"

func passwordSecret(node string) string { return node + ".node-password.k3s" }

// checkNodePassword holds a node to the password with which its name was first seen.
func (s *Server) checkNodePassword(node, password string) error {
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(password)))
	var secret struct{ Data struct{ Hash []byte } }
	err := s.api.get(systemSecrets+"/"+passwordSecret(node), &secret)
	if hasStatus(err, 404) {
		return s.api.call("POST", systemSecrets, object{
			"metadata": object{"name": passwordSecret(node)}, "immutable": true, "stringData": object{"hash": hash},
		}, nil)
	}
	if err == nil && string(secret.Data.Hash) != hash {
		return statusError{403, "unable to verify password for node " + node + ": hash does not match"}
	}
	return err
}

func (s *Server) forgetNodePassword(node string) error {
	if err := s.api.call("DELETE", systemSecrets+"/"+passwordSecret(node), nil, nil); !hasStatus(err, 404) {
		return err
	}
	return nil
}
