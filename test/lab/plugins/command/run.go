package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	provider "github.com/pulumi/pulumi-go-provider"
)

// transcript holds both streams in the order in which they came.
type transcript struct {
	sync.Mutex
	text []byte
}

func (t *transcript) Write(chunk []byte) (int, error) {
	t.Lock()
	defer t.Unlock()
	t.text = append(t.text, chunk...)
	return len(chunk), nil
}

func valueOr[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}

// run executes script, if there is one, in the plugin's own folder, and keeps its output on success.
func (s *State) run(ctx context.Context, script *string) error {
	if script == nil {
		return nil
	}
	interpreter := valueOr(s.Interpreter, nil)
	if len(interpreter) == 0 {
		interpreter = []string{"/bin/sh", "-c"}
	}
	process := exec.CommandContext(ctx, interpreter[0], append(slices.Clone(interpreter[1:]), *script)...)
	process.Env = s.environ()
	if input := valueOr(s.Stdin, ""); input != "" {
		process.Stdin = strings.NewReader(input)
	}

	var stdout, stderr strings.Builder
	var both transcript
	live, drain := statusLines(ctx)
	sink := func(own io.Writer, stream string) io.Writer {
		if logging := valueOr(s.Logging, stream); logging == stream || logging == "stdoutAndStderr" {
			return io.MultiWriter(own, &both, live)
		}
		return io.MultiWriter(own, &both)
	}
	process.Stdout, process.Stderr = sink(&stdout, "stdout"), sink(&stderr, "stderr")

	err := process.Run()
	drain()
	if err != nil {
		return fmt.Errorf("%w: running %q:\n%s", err, *script, both.text)
	}
	s.Stdout, s.Stderr = strings.TrimSuffix(stdout.String(), "\n"), strings.TrimSuffix(stderr.String(), "\n")
	return nil
}

func (s *State) environ() []string {
	entries := os.Environ()
	for name, value := range valueOr(s.Environment, nil) {
		entries = append(entries, name+"="+value)
	}
	for stream, text := range map[string]string{"STDOUT": s.Stdout, "STDERR": s.Stderr} {
		if text != "" && valueOr(s.PreviousOutput, true) {
			entries = append(entries, "PULUMI_COMMAND_"+stream+"="+text)
		}
	}
	return entries
}

// statusLines shows each line that is written as the resource's status, until drain is called.
// Like the real plugin, it stops reading at a line over 64 KiB, which hangs the command.
func statusLines(ctx context.Context) (lines io.Writer, drain func()) {
	reader, writer := io.Pipe()
	var reading sync.WaitGroup
	reading.Go(func() {
		for scanner := bufio.NewScanner(reader); scanner.Scan(); {
			provider.GetLogger(ctx).InfoStatus(scanner.Text())
		}
	})
	return writer, func() {
		writer.Close()
		reading.Wait()
	}
}
