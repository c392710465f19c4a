package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Unknown stands for a word that only running the line settles, and that may become any number of
// words. No real word can hold its NUL.
const Unknown = "\x00"

func wordsOf(args []*syntax.Word) []string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = wordOf(arg)
	}
	return words
}

func literalPrefix(words []string) []string {
	if i := slices.Index(words, Unknown); i >= 0 {
		return words[:i]
	}
	return words
}

// wordOf returns a word without its quotes, or Unknown.
func wordOf(word *syntax.Word) string {
	text, bare := unquote(word)
	if strings.Contains(text, Unknown) || expands(bare) {
		return Unknown
	}
	return text
}

// unquote returns a word's text with Unknown for each expansion, and the characters in it that no quote protects.
func unquote(word *syntax.Word) (text, bare string) {
	var all, unquoted strings.Builder
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			unescape(part.Value, func(byte) bool { return true }, &all, &unquoted)
		case *syntax.SglQuoted:
			all.WriteString(singleQuoted(part))
		case *syntax.DblQuoted:
			all.WriteString(doubleQuoted(part.Parts))
		default:
			all.WriteString(Unknown)
		}
	}
	return all.String(), unquoted.String()
}

func singleQuoted(part *syntax.SglQuoted) string {
	if !part.Dollar {
		return part.Value
	}
	text, _, err := expand.Format(nil, part.Value, nil)
	if err != nil {
		return Unknown
	}
	return text
}

func doubleQuoted(parts []syntax.WordPart) string {
	var text, unused strings.Builder
	for _, part := range parts {
		if literal, ok := part.(*syntax.Lit); ok {
			unescape(literal.Value, func(c byte) bool { return strings.IndexByte("$`\"\\", c) >= 0 }, &text, &unused)
		} else {
			text.WriteString(Unknown)
		}
	}
	return text.String()
}

func unescape(value string, escapable func(byte) bool, all, unescaped *strings.Builder) {
	for i := 0; i < len(value); i++ {
		if value[i] == '\\' && i+1 < len(value) && escapable(value[i+1]) {
			i++
		} else {
			unescaped.WriteByte(value[i])
		}
		all.WriteByte(value[i])
	}
}

// expands reports whether a word's unquoted characters may make a pattern, a brace list or a home folder.
func expands(bare string) bool {
	_, inBrackets, _ := strings.Cut(bare, "[")
	_, inBraces, _ := strings.Cut(bare, "{")
	return strings.ContainsAny(bare, "*?") || strings.Contains(inBrackets, "]") ||
		strings.Contains(inBraces, "}") && (strings.Contains(inBraces, ",") || strings.Contains(inBraces, "..")) ||
		strings.HasPrefix(bare, "~") || strings.Contains(bare, "=~") || strings.Contains(bare, ":~")
}

// Split returns the words of an entry in a list of commands. Quotes group words; nothing is expanded.
func Split(entry string) []string {
	var words []string
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(entry)) {
		if err != nil {
			return strings.Fields(entry)
		}
		text, _ := unquote(word)
		if strings.Contains(text, Unknown) {
			return strings.Fields(entry)
		}
		words = append(words, text)
	}
	return words
}

// Join is the inverse of [Split].
func Join(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if text, err := syntax.Quote(word, syntax.LangBash); err == nil {
			quoted[i] = text
		}
	}
	return strings.Join(quoted, " ")
}
