package main

import (
	"context"
	"crypto/subtle"
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"syscall"
)

const soReusePort = 15

// listen serves the supervisor's routes. In k3s, the Kubernetes API is behind them, on the same port.
func (s *Server) listen() {
	// The port is shared with our apiserver alone: anybody else's hold on it is fatal, as for k3s.
	must(net.Listen("tcp", ":"+supervisorPort)).Close()
	sharing := net.ListenConfig{Control: func(_, _ string, socket syscall.RawConn) error {
		return socket.Control(func(fd uintptr) {
			check(syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, soReusePort, 1), "Error")
		})
	}}
	listener := must(sharing.Listen(context.Background(), "tcp", ":"+supervisorPort))
	s.clientCAs = pool(read(s.pair("client-ca").crt()))
	routes := s.routes()
	if !isRKE2 {
		routes.Handle("/", s.apiProxy())
	}
	server := &http.Server{Handler: routes, ErrorLog: log.New(io.Discard, "", 0), TLSConfig: &tls.Config{
		Certificates: []tls.Certificate{s.pair("serving-supervisor").load()},
		ClientAuth:   tls.RequestClientCert,
	}}
	go func() { check(server.ServeTLS(listener, "", ""), "server stopped") }()
}

// clientCertificate is checked at each request, as Kubernetes does: an expired one gets 401, not a TLS alert.
func (s *Server) clientCertificate(r *http.Request) *x509.Certificate {
	if len(r.TLS.PeerCertificates) == 0 {
		return nil
	}
	leaf := r.TLS.PeerCertificates[0]
	if _, err := leaf.Verify(x509.VerifyOptions{Roots: s.clientCAs, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}); err != nil {
		return nil
	}
	return leaf
}

// apiProxy vouches for a client's certificate in headers, and passes bearer tokens on.
func (s *Server) apiProxy() http.Handler {
	target := must(url.Parse(apiserverURL))
	proxy := &httputil.ReverseProxy{
		Transport:     &http.Transport{TLSClientConfig: clientTLS(s.pair("server-ca").crt(), s.pair("client-auth-proxy")), MaxIdleConnsPerHost: 50, DisableCompression: true},
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0),
		ErrorHandler:  func(w http.ResponseWriter, _ *http.Request, _ error) { refuse(w, 503, "apiserver not ready") },
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			for name := range r.Out.Header {
				if strings.HasPrefix(name, "X-Remote-") {
					r.Out.Header.Del(name)
				}
			}
			if certificate := s.clientCertificate(r.In); certificate != nil {
				r.Out.Header.Set("X-Remote-User", certificate.Subject.CommonName)
				r.Out.Header["X-Remote-Group"] = certificate.Subject.Organization
			}
		},
	}
	return s.whenReady("apiserver not ready", proxy.ServeHTTP)
}

func (s *Server) whenReady(complaint string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if s.ready.Load() {
			next(w, r)
		} else {
			refuse(w, 503, complaint)
		}
	}
}

func (s *Server) hasPassword(r *http.Request) bool {
	user, password, _ := r.BasicAuth()
	expected := map[string]string{"server": s.serverPassword, "node": s.agentPassword}[user]
	return password != "" && subtle.ConstantTimeCompare([]byte(password), []byte(expected)) == 1
}

// only admits one user, `server` or `node`. Failing a password, a kubelet's certificate counts as `node`.
func (s *Server) only(role string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var user string
		if s.hasPassword(r) {
			user, _, _ = r.BasicAuth()
		} else if certificate := s.clientCertificate(r); certificate != nil {
			if slices.Contains(certificate.Subject.Organization, "system:nodes") {
				user = "node"
			}
		} else if r.Header.Get("Authorization") != "" || len(r.TLS.PeerCertificates) > 0 {
			logAt("error", "Failed to authenticate request from %s: invalid username/password combination", r.RemoteAddr)
			refuse(w, 401, "not authorized")
			return
		}
		if user != role {
			refuse(w, 403, "forbidden")
			return
		}
		next(w, r)
	}
}

func isLocal(r *http.Request) bool {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return net.ParseIP(host).IsLoopback()
}

func answer(w http.ResponseWriter, code int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	w.Write(append(toJSON(body), '\n'))
}

func refuse(w http.ResponseWriter, code int, message string) {
	answer(w, code, object{
		"kind": "Status", "apiVersion": "v1", "metadata": object{}, "status": "Failure",
		"message": message, "reason": strings.ReplaceAll(http.StatusText(code), " ", ""), "code": code,
	})
}
