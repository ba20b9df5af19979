package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v2"
)

type setting struct {
	key    string
	values []string
}

// readConfigFiles merges a config file and its drop-ins: a later key replaces, and `key+` appends.
func readConfigFiles(path string) ([]setting, error) {
	var settings []setting
	for _, file := range append([]string{path}, filesIn(path+".d", ".yaml", ".yml")...) {
		content, err := os.ReadFile(file)
		if file == path && os.IsNotExist(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		var items yaml.MapSlice
		if err := yaml.Unmarshal(content, &items); err != nil {
			return nil, err
		}
		for _, item := range items {
			key, appends := strings.CutSuffix(fmt.Sprint(item.Key), "+")
			values := flagValues(item.Value)
			switch i := slices.IndexFunc(settings, func(s setting) bool { return s.key == key }); {
			case i < 0:
				settings = append(settings, setting{key, values})
			case appends:
				settings[i].values = append(settings[i].values, values...)
			default:
				settings[i].values = values
			}
		}
	}
	return settings, nil
}

func flagValues(value any) (values []string) {
	switch value := value.(type) {
	case nil:
		return []string{""}
	case []any:
		for _, item := range value {
			values = append(values, flagValues(item)...)
		}
		return values
	}
	return []string{strings.TrimSpace(fmt.Sprint(value))}
}

// filesIn lists a folder's files that have one of the suffixes, by name.
func filesIn(folder string, suffixes ...string) (files []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !entry.IsDir() && slices.Contains(suffixes, strings.ToLower(filepath.Ext(entry.Name()))) {
			files = append(files, filepath.Join(folder, entry.Name()))
		}
	}
	return files
}
