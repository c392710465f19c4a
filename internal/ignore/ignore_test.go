package ignore

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// The workspace's tests compare whole trees with git check-ignore.

func TestFoldedCase(t *testing.T) {
	var none *Rules
	if !none.Add("/w", "Secrét/*.TXT", true).Match("/w/sEcre\u0301t/a.txt", false) {
		t.Error("case mattered where the file system disregards it")
	}
	if none.Add("/w", "BUILD", false).Match("/w/build", true) {
		t.Error("case did not matter where the file system regards it")
	}
}

func TestManyWildcardsEnd(t *testing.T) {
	var none *Rules
	rules := none.Add("/", strings.Repeat("*a", 50)+"b\n"+strings.Repeat("**/a/", 50)+"b", false)
	if rules.Match("/"+strings.Repeat("a/", 200)+strings.Repeat("a", 200), false) {
		t.Error("a path without b matched")
	}
}

func FuzzMatch(f *testing.F) {
	f.Add("a/**/[[:alpha:]-z]\\ ", "a/b/c ")
	f.Add("[\\", "[")
	f.Fuzz(func(t *testing.T, content, path string) {
		var none *Rules
		rules := none.Add("/w", content, false)
		if rules.Match("/other/"+path, true) {
			t.Error("rules reached beyond their folder")
		}
		if rules.Match("/w/"+path, false) && none.Add("/w", content+"\n!*", false).Match("/w/"+path, false) {
			t.Error("the last pattern did not win")
		}
	})
}

func FuzzGenerous(f *testing.F) {
	f.Add(" ./a\\b.{c,d} # e\n!f", "a/b.c")
	f.Fuzz(func(t *testing.T, content, path string) {
		if !utf8.ValidString(content) || strings.ContainsAny(content, "\r\x00") {
			Generous(content)
			return
		}
		var none *Rules
		if none.Add("/w", content, false).Match("/w/"+path, false) && !none.Add("/w", Generous(content), false).Match("/w/"+path, false) {
			t.Errorf("%q no longer matches %q", Generous(content), path)
		}
	})
}
