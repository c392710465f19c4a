package ignore

import "strings"

// matchPath matches a path segment by segment. Like matchName it goes back only to the latest wildcard,
// so that no pattern takes exponential time.
func matchPath(segments []string, path string) bool {
	next, retry, retryPath := 0, -1, ""
	for path != "" {
		name, rest, _ := strings.Cut(path, "/")
		switch {
		case next < len(segments) && len(segments[next]) > 1 && strings.Trim(segments[next], "*") == "":
			if next++; next == len(segments) {
				return true
			}
			retry, retryPath = next, path
		case next < len(segments) && matchName(segments[next], name):
			next, path = next+1, rest
		case retry >= 0:
			_, retryPath, _ = strings.Cut(retryPath, "/")
			next, path = retry, retryPath
		default:
			return false
		}
	}
	return next == len(segments)
}

// matchName matches bytes, not characters, as git does.
func matchName(glob, name string) bool {
	if len(glob) > 1 && glob[0] == '*' && !strings.ContainsAny(glob[1:], `*?[\`) {
		return strings.HasSuffix(name, glob[1:])
	}
	starred, retryGlob, retryName := false, "", ""
	for name != "" {
		if rest, ok := strings.CutPrefix(glob, "*"); ok {
			glob = rest
			starred, retryGlob, retryName = true, glob, name
		} else if rest, ok := matchByte(glob, name[0]); ok {
			glob, name = rest, name[1:]
		} else if starred {
			retryName = retryName[1:]
			glob, name = retryGlob, retryName
		} else {
			return false
		}
	}
	return strings.TrimLeft(glob, "*") == ""
}

// matchByte matches the first element of glob, and returns what follows it.
func matchByte(glob string, b byte) (rest string, ok bool) {
	switch {
	case glob == "":
		return "", false
	case glob[0] == '?':
		return glob[1:], true
	case glob[0] == '[':
		return matchSet(glob[1:], b)
	}
	literal, rest, ok := cutLiteral(glob)
	return rest, ok && literal == b
}

func cutLiteral(glob string) (literal byte, rest string, ok bool) {
	if glob = strings.TrimPrefix(glob, `\`); glob == "" {
		return 0, "", false
	}
	return glob[0], glob[1:], true
}

// matchSet matches what follows a "[". A set that never closes matches nothing.
func matchSet(glob string, b byte) (rest string, ok bool) {
	negated := strings.HasPrefix(glob, "!") || strings.HasPrefix(glob, "^")
	if negated {
		glob = glob[1:]
	}
	found := false
	for first := true; first || !strings.HasPrefix(glob, "]"); first = false {
		var ranges string
		if ranges, glob, ok = cutMember(glob); !ok {
			return "", false
		}
		for ; ranges != ""; ranges = ranges[2:] {
			found = found || ranges[0] <= b && b <= ranges[1]
		}
	}
	return glob[1:], found != negated
}

// cutMember returns the first member of a set as pairs of lowest and highest byte.
func cutMember(glob string) (ranges, rest string, ok bool) {
	if inner, after, closed := strings.Cut(glob, "]"); closed && len(inner) > 2 && inner[:2] == "[:" && strings.HasSuffix(inner, ":") {
		ranges = classRanges(inner[2 : len(inner)-1])
		return ranges, after, ranges != ""
	}
	low, rest, ok := cutLiteral(glob)
	high := low
	if ok && len(rest) > 1 && rest[0] == '-' && rest[1] != ']' {
		high, rest, ok = cutLiteral(rest[1:])
	}
	return string([]byte{low, max(low, high)}), rest, ok
}

func classRanges(class string) string {
	return map[string]string{
		"alnum": "09AZaz", "alpha": "AZaz", "blank": "  \t\t", "cntrl": "\x00\x1f\x7f\x7f", "digit": "09", "graph": "!~",
		"lower": "az", "print": " ~", "punct": "!/:@[`{~", "space": "  \t\n\r\r", "upper": "AZ", "xdigit": "09AFaf",
	}[class]
}
