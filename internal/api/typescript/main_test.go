package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheTypeScriptAndTheManualAreCurrent(t *testing.T) {
	want, err := generate("..")
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(filepath.Join("..", target)); string(got) != want {
		t.Error("the TypeScript types are stale: run `go generate ./internal/api`")
	}
	manual, err := os.ReadFile("../../../docs/protocol.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, method := range regexp.MustCompile(`"(pillion/\w+)":`).FindAllStringSubmatch(want, -1) {
		if !strings.Contains(string(manual), "`"+method[1]+"`") {
			t.Errorf("docs/protocol.md lacks %s", method[1])
		}
	}
}
