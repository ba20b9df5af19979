package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"strings"
)

// serveTokenRotation changes the files first and the datastore last. It does not change whom this server, or any other,
// lets in: each goes by the passwords that it started with.
func (s *Server) serveTokenRotation(w http.ResponseWriter, r *http.Request) {
	var request struct{ NewToken string }
	if r.Method != "PUT" {
		refuse(w, 405, "method not allowed")
	} else if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		refuse(w, 400, err.Error())
	} else if err := s.rotateToken(cmp.Or(request.NewToken, randomHex(16))); err != nil {
		refuseWithID(w, 500, "token", err)
	}
}

// refuseWithID keeps the cause for the server's log.
func refuseWithID(w http.ResponseWriter, code int, subject string, cause error) {
	id := randomHex(3)
	logAt("error", "%s error ID %s: %v", subject, id, cause)
	refuse(w, code, subject+" error ID "+id)
}

func (s *Server) rotateToken(next string) error {
	rows, err := csv.NewReader(bytes.NewReader(read(s.path("server/cred/passwd")))).ReadAll()
	if err != nil {
		return err
	}
	held := map[string]string{}
	for _, row := range rows {
		held[row[1]] = row[0]
	}
	// The old token is the file's. So after a rotation that failed further down, a second one finds nothing to move.
	old := held["server"]
	if old == "" {
		return errors.New("server token not found")
	}
	if held["node"] == old && s.token("agent-token") == "" {
		held["node"] = next
	}
	s.writePasswords(next, held["node"])
	write(s.path("server/token"), secureToken(read(s.pair("server-ca").crt()), "server", next)+"\n", 0o600)
	if err := s.moveSealed(old, next); err != nil {
		return err
	}
	s.sealingPassword = next
	return s.overwriteBootstrap()
}

// moveSealed takes two writes, between which both tokens open the data.
func (s *Server) moveSealed(old, next string) error {
	entries, err := s.listSealed(false)
	if err != nil {
		return err
	}
	data, err := openSealed(entries, old)
	if err != nil || old == next {
		return nil
	}
	if _, err := openSealed(entries, next); err != nil {
		if err := s.putSealed(next, data); err != nil {
			return err
		}
	}
	if err := s.etcd.call("POST", "/v3/kv/deleterange", object{"key": sealedKey(old)}, nil); err != nil {
		warn("failed to delete old bootstrap key %s", sealedKey(old))
	}
	return nil
}

// asServer connects a command to the running server, by default with the token on its disk.
func asServer(c Config) *Client {
	token := c.get("token")
	if token == "" {
		content, err := os.ReadFile(c.path("server/token"))
		check(err, "Error")
		token = strings.TrimSpace(string(content))
	}
	server, err := connect(cmp.Or(c.get("server"), localSupervisor), "server", token)
	check(err, "Error")
	return server
}

// commandConfig takes the data folder from the config files, and all else from the command line.
func commandConfig(command string, args []string) Config {
	given, err := parseFlags(flagsOf(command), args)
	check(err, "Error")
	if given["data-dir"] == nil {
		given["data-dir"] = must(loadConfig("certificate", nil))["data-dir"]
	}
	if token := os.Getenv(variablePrefix + "TOKEN"); given["token"] == nil && token != "" {
		given["token"] = []string{token}
	}
	return given
}

func tokenCommand(args []string) {
	if len(args) == 0 || args[0] != "rotate" {
		fatal("token commands other than rotate are not implemented in the stand-in")
	}
	c := commandConfig("token", args[1:])
	check(asServer(c).call("PUT", supervisorPath+"/token", object{"newToken": c.get("new-token")}, nil), "Error")
	info("Token rotated, restart k3s nodes with new token")
}
