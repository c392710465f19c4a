package text

import (
	"slices"
	"strings"
)

func toLF(content string) string {
	return strings.ReplaceAll(content, "\r\n", "\n")
}

// splitLines keeps each line's ending.
func splitLines(content string) []string {
	return slices.Collect(strings.Lines(content))
}

// lineAt returns the number, from 1, of the line that holds offset.
func lineAt(content string, offset int) int {
	return strings.Count(content[:offset], "\n") + 1
}

// endingAt returns the ending of the line that holds offset or, if that has none, of the line before.
func endingAt(content string, offset int) string {
	end := strings.IndexByte(content[offset:], '\n')
	if end >= 0 {
		end += offset
	} else {
		end = strings.LastIndexByte(content, '\n')
	}
	if end > 0 && content[end-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// withEndings returns what to put in place of content[start:end] so that it reads as replacement, which has LF
// endings. Lines that stay keep their endings, and new ones take that of their place.
func withEndings(content string, start, end int, replacement string) string {
	if !strings.Contains(content[start:end], "\r") && endingAt(content, end) == "\n" && endingAt(content, start) == "\n" {
		return replacement
	}
	old := splitLines(content[start:end])
	lines := splitLines(replacement)
	var result strings.Builder
	next, offset := 0, start
	for _, change := range diffLines(splitLines(toLF(content[start:end])), lines) {
		kept := strings.Join(old[next:change.Start], "")
		result.WriteString(kept)
		offset += len(kept)
		added := strings.Join(lines[change.ReplStart:change.ReplEnd], "")
		result.WriteString(strings.ReplaceAll(added, "\n", endingAt(content, offset)))
		offset += len(strings.Join(old[change.Start:change.End], ""))
		next = change.End
	}
	return result.String() + strings.Join(old[next:], "")
}

// Rewrite returns replacement with the line endings of content, the text that it replaces whole.
func Rewrite(content, replacement string) (string, error) {
	if err := checkEncodable(content, replacement); err != nil {
		return "", err
	}
	if !strings.Contains(content, "\n") {
		return replacement, nil
	}
	return withEndings(content, 0, len(content), toLF(replacement)), nil
}

// Amend is Rewrite for a user's version of Display(content). Lines that it repeats keep the bytes that Display replaced.
func Amend(content, version string) (string, error) {
	old, lines := splitLines(toLF(content)), splitLines(toLF(version))
	var result strings.Builder
	next := 0
	for _, change := range diffLines(splitLines(Display(toLF(content))), lines) {
		added := strings.Join(lines[change.ReplStart:change.ReplEnd], "")
		if err := checkEncodable(content, added); err != nil {
			return "", err
		}
		result.WriteString(strings.Join(old[next:change.Start], "") + added)
		next = change.End
	}
	return withEndings(content, 0, len(content), result.String()+strings.Join(old[next:], "")), nil
}
