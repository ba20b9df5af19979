package main

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

//go:embed manifests
var packaged embed.FS

// disabled says whether `disable` names a manifest, or the folder that it is in.
func (s *Server) disabled(file string) bool {
	name, _, _ := strings.Cut(strings.TrimSuffix(file, filepath.Ext(file)), "/")
	return slices.Contains(s.split("disable"), name)
}

// stageManifests rewrites the packaged manifests at each start.
func (s *Server) stageManifests() {
	for _, entry := range must(packaged.ReadDir("manifests")) {
		content := must(packaged.ReadFile("manifests/" + entry.Name()))
		if entry.Name() == traefikManifest {
			content = append(content, traefikCRDs()...)
			if isRKE2 {
				content = s.asRKE2Ingress(content)
			}
		}
		if !s.disabled(entry.Name()) && content != nil {
			write(s.path("server/manifests", entry.Name()), content, 0o600)
		}
	}
}

// deployManifests applies each file at start and when it changes, and a failed one again after 15 seconds.
func (s *Server) deployManifests() {
	folder := s.path("server/manifests")
	applied, failed := map[string]string{}, map[string]time.Time{}
	traefikIsDue := s.helmJob()
	every("Failed to process config", time.Second, func() error {
		return fs.WalkDir(os.DirFS(folder), ".", func(file string, _ fs.DirEntry, err error) error {
			path := filepath.Join(folder, file)
			if err != nil || !isManifest(path) {
				return err
			}
			content, err := os.ReadFile(path)
			if err != nil || applied[file] == string(content) || time.Since(failed[file]) < 15*time.Second {
				return err
			}
			if file == traefikManifest && !s.disabled(file) && !traefikIsDue() {
				return nil
			}
			if err := s.deploy(path, s.disabled(file)); err != nil {
				logAt("error", "Failed to process config: failed to process %s: %v", path, err)
				failed[file] = time.Now()
			} else {
				applied[file] = string(content)
			}
			return nil
		})
	})
}

func isManifest(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path)) &&
		!strings.HasPrefix(filepath.Base(path), ".") && !exists(path+".skip")
}

func (s *Server) deploy(path string, disabled bool) error {
	kubectl := func(args ...string) error {
		return run(program("kubectl"), append(args, "--filename", path,
			"--kubeconfig", s.path("server/cred/supervisor.kubeconfig"), "--cache-dir", s.path("server/cache"))...)
	}
	if !disabled {
		return kubectl("apply", "--server-side", "--force-conflicts", "--validate=false", "--field-manager=deploy")
	}
	if err := kubectl("delete", "--ignore-not-found", "--wait=false"); err != nil {
		return err
	}
	return os.Remove(path)
}
