package main

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

var stageAnnotation = product + ".io/encryption-config-hash"

type secretsKey struct {
	Name   string `json:"name"`
	Secret []byte `json:"secret"`
}

func (s *Server) keysFile() string  { return s.path("server/cred/encryption-config.json") }
func (s *Server) stageFile() string { return s.path("server/cred/encryption-state.json") }

func newSecretsKey(name string) secretsKey {
	key := secretsKey{name, make([]byte, 32)}
	rand.Read(key.Secret)
	return key
}

type secretsProvider struct{ Aescbc struct{ Keys []secretsKey } }

// The first provider encrypts, unless it is `identity`, which has no keys.
func (s *Server) secretsProviders() []secretsProvider {
	var config struct {
		Resources []struct{ Providers []secretsProvider }
	}
	check(json.Unmarshal(read(s.keysFile()), &config), "Error")
	return config.Resources[0].Providers
}

func (s *Server) secretsKeys() (keys []secretsKey) {
	for _, provider := range s.secretsProviders() {
		keys = append(keys, provider.Aescbc.Keys...)
	}
	return keys
}

// writeSecretsKeys puts `identity` last, so any stage turns encryption on.
func (s *Server) writeSecretsKeys(keys []secretsKey) {
	providers := []object{{"aescbc": object{"keys": keys}}, {"identity": object{}}}
	write(s.keysFile(), toJSON(object{
		"kind": "EncryptionConfiguration", "apiVersion": "apiserver.config.k8s.io/v1",
		"resources": []object{{"resources": []string{"secrets"}, "providers": providers}},
	}), 0o600)
}

func (s *Server) stamped(stage string) string {
	return fmt.Sprintf("%s-%x", stage, sha256.Sum256(read(s.keysFile())))
}

// generateSecretsKey makes a key wherever the flag finds none. So servers that get the flag in a living cluster each
// make their own, and cannot read what the others write.
func (s *Server) generateSecretsKey() {
	if !s.shared.EncryptSecrets {
		return
	}
	if !exists(s.keysFile()) {
		s.writeSecretsKeys([]secretsKey{newSecretsKey("aescbckey")})
	}
	if !exists(s.stageFile()) {
		write(s.stageFile(), s.stamped("start"), 0o600)
	}
}

func (s *Server) annotateStage(stamp string) error {
	return s.api.call("PATCH", "/api/v1/nodes/"+s.name, object{"metadata": object{"annotations": object{stageAnnotation: stamp}}}, nil)
}

// announceStage tells the cluster what this server has started with.
func (s *Server) announceStage() {
	retry("Unable to set encryption hash annotation", time.Second, func() error { return s.annotateStage(string(read(s.stageFile()))) })
}

// stages gives this server's annotation, and an error if another server's differs.
func (s *Server) stages() (own string, mismatch, err error) {
	var nodes struct{ Items []Node }
	if err := s.api.get("/api/v1/nodes", &nodes); err != nil {
		return "", nil, err
	}
	stamps := map[string]string{}
	for _, node := range nodes.Items {
		if stamp, has := node.Metadata.Annotations[stageAnnotation]; has && node.Metadata.Labels[controlPlaneRole] == "true" {
			stamps[node.Metadata.Name] = stamp
		}
	}
	own, has := stamps[s.name]
	if !has {
		return "", nil, fmt.Errorf("missing annotation on node %s", s.name)
	}
	for name, stamp := range stamps {
		if stamp != own {
			mismatch = fmt.Errorf("hash does not match between %s and %s", s.name, name)
		}
	}
	return own, mismatch, nil
}

func (s *Server) requireStage(allowed ...string) error {
	own, mismatch, err := s.stages()
	if err := errors.Join(err, mismatch); err != nil {
		return err
	}
	stage, _, _ := strings.Cut(own, "-")
	if !slices.Contains(allowed, stage) {
		return fmt.Errorf("incorrect stage: %s found on node %s", stage, s.name)
	} else if own != s.stamped(stage) {
		return fmt.Errorf("invalid hash found on node %s", s.name)
	}
	return nil
}

// enterStage writes the keys first and the datastore last. Other servers get the keys only when they restart.
func (s *Server) enterStage(stage string, keys []secretsKey) error {
	s.writeSecretsKeys(keys)
	if err := s.annotateStage(s.stamped(stage)); err != nil {
		return err
	}
	write(s.stageFile(), s.stamped(stage), 0o600)
	return s.overwriteBootstrap()
}

// reencrypt writes each Secret again, with whichever key the API server has loaded, and then drops the last key.
func (s *Server) reencrypt() error {
	var secrets struct{ Items []object }
	if err := s.api.get("/api/v1/secrets", &secrets); err != nil {
		return err
	}
	for _, secret := range secrets.Items {
		metadata := secret["metadata"].(object)
		path := fmt.Sprintf("/api/v1/namespaces/%s/secrets/%s", metadata["namespace"], metadata["name"])
		if err := s.api.call("PUT", path, secret, nil); err != nil && !hasStatus(err, 409) {
			return fmt.Errorf("failed to update secret: %w", err)
		}
	}
	keys := s.secretsKeys()
	return s.enterStage("reencrypt_finished", keys[:len(keys)-1])
}

// reloads gives the API server's count of the times that it has read the keys again, which it does once a minute at most.
func (s *Server) reloads() string {
	var metrics []byte
	s.api.get("/metrics", &metrics)
	for line := range strings.Lines(string(metrics)) {
		if strings.HasPrefix(line, "apiserver_encryption_config_controller_automatic_reloads_total") && strings.Contains(line, `status="success"`) {
			return line
		}
	}
	return ""
}

// rotateKeysAtOnce is done with the old key before any other server has heard of the new one.
func (s *Server) rotateKeysAtOnce(keys []secretsKey) error {
	before := s.reloads()
	if err := s.annotateStage(s.stamped("reencrypt_active")); err != nil {
		return err
	}
	s.writeSecretsKeys(keys)
	for range 24 {
		if s.reloads() != before {
			return s.reencrypt()
		}
		time.Sleep(5 * time.Second)
	}
	return errors.New("apiserver has not reloaded encryption configuration")
}

func (s *Server) runStage(stage string) error {
	follows := map[string][]string{
		"prepare": {"start", "reencrypt_finished"}, "rotate_keys": {"start", "reencrypt_finished"},
		"rotate": {"prepare"}, "reencrypt_active": {"rotate"},
	}[stage]
	if follows == nil {
		return fmt.Errorf("unknown stage %s requested", stage)
	} else if err := s.requireStage(follows...); err != nil {
		return err
	} else if s.shared.EncryptProvider == "secretbox" && stage != "rotate_keys" {
		return fmt.Errorf("%s does not support secretbox key type, use rotate-keys instead", stage)
	}
	keys, added := s.secretsKeys(), []secretsKey{newSecretsKey("aescbckey-" + time.Now().Format(time.RFC3339))}
	switch last := len(keys) - 1; stage {
	case "prepare":
		return s.enterStage(stage, slices.Concat(keys, added))
	case "rotate":
		return s.enterStage(stage, slices.Concat(keys[last:], keys[:last]))
	case "rotate_keys":
		return s.rotateKeysAtOnce(slices.Concat(added, keys))
	}
	err := s.annotateStage(s.stamped(stage))
	if err == nil {
		// Nobody is told of a failure: the stage just stays.
		go s.reencrypt()
	}
	return err
}
