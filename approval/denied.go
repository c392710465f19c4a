package approval

import (
	"path"
	"slices"
	"strings"

	"pillion/internal/action"
	"pillion/internal/shell"
)

// certainty is how far a command is known to match an entry.
type certainty int

const (
	not certainty = iota
	possibly
	surely
)

// findDenied returns the entry that the command matches best.
func findDenied(command action.Command, denied []string) (entry string, best certainty) {
	if len(denied) == 0 {
		return "", not
	}
	commands := append(shell.Reach(command.Line), command.Words...)
	for _, candidate := range denied {
		want := shell.Split(candidate)
		for _, words := range commands {
			if match := matchDenied(want, words); match > best {
				entry, best = candidate, match
			}
		}
	}
	return entry, best
}

// matchDenied is loose where the allow list is exact: the program's folder, the order of options and
// options before a subcommand make no difference, and * in the entry matches any text.
func matchDenied(entry, words []string) certainty {
	if len(entry) == 0 || len(words) == 0 {
		return not
	}
	program := matchWord(shell.Program(entry[0]), shell.Program(words[0]))
	if program == not {
		return not
	}
	options := slices.DeleteFunc(slices.Clone(entry[1:]), func(word string) bool { return !isOption(word) })
	operands := slices.DeleteFunc(slices.Clone(entry[1:]), isOption)
	return min(program, hasOptions(words[1:], options), leadsWith(words[1:], operands))
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

func isUnknown(word string) bool { return strings.Contains(word, shell.Unknown) }

func matchWord(pattern, word string) certainty {
	// Slashes are hidden from Match, whose * stops at them.
	matched, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x01"), strings.ReplaceAll(word, "/", "\x01"))
	switch {
	case matched || pattern == word:
		return surely
	case isUnknown(word):
		return possibly
	default:
		return not
	}
}

func hasOptions(args, options []string) certainty {
	found := surely
	for _, option := range options {
		switch {
		case hasOption(args, option):
		case slices.ContainsFunc(args, isUnknown) || strings.Trim(initials([]string{option}), initials(args)) == "":
			found = possibly
		default:
			return not
		}
	}
	return found
}

// initials are the letters by which options may go, since --force is often -f, and -R often -r.
func initials(args []string) string {
	var letters strings.Builder
	for _, arg := range args {
		if name, long := strings.CutPrefix(arg, "--"); long && name != "" {
			letters.WriteByte(name[0])
		} else if isOption(arg) {
			letters.WriteString(arg[1:])
		}
	}
	return strings.ToLower(letters.String())
}

// hasOption finds --force also in --force=yes, and -rf also in -fr and in -r -f.
func hasOption(args []string, option string) bool {
	var letters strings.Builder
	for _, arg := range args {
		if name, _, _ := strings.Cut(arg, "="); isOption(arg) && (name == option || matchWord(option, arg) == surely) {
			return true
		}
		if isOption(arg) && arg[1] != '-' {
			letters.WriteString(arg[1:])
		}
	}
	const longestCluster = len("-xdf") // a longer one is a word, such as -delete
	return len(option) <= longestCluster && strings.Trim(option[1:], letters.String()) == ""
}

// leadsWith reports whether the first operands of args are those wanted. A word after an option may be its value.
func leadsWith(args, wanted []string) certainty {
	fallback := not
	for i, arg := range args {
		if len(wanted) == 0 {
			break
		}
		if isOption(arg) {
			continue
		}
		match := matchWord(wanted[0], arg)
		if match == surely {
			wanted = wanted[1:]
			continue
		}
		fallback = max(fallback, match)
		if i == 0 || !isOption(args[i-1]) {
			break
		}
	}
	if len(wanted) == 0 {
		return surely
	}
	return fallback
}
