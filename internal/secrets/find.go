package secrets

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	schemeAndToken = regexp.MustCompile(`(?i)^(?:bearer|basic|token) +(.+)`)
	headerLine     = regexp.MustCompile(`(?m)^([\w-]+): *([^/\s].*)`)
	assignment     = regexp.MustCompile(`([?&;,]?) *([A-Za-z][\w.-]*) *= *`)
	quotedValue    = regexp.MustCompile(`^(?:"([^"]*)"|'([^']*)'|\{([^}]*)\})`)

	// Addresses are not parsed as URLs: drivers take passwords with #, / or @ in them, and lists of hosts.
	userAndPassword = regexp.MustCompile(`://([^:/\s]*):([^@\s]*(?:@[^@/?,\s]*)*)@`)
	portAndPath     = regexp.MustCompile(`^\d+[/?]`)
	userAlone       = regexp.MustCompile(`://([^:/@\s]+)[:@][^/\s]`)
	webPath         = regexp.MustCompile(`\b(?:http|ws)s?://[^/\s]+/([^?#\s]+)`)
	pathKey         = regexp.MustCompile(`^[\w:=-]{20,}$`)
	hexID           = regexp.MustCompile(`^[0-9a-fA-F-]+$`)
	serverAddress   = regexp.MustCompile(`^(url)?$|mcp|webhook|rpc`)
)

// Find returns the secrets in the value of a variable, header, flag or field. That is the value itself under
// a name such as GITHUB_TOKEN, and under any name what it holds as JSON, an address or a connection string.
func Find(name, value string) (found []string) {
	value = strings.TrimSpace(value)
	if match := schemeAndToken.FindStringSubmatch(value); match != nil {
		// Only the token is secret, and a server may echo it alone.
		return match[1:]
	}
	if isSecret(name, value) {
		found = append([]string{value}, listedKeys(name, value)...)
	}
	return append(found, findInside(name, value)...)
}

// listedKeys returns each key of API_KEYS, and each session in a Cookie.
func listedKeys(name, value string) (found []string) {
	words := wordsOf(name)
	for item := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || r == ';' }) {
		if _, content, _ := strings.Cut(item, "="); strings.Contains(words, "cookie") && LooksGenerated(content) {
			found = append(found, strings.Trim(content, `" `))
		} else if strings.HasSuffix(words, "s") && LooksGenerated(item) {
			found = append(found, strings.TrimSpace(item))
		}
	}
	return found
}

func findInside(name, text string) []string {
	var document any
	if strings.IndexAny(text, "{[") == 0 && json.Unmarshal([]byte(text), &document) == nil {
		return findInJSON("json", document)
	}
	found := slices.Concat(findInAddresses(name, text), findInAssignments(text))
	for _, match := range headerLine.FindAllStringSubmatch(text, -1) {
		found = append(found, Find(match[1], match[2])...)
	}
	return found
}

func findInJSON(name string, value any) (found []string) {
	switch value := value.(type) {
	case string:
		return Find(name, value)
	case []any:
		for _, item := range value {
			found = append(found, findInJSON(name, item)...)
		}
	case map[string]any:
		for name, member := range value {
			found = append(found, findInJSON(name, member)...)
		}
	}
	return found
}

func findInAddresses(name, text string) (found []string) {
	for _, match := range userAndPassword.FindAllStringSubmatch(text, -1) {
		user, password := match[1], match[2]
		isRepository := strings.Contains(user, "@") && strings.Contains(password, "/") // git@host:owner/name@tag
		if !isRepository && !portAndPath.MatchString(password) {
			found = append(found, typedAndDecoded(password, url.PathUnescape)...)
		}
	}
	for _, match := range userAlone.FindAllStringSubmatch(text, -1) {
		if pathKey.MatchString(match[1]) && LooksGenerated(match[1]) && strings.Contains(text, "@") {
			found = append(found, match[1])
		}
	}
	// In other addresses than a server's own, a hexadecimal part mostly names a tenant or an account. One of 40 digits is a commit.
	hexIsKey := serverAddress.MatchString(wordsOf(name))
	for _, match := range webPath.FindAllStringSubmatch(text, -1) {
		for part := range strings.SplitSeq(match[1], "/") {
			if pathKey.MatchString(part) && LooksGenerated(part) && (!hexID.MatchString(part) || hexIsKey && len(part) != 40) {
				found = append(found, part)
			}
		}
	}
	return found
}

// findInAssignments reads name=value in a query, a connection string or a shell line.
func findInAssignments(text string) (found []string) {
	for _, at := range assignment.FindAllStringSubmatchIndex(text, -1) {
		separator, name, value := text[at[2]:at[3]], text[at[4]:at[5]], text[at[1]:]
		ends := map[string]string{"?": "& \n", "&": "& \n", ";": ";\n", ",": ",\n", "": "; \n"}[separator]
		if match := quotedValue.FindStringSubmatch(value); match != nil {
			value = match[1] + match[2] + match[3]
		} else if match := schemeAndToken.FindStringSubmatch(value); match != nil {
			value = upToAny(match[1], ends)
		} else {
			value = upToAny(value, ends)
		}
		if isSecret(name, value) {
			found = append(found, typedAndDecoded(value, url.QueryUnescape)...)
		}
	}
	return found
}

func upToAny(text, ends string) string {
	if end := strings.IndexAny(text, ends); end >= 0 {
		return text[:end]
	}
	return text
}

func typedAndDecoded(typed string, decode func(string) (string, error)) []string {
	if decoded, err := decode(typed); err == nil && decoded != typed {
		return []string{typed, decoded}
	}
	return []string{typed}
}
