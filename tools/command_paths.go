package tools

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pillion/internal/action"
	"pillion/internal/plain"
)

const (
	maxCommandFolders = 16
	maxNamedFiles     = 200
)

// inspectPaths returns the folders that a line may cd to. It makes the line opaque if an argument names
// a secret or ignored file, so that an allowed cat does not show what read_file would not.
func (c *Commands) inspectPaths(taskID string, command *action.Command) (entered []action.Path) {
	if command.Opaque != "" {
		return nil
	}
	dirs := reachableFolders(*command)
	named := namedFiles(*command, dirs)
	if len(dirs) > maxCommandFolders || len(named) > maxNamedFiles {
		command.Opaque = "it names too many files or folders to check"
		return nil
	}
	for i, name := range slices.Concat(dirs[1:], named) {
		switch path, err := c.folders.Resolve(taskID, name); {
		case err != nil:
			command.Opaque = "it names a path that cannot be resolved"
		case i < len(dirs)-1:
			entered = append(entered, path)
		case path.Secret || path.Ignored:
			command.Opaque = cmp.Or(command.Opaque, "it names "+plain.Line(path.Rel, 100)+", which is secret or ignored")
		}
	}
	return entered
}

// reachableFolders starts with the command's own. Any cd may be skipped or fail, so each starts from every earlier folder.
func reachableFolders(command action.Command) []string {
	dirs := []string{command.Dir}
	for _, words := range command.Words {
		if len(words) != 2 || words[0] != "cd" || len(dirs) > maxCommandFolders {
			continue
		}
		for _, from := range dirs {
			if to := pathFrom(from, words[1]); !slices.Contains(dirs, to) {
				dirs = append(dirs, to)
			}
		}
	}
	return dirs
}

func namedFiles(command action.Command, dirs []string) (paths []string) {
	for _, words := range command.Words {
		for _, word := range words {
			// The end of --file=.env and of HEAD:.env names a file too.
			for _, name := range slices.Compact([]string{word, word[strings.LastIndexAny(word, "=:@")+1:]}) {
				for _, dir := range dirs {
					if path := pathFrom(dir, name); pathExists(path) && !slices.Contains(paths, path) {
						paths = append(paths, path)
					}
				}
			}
		}
	}
	return paths
}

func pathFrom(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func pathExists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
