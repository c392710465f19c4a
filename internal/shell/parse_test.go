package shell

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for line, want := range map[string]string{
		`go test -run 'A B' "./a\"b" c\ d`: `[["go" "test" "-run" "A B" "./a\"b" "c d"]] `,
		"a x | (b && c) 2>&1":              `[["a" "x"] ["b"] ["c"]] `,
		"ls -l *.go more":                  `[["ls" "-l"]] `,
		"git show HEAD~1 @{u} 'a*'":        `[["git" "show" "HEAD~1" "@{u}" "a*"]] `,
		"a $(b c) d":                       `[["a"] ["b" "c"]] it uses the output of a command as an argument`,
		"a > f":                            `[["a"]] it redirects to a file`,
		"X=1 a":                            `[["a"]] it sets a variable`,
		"cd ~":                             `[["cd"]] the folder that it changes to is not known`,
		"a (":                              `[] it does not parse`,
	} {
		if command := Parse(line, Bash); fmt.Sprintf("%q %s", command.Words, command.Opaque) != want {
			t.Errorf("%s: got %q %s", line, command.Words, command.Opaque)
		}
	}
}

func TestALineIsReadInItsDialect(t *testing.T) {
	// To sh this is "a &" and then the command b.
	const line = "a &>/dev/null b"
	if command := Parse(line, Bash); command.Opaque != "" || len(command.Words) != 1 {
		t.Errorf("bash: %+v", command)
	}
	if command := Parse(line, POSIX); command.Opaque == "" && len(command.Words) != 2 {
		t.Errorf("sh: %+v", command)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`a "b c" $'\x41' | sudo sh -c 'd *' <<E` + "\n$(e)\nE")
	f.Fuzz(func(t *testing.T, line string) {
		command, reached := Parse(line, Bash), Reach(line)
		if command.Opaque != "" {
			return
		}
		for _, words := range command.Words {
			if !slices.ContainsFunc(reached, func(other []string) bool { return other[0] == words[0] }) {
				t.Errorf("Reach misses %q", words)
			}
			if !slices.Equal(Split(Join(words)), words) || strings.Contains(Join(words), Unknown) {
				t.Errorf("%q joins to %q", words, Join(words))
			}
		}
	})
}
