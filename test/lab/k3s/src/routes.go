package main

import (
	"errors"
	"net/http"
	"slices"
	"time"
)

func (s *Server) routes() *http.ServeMux {
	routes := http.NewServeMux()
	routes.HandleFunc("/ping", plain([]byte("pong")))
	routes.HandleFunc("/cacerts", plain(read(s.pair("server-ca").crt())))
	routes.HandleFunc(supervisorPath+"/server-bootstrap", s.only("server", s.serveBootstrap))
	routes.HandleFunc(supervisorPath+"/token", s.only("server", s.serveTokenRotation))
	routes.HandleFunc(supervisorPath+"/encrypt/status", s.only("server", s.serveEncryptionStatus))
	routes.HandleFunc(supervisorPath+"/encrypt/config", s.only("server", s.serveEncryptionStage))
	if s.embedded {
		routes.HandleFunc("/db/info", func(w http.ResponseWriter, r *http.Request) {
			if isLocal(r) {
				s.serveMembers(w, r)
			} else {
				s.only("server", s.serveMembers)(w, r)
			}
		})
		routes.HandleFunc("/db/snapshot", s.only("server", s.serveSnapshots))
	} else {
		routes.HandleFunc("/db/", func(w http.ResponseWriter, _ *http.Request) { refuse(w, 400, "etcd datastore disabled") })
	}
	for path, handler := range map[string]http.HandlerFunc{
		"readyz":                    s.whenReady("runtime core not ready", plain([]byte("ok"))),
		"config":                    func(w http.ResponseWriter, _ *http.Request) { answer(w, 200, s.shared) },
		"apiservers":                s.serveAPIServers,
		"server-ca.crt":             plain(read(s.pair("server-ca").crt())),
		"client-ca.crt":             plain(read(s.pair("client-ca").crt())),
		"client-kube-proxy.crt":     s.serveClient("system:kube-proxy"),
		"client-k3s-controller.crt": s.serveClient("system:k3s-controller"),
		"client-kubelet.crt": s.serveNode(func(name, _ string) ([]byte, []byte) {
			return s.pair("client-ca").issue("system:node:"+name, "system:nodes")
		}),
		"serving-kubelet.crt": s.serveNode(func(name, ip string) ([]byte, []byte) {
			return s.pair("server-ca").issue(name, "", name, ip, "localhost", "127.0.0.1")
		}),
	} {
		routes.HandleFunc(supervisorPath+"/"+path, s.only("node", handler))
	}
	return routes
}

func plain(content []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		w.Write(content)
	}
}

func (s *Server) serveBootstrap(w http.ResponseWriter, _ *http.Request) {
	if !s.embedded {
		refuse(w, 400, "etcd disabled")
		return
	}
	s.listSealed(true)
	// If the caller's token does not open the datastore, it gets this server's files.
	data, _ := s.storedBootstrap()
	if data == nil {
		data = s.bootstrapOnDisk()
	}
	answer(w, 200, data)
}

func (s *Server) serveMembers(w http.ResponseWriter, _ *http.Request) {
	etcd, hurried := *s.etcd, *s.etcd.http
	etcd.http, hurried.Timeout = &hurried, 2*time.Second
	// Go's etcd client asks for the list that a quorum agrees on.
	members, err := askMembers(&etcd, object{"linearizable": true})
	if err != nil {
		refuse(w, 500, "failed to get etcd MemberList: "+err.Error())
		return
	}
	answer(w, 200, object{"members": members})
}

func (s *Server) serveAPIServers(w http.ResponseWriter, _ *http.Request) {
	var slice struct {
		Endpoints []struct{ Addresses []string }
	}
	if err := s.api.get("/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/kubernetes", &slice); err != nil {
		warn("Failed to list apiserver endpoints: %v", err)
	}
	addresses := []string{}
	for _, endpoint := range slice.Endpoints {
		addresses = append(addresses, endpoint.Addresses[0]+":"+supervisorPort)
	}
	answer(w, 200, addresses)
}

func (s *Server) serveClient(user string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Write(slices.Concat(s.pair("client-ca").issue(user, "")))
	}
}

func (s *Server) serveNode(issue func(name, ip string) (crt, key []byte)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name, password := r.Header.Get(product+"-Node-Name"), r.Header.Get(product+"-Node-Password")
		if name == "" || password == "" {
			refuse(w, 400, "node name or password not set")
			return
		}
		var status statusError
		if err := s.admitNode(name, password, s.hasPassword(r)); errors.As(err, &status) {
			logAt("error", "Sending HTTP %d response to %s: %v", status.code, r.RemoteAddr, err)
			refuse(w, status.code, err.Error())
			return
		} else if err != nil {
			refuse(w, 500, err.Error())
			return
		}
		w.Write(slices.Concat(issue(name, r.Header.Get(product+"-Node-IP"))))
	}
}
