//go:build unix

package approval

import (
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pillion/internal/action"
	"pillion/internal/shell"
)

var (
	shellLines = flag.Int("shell.lines", 6000, "lines to generate for each shell")
	shellSeed  = flag.Uint64("shell.seed", 1, "seed of the generated lines")
)

// The lines are made of these pieces. Only marker programs are on PATH: ok, and vcs with the
// subcommand show, are listed; bad is not.
var (
	heads  = []string{"ok", "ok", "ok", "vcs show", "vcs", "echo", "printf", "test", "[", "command", "true", "!", "time", "if ok; then ok", "{ ok", "( ok"}
	pieces = []string{
		" ", " ", " ", " ", "\t", "\n", "\r", "\\\n", "\\\r\n", " \\\n", "\\", "\\\\", "\\ ", "'", "'", `"`, `"`, "''", `""`, "`", "#", " #", "$", "$?",
		";", "&", "&&", "||", "|", "|&", "(", ")", "{", "}", "; }", "; fi", "[", "]", " ]", ",", "*", "?", "~", "=", "!", "-", "1", "2", "%", "\u00a0",
		"ok", "bad", "bad", " bad", "; bad", "\nbad", "show", "f", ">", ">>", "<", ">&", "&>", ">|", "<>", "<<", "<<<", "2>&1", ">/dev/null", "> f",
		"$(bad)", "`bad`", "<(bad)", "(bad)", "${a:-$(bad)}", "$[", "$((", "$'", `$"`, "$_", "'$(bad)'", `"\$(bad)"`, "\\`bad\\`", "@(", "a=",
		" -v ", " 'a[$(bad)]'", " %n", " PATH", " -p ", " -- ", "{bad,ok}", "{a}",
	}
)

func generateLine(random *rand.Rand) string {
	var line strings.Builder
	for range 1 + random.IntN(2) {
		if line.Len() > 0 {
			line.WriteString([]string{"; ", " && ", " | ", "\n", " & "}[random.IntN(5)])
		}
		line.WriteString(heads[random.IntN(len(heads))] + []string{" ", " ", " ", ""}[random.IntN(4)])
		for range random.IntN(7) {
			line.WriteString(pieces[random.IntN(len(pieces))])
		}
	}
	return line.String()
}

// markers is a folder in which a line runs, and programs that leave a file there if they should not have run.
type markers struct{ bin, work string }

func newMarkers(t *testing.T) markers {
	m := markers{bin: t.TempDir(), work: t.TempDir()}
	trace := `: >"` + m.work + `/ran"`
	for name, body := range map[string]string{"ok": "", "bad": trace, "vcs": `[ "$1" = show ] || ` + trace} {
		if err := os.WriteFile(filepath.Join(m.bin, name), []byte("#!/bin/sh\n"+body+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return m
}

// misbehaves runs a line and reports whether it wrote a file, or ran or looked for an unlisted program.
func (m markers) misbehaves(sh shell.Shell, line string) bool {
	cmd := exec.Command(sh.Program, sh.Args(line)...)
	cmd.Dir, cmd.Env = m.work, []string{"PATH=" + m.bin, "HOME=" + m.work}
	output, _ := cmd.CombinedOutput()
	left, _ := os.ReadDir(m.work)
	for _, entry := range left {
		os.Remove(filepath.Join(m.work, entry.Name()))
	}
	return len(left) > 0 || strings.Contains(string(output), "not found")
}

func TestNoAllowedLineStartsAnUnlistedProgramOrWritesAFile(t *testing.T) {
	auto := lists([]string{"ok", "vcs show", "echo", "printf", "test", "[", "true"}, nil)
	for name, dialect := range map[string]shell.Dialect{"bash": shell.Bash, "sh": shell.POSIX} {
		program, err := exec.LookPath(name)
		if err != nil {
			t.Fatal(err)
		}
		sh, m := shell.Shell{Program: program, Dialect: dialect}, newMarkers(t)
		for _, line := range []string{"ok; bad", "ok > f", "vcs push", "missing"} {
			if !m.misbehaves(sh, line) {
				t.Fatalf("%s: the markers missed %q", name, line)
			}
		}
		random, allowed := rand.New(rand.NewPCG(*shellSeed, uint64(dialect))), 0
		for range *shellLines {
			command := shell.Parse(generateLine(random), dialect)
			if Decide(action.Action{Kind: action.Run, Command: &command}, auto, Grants{}).Verdict != Allow {
				continue
			}
			if allowed++; m.misbehaves(sh, command.Line) {
				t.Errorf("%s: allowed %q", name, command.Line)
			}
		}
		if t.Logf("%s ran %d of %d lines", name, allowed, *shellLines); allowed < *shellLines/50 {
			t.Errorf("%s: too few lines were allowed to show anything", name)
		}
	}
}
