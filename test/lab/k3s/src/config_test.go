package main

import (
	"fmt"
	"path/filepath"
	"reflect"
	"testing"
)

func load(t *testing.T, role string, files map[string]string, args ...string) (Config, error) {
	folder := t.TempDir()
	for name, content := range files {
		write(filepath.Join(folder, name), content, 0o600)
	}
	t.Setenv("K3S_CONFIG_FILE", filepath.Join(folder, "config.yaml"))
	return loadConfig(role, args)
}

func expect(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func TestDropInsReplaceOrAppendInNameOrder(t *testing.T) {
	config, err := load(t, "server", map[string]string{
		"config.yaml":          "node-label: [a=1]\ntls-san: one\nnode-name: first",
		"config.yaml.d/2.yml":  "node-label+: c=3\ntls-san+: [two]",
		"config.yaml.d/1.yaml": "node-label: [b=2]",
		"config.yaml.d/3.txt":  "node-name: ignored",
	})
	expect(t, err, nil)
	expect(t, config, Config{"node-label": {"b=2", "c=3"}, "tls-san": {"one", "two"}, "node-name": {"first"}})
}

func TestCommandLineBeatsFilesWhichBeatTheEnvironment(t *testing.T) {
	t.Setenv("K3S_TOKEN", "environment")
	t.Setenv("K3S_URL", "environment")
	config, err := load(t, "server", map[string]string{"config.yaml": "token: file\nnode-name: file\ndisable: [traefik]"},
		"--node-name", "line", "--cluster-init", "--disable=servicelb,coredns")
	expect(t, err, nil)
	expect(t, []string{config.get("node-name"), config.get("token"), config.get("server")}, []string{"line", "file", "environment"})
	expect(t, config.split("disable"), []string{"traefik", "servicelb", "coredns"})
	expect(t, config.on("cluster-init"), true)
}

func TestBareScalarsFollowYAML11(t *testing.T) {
	config, _ := load(t, "server", map[string]string{"config.yaml": "write-kubeconfig-mode: 0660\nnode-name: no\ntoken: '0660'"})
	expect(t, config, Config{"write-kubeconfig-mode": {"432"}, "node-name": {"false"}, "token": {"0660"}})
}

func TestOnlyAServerSkipsAnUnknownKey(t *testing.T) {
	files := map[string]string{"config.yaml": "tls-san: one\ncolour: red"}
	config, _ := load(t, "server", files)
	expect(t, config, Config{"tls-san": {"one"}})
	_, err := load(t, "agent", files)
	expect(t, fmt.Sprint(err), "flag provided but not defined: -tls-san")
}

func TestBadCommandLines(t *testing.T) {
	for arg, message := range map[string]string{
		"--colour=red":         "flag provided but not defined: -colour",
		"--token":              "flag needs an argument: -token",
		"--cluster-init=maybe": `invalid value "maybe" for flag -cluster-init: parse error`,
	} {
		_, err := load(t, "server", nil, arg)
		expect(t, fmt.Sprint(err), message)
	}
}

func TestCriticalValuesAreComparedAfterDefaults(t *testing.T) {
	cluster := criticalValues(Config{})
	expect(t, criticalValues(Config{"cluster-cidr": {"10.42.0.0/16"}, "disable": {"traefik"}}).compare(cluster), nil)
	for _, config := range []Config{{"disable": {"servicelb"}}, {"service-cidr": {"10.43.0.0/16,fd00::/112"}}, {"cluster-domain": {"lab"}}} {
		expect(t, fmt.Sprint(criticalValues(config).compare(cluster)), "critical configuration value mismatch between servers")
	}
}

func TestInitVersusJoin(t *testing.T) {
	expect(t, must(chooseStart(true, true, "url", "")), resume)
	expect(t, must(chooseStart(false, false, "", "token")), standalone)
	expect(t, must(chooseStart(false, true, "", "")), found)
	expect(t, must(chooseStart(false, false, "url", "token")), join)
	expect(t, must(chooseStart(false, true, "url", "token")), join)
	expect(t, must(chooseStart(false, false, "url", "")), standalone)
	_, err := chooseStart(false, true, "url", "")
	expect(t, fmt.Sprint(err), "K3S_TOKEN is required to join a cluster")
}
