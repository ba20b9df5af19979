package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Config holds every value given for each flag, in order.
type Config map[string][]string

func (c Config) get(name string) string {
	if len(c[name]) == 0 {
		return ""
	}
	return c[name][len(c[name])-1]
}

func (c Config) on(name string) bool {
	value, _ := strconv.ParseBool(c.get(name))
	return value
}

// split is a list whose items may themselves be separated by commas.
func (c Config) split(name string, fallback ...string) []string {
	items := strings.FieldsFunc(strings.Join(c[name], ","), func(r rune) bool { return r == ',' || r == ' ' })
	if len(items) == 0 {
		return fallback
	}
	return items
}

func (c Config) path(parts ...string) string {
	return filepath.Join(cmp.Or(c.get("data-dir"), defaultDataDir), filepath.Join(parts...))
}

// loadConfig puts the files' values ahead of the command line's, and the environment beneath both.
func loadConfig(role string, args []string) (Config, error) {
	flags := flagsOf(role)
	given, err := parseFlags(flags, args)
	if err != nil {
		return nil, err
	}
	settings, err := readConfigFiles(cmp.Or(os.Getenv(variablePrefix+"CONFIG_FILE"), given.get("config"), configFile))
	if err != nil {
		return nil, err
	}
	var fromFiles []string
	for _, setting := range settings {
		if role != "agent" && flags[setting.key] == 0 && flagAliases[setting.key] == "" {
			warn("Unknown flag --%s found in config.yaml, skipping", setting.key)
			continue
		}
		for _, value := range setting.values {
			fromFiles = append(fromFiles, "--"+setting.key+"="+value)
		}
	}
	config, err := parseFlags(flags, append(fromFiles, args...))
	if err != nil {
		return nil, err
	}
	for name, variable := range flagVariables {
		if value := os.Getenv(variablePrefix + variable); value != "" && flags[name] != 0 && config[name] == nil {
			config[name] = []string{value}
		}
	}
	return config, nil
}

// The words after the flags are kept under this name.
const operands = ""

// parseFlags stops at the first word that is no flag, as k3s does.
func parseFlags(flags map[string]kind, args []string) (Config, error) {
	config := Config{}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if !strings.HasPrefix(args[i], "-") {
			config[operands] = args[i:]
			break
		}
		name, value, hasValue := strings.Cut(strings.TrimPrefix(args[i][1:], "-"), "=")
		name = cmp.Or(flagAliases[name], name)
		switch {
		case flags[name] == 0:
			return nil, fmt.Errorf("flag provided but not defined: -%s", name)
		case hasValue:
		case flags[name] == boolean:
			value = "true"
		case i+1 == len(args):
			return nil, fmt.Errorf("flag needs an argument: -%s", name)
		default:
			i++
			value = args[i]
		}
		if !flags[name].accepts(value) {
			return nil, fmt.Errorf("invalid value %q for flag -%s: parse error", value, name)
		}
		config[name] = append(config[name], value)
	}
	return config, nil
}

func (k kind) accepts(value string) bool {
	var err error
	switch k {
	case boolean:
		_, err = strconv.ParseBool(value)
	case integer:
		_, err = strconv.ParseInt(value, 0, 64)
	case duration:
		_, err = time.ParseDuration(value)
	}
	return err == nil
}
