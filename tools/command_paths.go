package tools

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pillion/internal/action"
	"pillion/internal/plain"
	"pillion/internal/shell"
)

const (
	maxCommandFolders = 16
	maxNamedFiles     = 200
)

// errShellsOwnPath is for Git's bash on Windows, to which /c/Users is C:\Users.
var errShellsOwnPath = errors.New("it names a path that only the shell can resolve")

// inspectPaths returns the folders that a line may cd to. It makes the line opaque if an argument names a secret,
// ignored or outside file, so that an allowed cat does not show what read_file would not.
func (c *Commands) inspectPaths(taskID string, command *action.Command) (entered []action.Path) {
	if command.Opaque != "" {
		return nil
	}
	dirs := reachableFolders(*command)
	named, err := c.namedFiles(command.Line, dirs)
	if errors.Is(err, errShellsOwnPath) {
		command.Opaque = err.Error()
		return nil
	}
	if err != nil || len(dirs) > maxCommandFolders || len(named) > maxNamedFiles {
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
		case path.Outside && !path.OwnOutput && !slices.Contains(dirs, name):
			command.Opaque = cmp.Or(command.Opaque, "it names "+plain.Line(path.Rel, 100)+", which is outside the workspace")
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

func (c *Commands) namedFiles(line string, dirs []string) (paths []string, err error) {
	for _, dir := range dirs {
		arguments, err := shell.Arguments(line, c.shell.Dialect, dir)
		if err != nil {
			return nil, err
		}
		for _, argument := range arguments {
			// The end of --file=.env and of HEAD:.env names a file too.
			for _, name := range []string{argument, argument[strings.LastIndexAny(argument, "=:@")+1:]} {
				if strings.HasPrefix(name, "/") && !filepath.IsAbs(name) && name != "/dev/null" {
					return nil, errShellsOwnPath
				}
				if path := pathFrom(dir, name); namesFile(name, path) && !slices.Contains(paths, path) {
					paths = append(paths, path)
				}
			}
		}
	}
	return paths, nil
}

// namesFile tells a path from a word that only looks like one, such as the pattern /api.
// A file that is not there yet counts if its folder is.
func namesFile(name, path string) bool {
	if name == os.DevNull || name == "" {
		return false
	}
	parent := filepath.Dir(path)
	return pathExists(path) || strings.Contains(name, "/") && parent != filepath.Dir(parent) && pathExists(parent)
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
