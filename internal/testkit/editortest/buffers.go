package editortest

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"
	"go.lsp.dev/uri"

	"pillion/internal/api"
	"pillion/internal/testkit"
)

type buffer struct {
	text    string
	version int
}

// Open loads a file, with this text in its buffer.
func (e *Editor) Open(name, text string) {
	e.mu.Lock()
	e.buffers[e.box.Path(name)] = &buffer{text: text, version: 1}
	e.mu.Unlock()
	e.Notify("textDocument/didOpen", testkit.Object{
		"textDocument": testkit.Object{"uri": uri.File(e.box.Path(name)), "languageId": "text", "version": 1, "text": text},
	})
}

// Type replaces the text of an open buffer.
func (e *Editor) Type(name, text string) {
	e.change(e.box.Path(name), text, testkit.Object{"text": text})
}

func (e *Editor) change(path, text string, change any) {
	e.mu.Lock()
	open := e.buffers[path]
	open.text, open.version = text, open.version+1
	document := testkit.Object{"uri": uri.File(path), "version": open.version}
	e.mu.Unlock()
	e.Notify("textDocument/didChange", testkit.Object{"textDocument": document, "contentChanges": []any{change}})
}

// Buffer returns the text of an open buffer.
func (e *Editor) Buffer(name string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.buffers[e.box.Path(name)].text
}

func (e *Editor) applyEdit(params json.RawMessage) testkit.Object {
	change := gjson.GetBytes(params, "edit.documentChanges.0")
	path, edit := uri.URI(change.Get("textDocument.uri").Str).FsPath(), change.Get("edits.0")
	e.mu.Lock()
	open := *e.buffers[path]
	e.mu.Unlock()
	if int(change.Get("textDocument.version").Int()) != open.version {
		return testkit.Object{"applied": false}
	}
	offset := func(position gjson.Result) int {
		lines, line := strings.SplitAfter(open.text, "\n"), position.Get("line").Int()
		units := utf16.Encode([]rune(lines[line]))[:position.Get("character").Int()]
		return len(strings.Join(lines[:line], "")) + len(string(utf16.Decode(units)))
	}
	inserted := edit.Get("newText").Str
	text := open.text[:offset(edit.Get("range.start"))] + inserted + open.text[offset(edit.Get("range.end")):]
	e.change(path, text, testkit.Object{"range": edit.Get("range").Value(), "text": inserted})
	return testkit.Object{"applied": true}
}

func (e *Editor) save(params json.RawMessage) error {
	var files api.Files
	err := json.Unmarshal(params, &files)
	for _, path := range files.Paths {
		err = errors.Join(err, os.WriteFile(path, []byte(e.Buffer(path)), 0o644))
	}
	return err
}
