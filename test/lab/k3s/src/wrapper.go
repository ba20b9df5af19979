package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

const packetTools = "/opt/lab/netfilter"

var iptablesNames = []string{"iptables", "iptables-save", "iptables-restore", "ip6tables", "ip6tables-save", "ip6tables-restore"}

func unpackedIn(dataDir string) string {
	return filepath.Join(dataDir, "data", fmt.Sprintf("%x", sha256.Sum256([]byte(version))))
}

// isUnpacked tells the copy in the data folder from the program that was installed.
func isUnpacked() bool {
	return strings.HasSuffix(must(os.Executable()), unpackedIn("/")+"/bin/k3s")
}

// runUnpacked is all that the installed k3s does: it unpacks its programs, puts them on the PATH and becomes one.
func runUnpacked(args []string) {
	earlySetting(args, "debug")
	dataDir := os.Getenv(variablePrefix + "DATA_DIR")
	if dataDir == "" {
		dataDir = earlySetting(args, "data-dir")
	}
	if dataDir == "" && os.Getuid() != 0 {
		dataDir = filepath.Join(must(os.UserHomeDir()), ".rancher/k3s")
	}
	bin := unpack(cmp.Or(dataDir, defaultDataDir)) + "/bin"
	folders := []string{bin, os.Getenv("PATH"), bin + "/aux"}
	if bundled, _ := strconv.ParseBool(earlySetting(args, "prefer-bundled-bin")); bundled {
		slices.Reverse(folders[1:])
	}
	os.Setenv("PATH", strings.Join(folders, ":"))
	check(syscall.Exec(bin+"/k3s", os.Args, os.Environ()), "Error: exec "+bin+"/k3s failed")
}

// earlySetting reads the config files anew for each name, even for kubectl, which only warns if it cannot.
func earlySetting(args []string, name string) (value string) {
	settings, err := readConfigFiles(cmp.Or(os.Getenv(variablePrefix+"CONFIG_FILE"), configFile))
	if err != nil && slices.Contains([]string{"kubectl", "ctr", "crictl"}, args[0]) {
		warn("%v", err)
	} else if err != nil {
		fatal("%v", err)
	}
	for _, setting := range settings {
		if setting.key == name {
			value = strings.Join(setting.values, ",")
		}
	}
	// A wrong flag is reported later, by the command itself.
	given, _ := parseFlags(flagsOf(args[0]), args[1:])
	return cmp.Or(given.get(name), value)
}

// unpack trusts any folder that has a bin/k3s, and syncs nothing, as k3s does.
func unpack(dataDir string) string {
	for _, folder := range []string{unpackedIn(dataDir), unpackedIn(defaultDataDir)} {
		if exists(folder + "/bin/k3s") {
			return folder
		}
	}
	folder, data := unpackedIn(dataDir), filepath.Join(dataDir, "data")
	check(os.MkdirAll(data, 0o755), "Error: extracting data")
	info("Acquiring lock file %s/.lock", data)
	lock, err := os.OpenFile(data+"/.lock", os.O_CREATE|os.O_RDWR, 0o600)
	check(err, "Error: extracting data")
	defer lock.Close()
	check(syscall.Flock(int(lock.Fd()), syscall.LOCK_EX), "Error: extracting data")
	if exists(folder) {
		return folder
	}
	info("Preparing data dir %s", folder)
	check(os.RemoveAll(folder+"-tmp"), "Error: extracting data")
	fillBin(folder + "-tmp/bin")
	if _, err := os.Lstat(data + "/current"); err == nil {
		check(os.Rename(data+"/current", data+"/previous"), "Error: extracting data")
	}
	link(folder, data+"/current")
	check(os.Rename(folder+"-tmp", folder), "Error: extracting data")
	return folder
}

func fillBin(bin string) {
	sums := ""
	add := func(name string, content []byte) {
		write(bin+"/"+name, content, 0o755)
		sums += fmt.Sprintf("%x  %s\n", sha256.Sum256(content), name)
	}
	// A link would not do: a shim starts itself again by its real path.
	add("containerd-shim-runc-v2", read(program("containerd-shim-runc-v2")))
	add("k3s", read("/proc/self/exe"))
	write(bin+"/.sha256sums", sums, 0o644)
	link("k3s", bin+"/ipset")
	check(os.Mkdir(bin+"/aux", 0o755), "Error: extracting data")
	for _, name := range iptablesNames {
		link("../k3s", bin+"/aux/"+name)
	}
}

// becomePacketTool runs Debian's build of a tool that k3s bundles.
func becomePacketTool(name string) {
	path := packetTools + "/xtables-nft-multi"
	if name == "ipset" {
		path = packetTools + "/ipset"
	}
	os.Setenv("LD_LIBRARY_PATH", packetTools)
	os.Setenv("XTABLES_LIBDIR", packetTools+"/xtables")
	check(syscall.Exec(path, os.Args, os.Environ()), name)
}
