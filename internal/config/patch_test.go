package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pillion/internal/config"
)

func dirsWith(t *testing.T, settings string) config.Dirs {
	t.Helper()
	dirs := config.Dirs{Config: t.TempDir(), State: t.TempDir()}
	write(t, dirs.SettingsFile(), settings)
	return dirs
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestPatchChangesOnlyTheOneValue(t *testing.T) {
	set := func(d *config.Draft) error { return d.Set(true, "a", "on") }
	include := func(item string, wanted bool) func(*config.Draft) error {
		return func(d *config.Draft) error { return d.Include(item, wanted, "l") }
	}
	for name, c := range map[string]struct {
		before string
		change func(*config.Draft) error
		after  string
	}{
		"empty file":    {"", set, "{\n  \"a\": {\n    \"on\": true\n  }\n}\n"},
		"only comments": {"// mine", set, "// mine\n{\n  \"a\": {\n    \"on\": true\n  }\n}\n"},
		"replace":       {"\ufeff{ /* x */ \"a\":{\"on\" : false /* y */}} // end", set, "\ufeff{ /* x */ \"a\":{\"on\" : true /* y */}} // end"},
		"one line":      {`{"a": {"b": 1}}`, set, `{"a": {"b": 1, "on": true}}`},
		"comment, tabs and CRLF": {
			"{\r\n\t\"k\": \"${env:X}\" // key\r\n}\r\n", set,
			"{\r\n\t\"k\": \"${env:X}\", // key\r\n\t\"a\": {\r\n\t\t\"on\": true\r\n\t}\r\n}\r\n",
		},
		"trailing comma": {"{\"l\": [\n  \"x\", // why\n]}", include("y", true), "{\"l\": [\n  \"x\", // why\n  \"y\",\n]}"},
		"already there":  {`{"l": ["x"]}`, include("x", true), `{"l": ["x"]}`},
		"remove first":   {`{"l": ["x", "y"]}`, include("x", false), `{"l": ["y"]}`},
		"remove keeps comments": {
			"{\"l\": [\n  \"x\", // why\n  \"y\",\n  \"z\"\n]}", include("y", false), "{\"l\": [\n  \"x\", // why\n  \"z\"\n]}",
		},
		"delete": {`{"a": 1, "b": 2}`, func(d *config.Draft) error { d.Delete("b"); return nil }, `{"a": 1}`},
	} {
		t.Run(name, func(t *testing.T) {
			dirs := dirsWith(t, c.before)
			if err := dirs.Patch(dirs.SettingsFile(), c.change); err != nil {
				t.Fatal(err)
			}
			if got := read(t, dirs.SettingsFile()); got != c.after {
				t.Errorf("got\n%q\nwant\n%q", got, c.after)
			}
		})
	}
}

func TestPatchNeverWritesABrokenFile(t *testing.T) {
	const broken = "{\n\"a\": 1\n\"b\": 2}"
	dirs := dirsWith(t, broken)
	err := dirs.Patch(dirs.SettingsFile(), func(d *config.Draft) error { return d.Set(1, "c") })
	if err == nil || !strings.Contains(err.Error(), "config.json:3:") || read(t, dirs.SettingsFile()) != broken {
		t.Errorf("error %v, file %q", err, read(t, dirs.SettingsFile()))
	}
}

func TestConcurrentPatchesAllLandThroughALink(t *testing.T) {
	dirs := config.Dirs{Config: t.TempDir(), State: t.TempDir()}
	target := filepath.Join(t.TempDir(), "dotfiles.json")
	write(t, target, "{} // mine")
	if err := os.Symlink(target, dirs.SettingsFile()); err != nil {
		t.Fatal(err)
	}
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			err := dirs.Patch(dirs.SettingsFile(), func(d *config.Draft) error {
				return d.Include(fmt.Sprint("cmd", i), true, "autoApprove", "allowedCommands")
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if got := read(t, target); strings.Count(got, "cmd") != 8 || !strings.HasSuffix(got, "// mine") {
		t.Errorf("the link's target holds %q", got)
	}
}

func FuzzPatch(f *testing.F) {
	for _, seed := range []string{"", "{}", "{\"l\": [\"x\" // c\n], /* d */}", "{\"a\": {// c\n}}", "{\"l\":[// c\n\"x\"]}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		dirs := dirsWith(t, text)
		err := dirs.Patch(dirs.SettingsFile(), func(d *config.Draft) error {
			if err := d.Include("x", false, "l"); err != nil {
				return err
			}
			return d.Set(7, "a", "n")
		})
		if err != nil {
			if read(t, dirs.SettingsFile()) != text {
				t.Fatal("a failed patch changed the file")
			}
			return
		}
		after, _ := config.ReadText(dirs.SettingsFile())
		root, err := config.ParseJSON("f", after)
		if err != nil {
			t.Fatalf("%q became %q: %v", text, after, err)
		}
		if n, ok := root.Get("a", "n"); !ok || string(n.Raw()) != "7" {
			t.Fatalf("%q became %q", text, after)
		}
	})
}
