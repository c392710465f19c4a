package integration

import (
	"cmp"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pillion/internal/testkit"
)

// mayImport lists, for each top folder, the others that it may use besides internal.
var mayImport = map[string][]string{
	"cmd":       {"server", "agent", "tools", "approval", "modes", "mcpbridge", "editors"},
	"server":    {"agent", "tools", "approval", "modes", "mcpbridge"},
	"agent":     {"tools", "approval", "modes", "mcpbridge"},
	"tools":     {"modes", "mcpbridge"},
	"approval":  {},
	"modes":     {},
	"mcpbridge": {},
	"internal":  {},
	"editors":   {},
}

// confined maps a library to the one folder that may know it.
var confined = map[string]string{
	"go.lsp.dev/":                            "server/",
	"github.com/modelcontextprotocol/go-sdk": "mcpbridge/",
	"github.com/openai/openai-go":            "internal/llm/",
	"modernc.org/sqlite":                     "internal/store/",
	"pillion/internal/testkit":               "internal/testkit/",
}

func TestImportsFollowTheLayout(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(testkit.Root(), func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(testkit.Root(), path)
		name = filepath.ToSlash(name)
		if err != nil || entry.IsDir() && slices.Contains([]string{".git", ".tools", "node_modules", "testkit", "testdata"}, entry.Name()) {
			return cmp.Or(err, fs.SkipDir)
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		for _, spec := range file.Imports {
			checked++
			if imported := strings.Trim(spec.Path.Value, `"`); !allowed(name, imported) {
				t.Errorf("%s must not import %s", name, imported)
			}
		}
		return err
	})
	if err != nil || checked < 100 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}

func allowed(file, imported string) bool {
	for library, folder := range confined {
		if strings.HasPrefix(imported, library) {
			return strings.HasPrefix(file, folder)
		}
	}
	from, _, _ := strings.Cut(file, "/")
	if from == "approval" && slices.Contains([]string{"os", "os/exec", "io", "io/fs", "net", "net/http"}, imported) {
		return false
	}
	own, ours := strings.CutPrefix(imported, "pillion/")
	to, _, _ := strings.Cut(own, "/")
	others, known := mayImport[from]
	return known && (!ours || to == from || to == "internal" || slices.Contains(others, to))
}
