package workspace

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Glob chooses files: by name or, if it holds a slash, by path. With a leading "!" it chooses the others.
// The zero value chooses all.
type Glob struct {
	pattern         string
	byPath, negated bool
}

// ParseGlob checks a pattern such as *.{ts,tsx} or src/**/*.go.
func ParseGlob(pattern string) (glob Glob, err error) {
	glob.pattern, glob.negated = strings.CutPrefix(pattern, "!")
	// Models write a folder or a list as a person would.
	if strings.HasSuffix(glob.pattern, "/") {
		glob.pattern += "**"
	}
	if strings.Contains(glob.pattern, ",") && !strings.ContainsAny(glob.pattern, "{[") {
		glob.pattern = "{" + strings.ReplaceAll(glob.pattern, ", ", ",") + "}"
	}
	glob.byPath = strings.Contains(glob.pattern, "/")
	if glob.pattern = strings.TrimPrefix(glob.pattern, "./"); !doublestar.ValidatePattern(glob.pattern) {
		return Glob{}, fmt.Errorf("%q is not a glob; write one like *.go, *.{ts,tsx} or src/**/*.py", pattern)
	}
	return glob, nil
}

// chooses takes a path to be relative to the folder that is searched or to the workspace, since callers mean either.
func (w *Workspace) chooses(glob Glob, dir, path string) bool {
	switch {
	case glob.pattern == "":
		return true
	case !glob.byPath:
		return doublestar.MatchUnvalidated(glob.pattern, filepath.Base(path)) != glob.negated
	}
	relative, _ := within(dir, path)
	return (doublestar.MatchUnvalidated(glob.pattern, relative) || doublestar.MatchUnvalidated(glob.pattern, w.Name(path))) != glob.negated
}
