package main

import (
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

var (
	childrenLock sync.Mutex
	children     []*exec.Cmd
	running      sync.WaitGroup
)

// Options are a child's flags, without their dashes.
type Options map[string]string

// args lets the user's `key=value` items, such as kubelet-arg, replace ours.
func (o Options) args(overrides ...string) (args []string) {
	for _, override := range overrides {
		name, _, _ := strings.Cut(strings.TrimLeft(override, "-"), "=")
		delete(o, name)
	}
	for _, name := range slices.Sorted(maps.Keys(o)) {
		args = append(args, "--"+name+"="+o[name])
	}
	for _, override := range overrides {
		args = append(args, "--"+strings.TrimLeft(override, "-"))
	}
	return args
}

// child prepares a program that dies with k3s, as the parts inside the real binary do.
func child(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(program(name), args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	// Only k3s itself may tell systemd that it is ready.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "NOTIFY_SOCKET=") || strings.HasPrefix(entry, variablePrefix)
	})
	return cmd
}

// supervise starts a child, whose end is the end of k3s unless `expected` says otherwise.
func supervise(cmd *exec.Cmd, expected func() bool) {
	name := cmd.Path[strings.LastIndex(cmd.Path, "/")+1:]
	info("Running %s %s", name, strings.Join(cmd.Args[1:], " "))
	childrenLock.Lock()
	err := cmd.Start()
	if err == nil {
		children = append(children, cmd)
		running.Add(1)
	}
	childrenLock.Unlock()
	check(err, name)
	go func() {
		err := cmd.Wait()
		running.Done()
		// Blocks if k3s is exiting, when the child's end is no news.
		childrenLock.Lock()
		childrenLock.Unlock()
		if expected == nil || !expected() {
			fatal("%s exited: %v", name, err)
		}
	}()
}

func start(name string, args []string) { supervise(child(name, args...), nil) }

// exit waits for the children, so that their ports are free for the next start.
func exit(status int) {
	childrenLock.Lock()
	for _, cmd := range children {
		if status == 0 && cmd.Path == program("etcd") {
			// A leader that is stopped hands over, which spares the others an election.
			cmd.Process.Signal(syscall.SIGTERM)
			time.AfterFunc(2*time.Second, func() { cmd.Process.Kill() })
		} else {
			cmd.Process.Kill()
		}
	}
	running.Wait()
	os.Exit(status)
}

func exitOnSignal() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT)
	go func() {
		<-signals
		exit(0)
	}()
}

func run(name string, args ...string) error {
	if output, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", name, err, strings.TrimSpace(string(output)))
	}
	return nil
}

func notifyReady() {
	if socket := os.Getenv("NOTIFY_SOCKET"); socket != "" {
		connection := must(net.Dial("unixgram", socket))
		defer connection.Close()
		must(connection.Write([]byte("READY=1\n")))
	}
}
