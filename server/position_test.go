package server

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"go.lsp.dev/protocol"
)

func checkLineEdit(t *testing.T, before, after string) {
	edit := lineEdit(before, after)
	if got := changed(before, &protocol.TextDocumentContentChangePartial{Range: edit.Range, Text: edit.NewText}); got != after {
		t.Fatalf("%+v turns %q into %q, not %q", edit, before, got, after)
	}
}

func TestALineEditGivesTheText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string {
		var text strings.Builder
		for range random.IntN(8) {
			text.WriteString([]string{"a", "b", "é", "𝄞", "\n", "\n", "\r\n", "\r"}[random.IntN(8)])
		}
		return text.String()
	}
	for range 20000 {
		head, tail := text(), text()
		checkLineEdit(t, head+text()+tail, head+text()+tail)
	}
}

func TestALineEditLeavesOtherLinesAlone(t *testing.T) {
	edit := lineEdit("a\nb\nc\n", "a\nB\nc\n")
	if edit.Range.Start.Line != 1 || edit.Range.End.Line != 2 || edit.NewText != "B\n" {
		t.Errorf("got %+v", edit)
	}
}

func FuzzLineEdit(f *testing.F) {
	f.Add("a\r\nb", "a\r\n𝄞\r\nb")
	f.Fuzz(func(t *testing.T, before, after string) {
		if utf8.ValidString(before + " " + after) {
			checkLineEdit(t, before, after)
		}
	})
}
