package main

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"
)

var errOtherToken = errors.New("bootstrap data already found and encrypted with different token")

func sealer(password string) cipher.AEAD {
	key := sha256.Sum256([]byte(password))
	return must(cipher.NewGCMWithRandomNonce(must(aes.NewCipher(key[:]))))
}

func seal(password string, data BootstrapData) []byte {
	return sealer(password).Seal(nil, nil, toJSON(data), nil)
}

func unseal(password string, sealed []byte) (data BootstrapData, err error) {
	content, err := sealer(password).Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, errOtherToken
	}
	err = json.Unmarshal(content, &data)
	return data, err
}

// Each token keeps its data under a key of its own.
func sealedKey(password string) []byte {
	hash := sha256.Sum256([]byte(password))
	return fmt.Appendf(nil, "/bootstrap/%x", hash[:6])
}

// sealedCopy holds the datastore's value, which k3s reads through a temporary etcd before it starts the real one.
func (s *Server) sealedCopy() string { return s.storeFolder() + "/bootstrap" }

// storedBootstrap is nil if the datastore is new.
func (s *Server) storedBootstrap() (BootstrapData, error) {
	sealed, err := os.ReadFile(s.sealedCopy())
	if os.IsNotExist(err) {
		return nil, nil
	}
	return unseal(s.serverPassword, must(sealed, err))
}

type sealedEntry struct{ Key, Value []byte }

var copyLock sync.Mutex

// listSealed gives what this member has under /bootstrap, oldest first, and brings the copy up to date.
func (s *Server) listSealed(withoutQuorum bool) ([]sealedEntry, error) {
	copyLock.Lock()
	defer copyLock.Unlock()
	var found struct{ Kvs []sealedEntry }
	query := object{"key": []byte("/bootstrap"), "range_end": []byte("/bootstraq"), "sort_target": "MOD", "sort_order": "ASCEND", "serializable": withoutQuorum}
	if err := s.etcd.call("POST", "/v3/kv/range", query, &found); err != nil || len(found.Kvs) == 0 {
		return nil, err
	}
	newest := found.Kvs[len(found.Kvs)-1].Value
	if held, _ := os.ReadFile(s.sealedCopy()); !bytes.Equal(held, newest) {
		write(s.sealedCopy(), newest, 0o600)
	}
	return found.Kvs, nil
}

// followSealed lets the copy follow what other servers save.
func (s *Server) followSealed() {
	for range time.Tick(time.Second) {
		s.listSealed(true)
	}
}

func (s *Server) putSealed(password string, data BootstrapData) error {
	if err := s.etcd.call("POST", "/v3/kv/put", object{"key": sealedKey(password), "value": seal(password, data)}, nil); err != nil {
		return err
	}
	_, err := s.listSealed(false)
	return err
}

func openSealed(entries []sealedEntry, password string) (BootstrapData, error) {
	for _, entry := range entries {
		if bytes.Equal(entry.Key, sealedKey(password)) {
			return unseal(password, entry.Value)
		}
	}
	return nil, errOtherToken
}

// saveBootstrap never replaces what the datastore has, and gives that back.
func (s *Server) saveBootstrap() (BootstrapData, error) {
	// A standalone store has the copy alone, as k3s migrates only /registry/ from SQLite.
	if !s.embedded {
		if !exists(s.sealedCopy()) {
			write(s.sealedCopy(), seal(s.serverPassword, s.bootstrapOnDisk()), 0o600)
		}
		return s.storedBootstrap()
	}
	var entries []sealedEntry
	retry("Failed to save bootstrap data", time.Second, func() (err error) {
		if entries, err = s.listSealed(false); err != nil || len(entries) > 0 {
			return err
		}
		if err = s.putSealed(s.serverPassword, s.bootstrapOnDisk()); err == nil {
			entries, err = s.listSealed(false)
		}
		return err
	})
	return openSealed(entries, s.serverPassword)
}

// overwriteBootstrap replaces the datastore's data with this server's files, however old those are.
func (s *Server) overwriteBootstrap() error {
	if !s.embedded {
		return errors.New("changing a standalone server's bootstrap data is not implemented in the stand-in")
	}
	entries, err := s.listSealed(false)
	if err != nil {
		return err
	}
	if _, err := openSealed(entries, s.sealingPassword); err != nil {
		return err
	}
	if len(entries) > 1 {
		return errors.New("found multiple bootstrap keys in storage")
	}
	return s.putSealed(s.sealingPassword, s.bootstrapOnDisk())
}
