package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

var cronNames = map[string]string{"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}

// scheduleSnapshots takes none if the schedule makes no sense: k3s starts all the same.
func (s *Server) scheduleSnapshots() {
	schedule, name := cmp.Or(s.get("etcd-snapshot-schedule-cron"), "0 */12 * * *"), cmp.Or(s.get("etcd-snapshot-name"), "etcd-snapshot")
	for {
		next, err := nextRun(schedule, time.Now())
		if err != nil {
			warn("The stand-in takes no scheduled snapshots: %v", err)
			return
		}
		time.Sleep(time.Until(next))
		for _, operation := range []string{"save", "prune"} {
			if _, err := s.snapshotOperation(SnapshotRequest{Operation: operation, Name: []string{name}}); err != nil {
				logAt("error", "Failed to take scheduled snapshot: %v", err)
				break
			}
		}
	}
}

func nextRun(schedule string, now time.Time) (time.Time, error) {
	if text, found := strings.CutPrefix(schedule, "@every "); found {
		interval, err := time.ParseDuration(text)
		return now.Add(max(interval, time.Second)), err
	}
	fields := strings.Fields(cmp.Or(cronNames[schedule], schedule))
	if len(fields) != 5 {
		return now, fmt.Errorf("expected five fields in %q", schedule)
	}
	var allowed [5]map[int]bool
	for i, bounds := range [][2]int{{0, 59}, {0, 23}, {1, 31}, {1, 12}, {0, 6}} {
		if allowed[i] = cronField(fields[i], bounds[0], bounds[1]); allowed[i] == nil {
			return now, fmt.Errorf("cannot read %q in %q", fields[i], schedule)
		}
	}
	for t := now.Truncate(time.Minute).Add(time.Minute); t.Sub(now) < 5*365*day; t = t.Add(time.Minute) {
		date, weekday := allowed[2][t.Day()], allowed[4][int(t.Weekday())]
		// If both kinds of day are restricted, either will do.
		today := date && weekday || (date || weekday) && fields[2] != "*" && fields[4] != "*"
		if today && allowed[0][t.Minute()] && allowed[1][t.Hour()] && allowed[3][int(t.Month())] {
			return t, nil
		}
	}
	return now, fmt.Errorf("%q never comes", schedule)
}

// cronField is nil unless the field is a list of *, N or N-M, each with or without /STEP.
func cronField(field string, low, high int) map[int]bool {
	number := func(text string) int {
		if value, err := strconv.Atoi(text); err == nil {
			return value
		}
		return -1
	}
	values := map[int]bool{}
	for item := range strings.SplitSeq(field, ",") {
		span, stride, stepped := strings.Cut(item, "/")
		from, to, ranged := strings.Cut(span, "-")
		first, last, step := number(from), number(to), 1
		if stepped {
			step = number(stride)
		}
		switch {
		case span == "*":
			first, last = low, high
		case !ranged && stepped:
			last = high
		case !ranged:
			last = first
		}
		if first < low || last > high || first > last || step < 1 {
			return nil
		}
		for value := first; value <= last; value += step {
			values[value] = true
		}
	}
	return values
}
