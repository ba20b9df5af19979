package main

import (
	"fmt"
	"os"
	"time"
)

func logAt(level, format string, args ...any) {
	fmt.Fprintf(os.Stderr, "time=%q level=%s msg=%q\n", time.Now().Format(time.RFC3339), level, fmt.Sprintf(format, args...))
}

func info(format string, args ...any) { logAt("info", format, args...) }
func warn(format string, args ...any) { logAt("warning", format, args...) }

func fatal(format string, args ...any) {
	logAt("fatal", format, args...)
	exit(1)
}

func check(err error, context string) {
	if err != nil {
		fatal("%s: %v", context, err)
	}
}

func must[T any](value T, err error) T {
	check(err, "Error")
	return value
}

// retry has no deadline, because k3s has none. It logs a failure when it changes, and every five seconds.
func retry(context string, interval time.Duration, attempt func() error) {
	var last string
	var logged time.Time
	for err := attempt(); err != nil; err = attempt() {
		if err.Error() != last || time.Since(logged) > 5*time.Second {
			info("%s: %v", context, err)
			last, logged = err.Error(), time.Now()
		}
		time.Sleep(interval)
	}
}

// every runs a controller's pass for as long as k3s runs.
func every(context string, interval time.Duration, pass func() error) {
	for {
		retry(context, interval, pass)
		time.Sleep(interval)
	}
}
