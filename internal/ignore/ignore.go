// Package ignore matches paths against files in gitignore syntax.
package ignore

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Rules are the patterns of one ignore file, on top of those that it overrides. Nil ignores nothing.
type Rules struct {
	outer    *Rules
	prefix   string
	patterns []pattern
	foldCase bool
}

type pattern struct {
	// segments has one element for a pattern that matches a name at any depth.
	segments                      []string
	anchored, negated, onlyFolder bool
}

// Add returns r overridden by the ignore file of the folder dir. All paths have forward slashes.
func (r *Rules) Add(dir, content string, foldCase bool) *Rules {
	if foldCase {
		content = fold(content)
	}
	added := &Rules{outer: r, prefix: strings.TrimSuffix(dir, "/") + "/", foldCase: foldCase}
	for line := range strings.Lines(content) {
		if parsed, ok := parse(line); ok {
			added.patterns = append(added.patterns, parsed)
		}
	}
	if len(added.patterns) == 0 {
		return r
	}
	slices.Reverse(added.patterns) // The last pattern that matches decides.
	return added
}

// fold also unifies the two ways to write an accent, as file systems that disregard case mostly do.
func fold(text string) string { return strings.ToLower(norm.NFC.String(text)) }

func parse(line string) (p pattern, ok bool) {
	line = trimSpaces(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	if strings.HasPrefix(line, "#") {
		return p, false
	}
	line, p.negated = strings.CutPrefix(line, "!")
	line, p.onlyFolder = strings.CutSuffix(line, "/")
	p.anchored = strings.Contains(line, "/")
	p.segments = strings.Split(strings.TrimPrefix(line, "/"), "/")
	return p, line != ""
}

// trimSpaces drops the spaces at the end that no backslash protects.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	if backslashes%2 == 1 && trimmed != line {
		return trimmed + " "
	}
	return trimmed
}

// Match reports whether the rules ignore path itself. What lies in an ignored folder is ignored too, which is
// for the caller to see on its way down.
func (r *Rules) Match(path string, isFolder bool) bool {
	for ; r != nil; r = r.outer {
		relative, ok := strings.CutPrefix(path, r.prefix)
		if !ok {
			continue
		}
		if r.foldCase {
			relative = fold(relative)
		}
		name := relative[strings.LastIndexByte(relative, '/')+1:]
		for i := range r.patterns {
			if p := &r.patterns[i]; (isFolder || !p.onlyFolder) && p.match(relative, name) {
				return !p.negated
			}
		}
	}
	return false
}

func (p *pattern) match(path, name string) bool {
	if p.anchored {
		return matchPath(p.segments, path)
	}
	return matchName(p.segments[0], name)
}
