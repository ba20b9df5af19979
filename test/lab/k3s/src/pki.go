package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"path/filepath"
	"time"
)

// A Pair is a certificate and its key on disk: their path, less .crt and .key.
type Pair string

func (p Pair) crt() string { return string(p) + ".crt" }
func (p Pair) key() string { return string(p) + ".key" }

func (p Pair) load() tls.Certificate { return must(tls.LoadX509KeyPair(p.crt(), p.key())) }

func (p Pair) save(crt, key []byte) Pair {
	write(p.key(), key, 0o600)
	write(p.crt(), crt, 0o644)
	return p
}

func newKey() (*ecdsa.PrivateKey, []byte) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	return key, pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: must(x509.MarshalECPrivateKey(key))})
}

func encodeCertificate(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

// ensureCA keeps a pair that was put there beforehand.
func (p Pair) ensureCA() {
	if exists(p.crt()) && exists(p.key()) {
		return
	}
	key, keyPEM := newKey()
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: fmt.Sprintf("k3s-%s@%d", filepath.Base(string(p)), time.Now().Unix())},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().AddDate(10, 0, 0),
		KeyUsage:              x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	p.save(encodeCertificate(must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))), keyPEM)
}

// issue signs a client certificate, which also serves if it is given hosts.
func (p Pair) issue(name, group string, hosts ...string) (crt, key []byte) {
	ca := p.load()
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: name},
		NotBefore:   ca.Leaf.NotBefore,
		NotAfter:    time.Now().Add(leafLifetime()),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	if group != "" {
		template.Subject.Organization = []string{group}
	}
	if len(hosts) > 0 {
		template.ExtKeyUsage = append(template.ExtKeyUsage, x509.ExtKeyUsageServerAuth)
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	private, key := newKey()
	der := must(x509.CreateCertificate(rand.Reader, template, ca.Leaf, private.Public(), ca.PrivateKey))
	return append(encodeCertificate(der), read(p.crt())...), key
}

func pool(bundle []byte) *x509.CertPool {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(bundle)
	return roots
}

// present reads the pair at each handshake, so that what is on disk counts. Without one, it presents nothing.
func (p Pair) present(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
	certificate, _ := tls.LoadX509KeyPair(p.crt(), p.key())
	return &certificate, nil
}

func clientTLS(caFile string, client Pair) *tls.Config {
	return &tls.Config{RootCAs: pool(read(caFile)), GetClientCertificate: client.present}
}
