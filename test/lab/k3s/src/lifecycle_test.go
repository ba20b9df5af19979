package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// boot takes a standalone server through what a start does to its bootstrap data.
func boot(folder string, config Config) (*Server, error) {
	config["data-dir"] = []string{folder}
	s := &Server{Config: config}
	err := s.bootstrap()
	if err == nil {
		s.writeTokens()
		_, err = s.saveBootstrap()
	}
	return s, err
}

func TestADatastoreKeepsItsTokenAndCAs(t *testing.T) {
	folder := t.TempDir()
	first := must(boot(folder, Config{}))
	ca := read(first.pair("server-ca").crt())
	expect(t, first.agentPassword, first.serverPassword)
	_, err := boot(folder, Config{"token": {"other"}})
	expect(t, err, errOtherToken)
	os.RemoveAll(first.path("server/tls"))
	expect(t, must(boot(folder, Config{})).serverPassword, first.serverPassword)
	expect(t, read(first.pair("server-ca").crt()), ca)
}

func TestALaterAgentTokenLeavesPasswdNewerThanTheDatastore(t *testing.T) {
	folder := t.TempDir()
	s := must(boot(folder, Config{}))
	passwd, later := s.path("server/cred/passwd"), time.Now().Add(time.Minute)
	must(boot(folder, Config{"agent-token": {"late"}}))
	os.Chtimes(passwd, later, later)
	expect(t, s.newerOnDisk(must(s.storedBootstrap())), []string{passwd})
}

func TestLeavesAreRenewedOnlyWithin120Days(t *testing.T) {
	ca := Pair(filepath.Join(t.TempDir(), "ca"))
	ca.ensureCA()
	for days, want := range map[string]int{"": 365, "121": 121, "120": 365, "-1": 365} {
		leaf := Pair(filepath.Join(t.TempDir(), "leaf"))
		for _, lifetime := range []string{days, ""} {
			t.Setenv("CATTLE_NEW_SIGNED_CERT_EXPIRATION_DAYS", lifetime)
			leaf.ensureLeaf(ca, "leaf", "")
		}
		expect(t, int(time.Until(leaf.load().Leaf.NotAfter).Round(day)/day), want)
	}
}

func TestResetRefusals(t *testing.T) {
	folder := t.TempDir()
	write(folder+"/server/db/reset-flag", "", 0o600)
	for args, want := range map[string]string{
		"--cluster-reset-restore-path=f":                                "--cluster-reset required",
		"--cluster-reset --server=https://a":                            "while server URL is set",
		"--cluster-reset --cluster-reset-restore-path=f --token-file=t": "please pass --token",
		"--cluster-reset":                                               "previously reset",
		"--cluster-reset --cluster-reset-restore-path=f --token=t":      "<nil>",
	} {
		config := must(parseFlags(flagsOf("server"), strings.Fields("-d "+folder+" "+args)))
		if got := fmt.Sprint(checkResetFlags(config)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
}

func TestSchedules(t *testing.T) {
	friday := time.Date(2025, 1, 3, 10, 7, 30, 0, time.UTC)
	for schedule, want := range map[string]string{
		"0 */12 * * *": "01-03 12:00:00", "* * * * *": "01-03 10:08:00", "5,20-30/5 * * * *": "01-03 10:20:00",
		"@weekly": "01-05 00:00:00", "0 3 20 * 1": "01-06 03:00:00", "@every 5s": "01-03 10:07:35",
	} {
		expect(t, must(nextRun(schedule, friday)).Format("01-02 15:04:05"), want)
	}
	for _, schedule := range []string{"daily", "60 * * * *", "*/0 * * * *", "0 0 * * 7"} {
		if _, err := nextRun(schedule, friday); err == nil {
			t.Errorf("%q was accepted", schedule)
		}
	}
}

func TestRetentionGoesByPrefixAndTime(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"auto-b-9.zip", "auto-a-10", "manual-a-1"} {
		write(filepath.Join(folder, name), "", 0o600)
	}
	expect(t, surplus(must(listSnapshots(folder)), "auto", 1), []Snapshot{{"auto-b-9.zip", folder + "/auto-b-9.zip", 0, 9}})
	expect(t, len(surplus(must(listSnapshots(folder)), "auto", 0)), 0)
}
