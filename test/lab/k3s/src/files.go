package main

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func read(path string) []byte { return must(os.ReadFile(path)) }

// write replaces a file in one step, so that a power cut leaves no half of it.
func write[T string | []byte](path string, content T, mode os.FileMode) {
	check(os.MkdirAll(filepath.Dir(path), 0o755), "Error")
	check(os.WriteFile(path+".tmp", []byte(content), mode), "Error")
	check(os.Rename(path+".tmp", path), "Error")
}

func link(target, path string) {
	os.Remove(path)
	check(os.Symlink(target, path), "Error")
}

// remembered is the file's content, which is `first` if there was no file.
func remembered(path, first string) string {
	if !exists(path) {
		write(path, first+"\n", 0o600)
	}
	return strings.TrimSpace(string(read(path)))
}

func randomHex(bytes int) string {
	buffer := make([]byte, bytes)
	rand.Read(buffer)
	return hex.EncodeToString(buffer)
}

type object = map[string]any

func toJSON(value any) []byte { return must(json.Marshal(value)) }
