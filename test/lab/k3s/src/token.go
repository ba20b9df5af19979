package main

import (
	"crypto/sha256"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"
)

type Token struct{ caHash, password string }

var bootstrapToken = regexp.MustCompile(`^[a-z0-9]{6}\.[a-z0-9]{16}$`)

// parseToken takes a bare password, or K10<CA hash>::<user>:<password>. k3s ignores the user.
func parseToken(token string) (Token, error) {
	if token == "" {
		return Token{}, errors.New("token must not be empty")
	}
	var hash string
	credentials, secure := strings.CutPrefix(token, "K10")
	if before, after, found := strings.Cut(credentials, "::"); secure && found {
		hash, credentials = before, after
	}
	if hash != "" && len(hash) != 2*sha256.Size {
		return Token{}, errors.New("invalid token CA hash length")
	}
	if bootstrapToken.MatchString(credentials) {
		return Token{}, errors.New("bootstrap tokens are not implemented in the stand-in")
	}
	if secure {
		_, credentials, _ = strings.Cut(credentials, ":")
	}
	if credentials == "" {
		return Token{}, errors.New("invalid token format")
	}
	return Token{hash, credentials}, nil
}

func secureToken(ca []byte, user, password string) string {
	return "K10" + hashCA(ca) + "::" + user + ":" + password
}

// hashCA hashes the file of a lone certificate, but only the root of a chain.
func hashCA(bundle []byte) string {
	var chain [][]byte
	for block, rest := pem.Decode(bundle); block != nil; block, rest = pem.Decode(rest) {
		chain = append(chain, block.Bytes)
	}
	if len(chain) > 1 {
		bundle = chain[len(chain)-1]
	}
	return fmt.Sprintf("%x", sha256.Sum256(bundle))
}

// token is the value of `token` or `agent-token`. Its file wins, and is awaited for four minutes.
func (c Config) token(name string) string {
	path := c.get(name + "-file")
	if path == "" {
		return c.get(name)
	}
	for deadline := time.Now().Add(4 * time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Second) {
		if content, err := os.ReadFile(path); !os.IsNotExist(err) {
			return strings.TrimSpace(string(must(content, err)))
		}
		info("Waiting for file %q to be created", path)
	}
	fatal("Error: Timeout while trying to read the file %s", path)
	return ""
}
