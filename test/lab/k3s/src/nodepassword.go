package main

import (
	"crypto/sha256"
	"fmt"
	"time"
)

const systemSecrets = "/api/v1/namespaces/kube-system/secrets"

func passwordSecret(node string) string { return node + ".node-password." + product }

// admitNode lets a server's own agent in before there is an API to ask.
func (s *Server) admitNode(name, password string, hasToken bool) error {
	if !s.ready.Load() {
		if name == s.name && password == s.password {
			return nil
		}
		return statusError{503, "runtime core not ready"}
	}
	if !hasToken {
		if err := s.api.get("/api/v1/nodes/"+name, nil); err != nil {
			return statusError{401, "unable to verify node identity: " + err.Error()}
		}
	}
	return s.checkNodePassword(name, password)
}

// recordOwnPassword only complains of a secret that holds another password.
func (s *Server) recordOwnPassword() {
	retry("Failed to ensure node-password secret", time.Second, func() error {
		err := s.checkNodePassword(s.name, s.password)
		if hasStatus(err, 403) {
			warn("Deferred node password secret validation failed: %v", err)
			return nil
		}
		return err
	})
}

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
