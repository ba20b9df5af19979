package main

import (
	"bytes"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// A Client talks to a supervisor, the Kubernetes API or etcd's JSON gateway.
type Client struct {
	url    string
	http   *http.Client
	header http.Header
}

type statusError struct {
	code    int
	message string
}

func (e statusError) Error() string { return e.message }

func hasStatus(err error, code int) bool {
	var status statusError
	return errors.As(err, &status) && status.code == code
}

func newClient(url string, config *tls.Config) *Client {
	transport := &http.Transport{TLSClientConfig: config, IdleConnTimeout: 30 * time.Second}
	return &Client{strings.TrimSuffix(url, "/"), &http.Client{Transport: transport, Timeout: 10 * time.Second}, http.Header{}}
}

func (c *Client) request(method, path string, body any) (*http.Response, error) {
	var content io.Reader
	if body != nil {
		content = bytes.NewReader(toJSON(body))
	}
	request, err := http.NewRequest(method, c.url+path, content)
	if err != nil {
		return nil, err
	}
	request.Header = c.header.Clone()
	request.Header.Set("Content-Type", "application/json")
	if method == "PATCH" {
		request.Header.Set("Content-Type", "application/strategic-merge-patch+json")
	}
	return c.http.Do(request)
}

// call decodes the answer into `into`, or copies it if that is a *[]byte.
func (c *Client) call(method, path string, body, into any) error {
	response, err := c.request(method, path, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode >= 300 {
		status := struct{ Message string }{c.url + path + ": " + response.Status}
		json.Unmarshal(answer, &status)
		return statusError{response.StatusCode, status.Message}
	}
	switch into := into.(type) {
	case nil:
		return nil
	case *[]byte:
		*into = answer
		return nil
	}
	return json.Unmarshal(answer, into)
}

func (c *Client) get(path string, into any) error { return c.call("GET", path, nil, into) }

// connect trusts a supervisor's CA if it matches the token's hash, or if the token has none.
func connect(url, user, rawToken string) (*Client, error) {
	token, err := parseToken(rawToken)
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(url, "https://") {
		return nil, fmt.Errorf("only https:// URLs are supported, invalid scheme: %s", url)
	}
	var ca []byte
	if err := newClient(url, &tls.Config{InsecureSkipVerify: true}).get("/cacerts", &ca); err != nil {
		return nil, fmt.Errorf("failed to get CA certs: %w", err)
	}
	client := newClient(url, &tls.Config{RootCAs: pool(ca)})
	if err := client.get("/cacerts", nil); err != nil {
		return nil, fmt.Errorf("CA cert validation failed: %w", err)
	}
	if token.caHash != "" && token.caHash != hashCA(ca) {
		return nil, fmt.Errorf("token CA hash does not match the Cluster CA certificate hash: %s != %s", token.caHash, hashCA(ca))
	}
	client.header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user+":"+token.password)))
	return client, nil
}
