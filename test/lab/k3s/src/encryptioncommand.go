package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

type EncryptionStatus struct {
	Stage        string   `json:"stage"`
	ActiveKey    string   `json:"activekey"`
	Enable       bool     `json:"enable,omitempty"`
	HashMatch    bool     `json:"hashmatch,omitempty"`
	HashError    string   `json:"hasherror,omitempty"`
	InactiveKeys []string `json:"inactivekeys,omitempty"`
}

// serveEncryptionStatus has the stage from the Node, and the keys from the disk. Neither is what the API server has loaded.
func (s *Server) serveEncryptionStatus(w http.ResponseWriter, _ *http.Request) {
	if !s.shared.EncryptSecrets {
		answer(w, 200, EncryptionStatus{})
		return
	}
	own, mismatch, err := s.stages()
	if err != nil {
		refuseWithID(w, 500, "secret-encrypt", err)
		return
	}
	var names []string
	for _, key := range s.secretsKeys() {
		names = append(names, "AES-CBC "+key.Name)
	}
	stage, _, _ := strings.Cut(own, "-")
	status := EncryptionStatus{Stage: stage, ActiveKey: names[0], InactiveKeys: names[1:], Enable: true, HashMatch: mismatch == nil}
	if len(s.secretsProviders()[0].Aescbc.Keys) == 0 {
		status.Enable, status.ActiveKey, status.InactiveKeys = false, "", names
	}
	if mismatch != nil {
		status.HashError = mismatch.Error()
	}
	answer(w, 200, status)
}

func (s *Server) serveEncryptionStage(w http.ResponseWriter, r *http.Request) {
	var request struct{ Stage string }
	if r.Method != "PUT" {
		refuse(w, 405, "method not allowed")
	} else if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		refuse(w, 400, err.Error())
	} else if !s.shared.EncryptSecrets {
		// These versions cannot enable it in a cluster that began without it.
		refuseWithID(w, 400, "secret-encrypt", fmt.Errorf("open %s: no such file or directory", s.keysFile()))
	} else if request.Stage == "" {
		refuse(w, 400, "enable and disable are not implemented in the stand-in")
	} else if err := s.runStage(request.Stage); err != nil {
		refuseWithID(w, 400, "secret-encrypt", err)
	}
}

func encryptionCommand(args []string) {
	stages := map[string]string{"prepare": "prepare", "rotate": "rotate", "reencrypt": "reencrypt_active", "rotate-keys": "rotate_keys", "enable": "", "disable": "", "status": ""}
	if len(args) == 0 {
		fatal("usage: k3s secrets-encrypt status | enable | disable | prepare | rotate | reencrypt | rotate-keys")
	}
	stage, known := stages[args[0]]
	if !known {
		fatal("No help topic for '%s'", args[0])
	}
	c := commandConfig("secrets-encrypt", args[1:])
	server := asServer(c)
	if args[0] != "status" {
		server.http.Timeout = 70 * time.Second
		check(server.call("PUT", supervisorPath+"/encrypt/config", object{"stage": stage}, nil), "Error: see server log for details")
		fmt.Println(args[0], "completed successfully")
		return
	}
	if c.get("output") != "json" {
		fatal("a status other than --output json is not implemented in the stand-in")
	}
	var status EncryptionStatus
	check(server.get(supervisorPath+"/encrypt/status", &status), "Error: see server log for details")
	fmt.Println(string(must(json.MarshalIndent(status, "", "\t"))))
}
