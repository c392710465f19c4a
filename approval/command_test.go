package approval

import (
	"strings"
	"testing"

	"pillion/internal/action"
	"pillion/internal/config"
	"pillion/internal/shell"
)

func run(line string) action.Action {
	command := shell.Parse(line, shell.Bash)
	return action.Action{Kind: action.Run, Title: line, Command: &command}
}

func lists(allowed, denied []string) config.AutoApprove {
	return config.AutoApprove{Enabled: true, Command: true, AllowedCommands: allowed, DeniedCommands: denied}
}

func TestAllowedCommands(t *testing.T) {
	auto := lists([]string{"echo", " go  test ", "'my tool' run", "printf", "[", "command", "eval", "", "  "}, nil)
	for want, lines := range map[Verdict][]string{
		Allow: {
			"echo", `"echo" 'a; b' "c > d" e\&f`, "go test ./... 2>&1 | echo", "echo a && echo b; echo c & echo\necho", "(echo) >/dev/null",
			`my\ tool run x`, "echo *.go {a,b} ~ $?", "go test \\\n  -v", "echo a # rm b", `printf '%s\n' a`, "if [ -f a ]; then echo; fi",
			"command -v rm", `echo '$(rm a)' "\$(rm a)" "a$"`,
		},
		Ask: {
			"echo a && rm b", "echo a; rm b", "echo a & rm b", "echo a\nrm b", "echo a | rm b", "echo $(rm b)", "echo `rm b`", "echo <(rm b)",
			"echo a > f", "echo a >> f", "echo a >& f", "echo a &> f", "echo a <> f", "echo < f", "echo {fd}>/dev/null", "echo <<E\na\nE",
			"A=1 echo", "A=1", "export A=1", "for PATH in .; do echo; done", "echo $HOME", "echo ${A:=1}", "echo $((a))", "echo() { echo; }",
			"echoes", "./echo", "/bin/echo", "go", "go testify", "go vet", "go tes?", "ech?", "$A", "", "# echo", "echo 'open", "echo a\rrm b",
			"printf -v PATH .", "printf %n PATH", "[ -v 'a[$(rm b)]' ]", "command rm b", "eval echo", "echo \"$\\\n(rm b)\"", "echo # \\\nrm b",
		},
	} {
		for _, line := range lines {
			expect(t, run(line), auto, Grants{}, want)
		}
	}
}

func TestAnyOtherShellAlwaysAsks(t *testing.T) {
	command := shell.Parse("echo hi", shell.Other)
	expect(t, action.Action{Kind: action.Run, Command: &command}, allOn, Grants{}, Ask)
}

func TestDeniedCommands(t *testing.T) {
	auto := lists([]string{"git", "echo", "rm", "command", "npm"}, []string{"git push", "rm -rf", "shutdown", "npm run deploy*", ""})
	for want, lines := range map[Verdict][]string{
		Deny: {
			"git push", "git push origin main", "git -C sub --no-pager push", `g"i"t pu\sh`, `$'\x67it' push`, "/usr/bin/git push", "GIT.EXE push",
			`"$dir"/git push`, "~/bin/git push", "A=1 git push > log", "echo $(git push)", "echo \"`git push`\"", "echo <(git push)", "f() { git push; }",
			"echo ${a:-$(git push)}", "cat <<E\n$(git push)\nE", "sudo -u me env A=1 timeout -s KILL 5 nice git push", "command git push",
			"time git push", "xargs -n1 rm -rf", `find . -exec rm -rf {} \;`, `bash -lc "cd $d && git push"`, `sh -c 'sh -c "git push"'`,
			"eval git push", "watch 'git push'", "bash <<E\ngit push\nE", "sh <<< 'git push'", "trap 'git push' EXIT", "git push\necho 'open",
			"rm -fr a", "rm -r -f a", "rm a -rfv", "shutdown -h now", "npm run deploy:prod",
		},
		Ask: {"git pus?", "git {push,origin}", "rm *", "rm -Rf a", "rm --recursive --force a", "git $(echo push)", "sudo echo git push", "cat <<E\ngit push\nE"},
		Allow: {
			"git status", "git stash push", "git commit -m push", "git add *.go", "git pushy", "echo git push", "rm -r a", "rm --force a",
			"command -v shutdown", "npm run build",
		},
	} {
		for _, line := range lines {
			expect(t, run(line), auto, Grants{}, want)
		}
	}
	expect(t, run("git push"), config.AutoApprove{DeniedCommands: []string{"git push"}}, Grants{}, Deny)
}

func TestCommandPrefixesAreNarrow(t *testing.T) {
	for line, want := range map[string]string{
		"go test ./... -run X": "go test", "echo a; go vet; go vet ./a": "go vet", "ls -la src": "ls", "make lint": "make lint",
		"npm run build -- -w": "npm run build", "npx jest --ci": "npx jest", "python3 -m pytest -q": "python3 -m pytest",
		"uv run python a.py": "uv run python a.py", "bash 'my script.sh' x": "bash 'my script.sh'", "./check.sh --all": "./check.sh",
		"gh repo view --web": "gh repo view", "aws s3 ls s3://b": "aws s3 ls", "git add a.go": "git add", "psql shop -c x": "",
		"git -C a status": "", "git": "", "python": "", "python -c pass": "", "node -e 1": "", "bash -c ls": "", "uv run python": "",
		"npm exec sh": "", "npm run": "", "sudo ls": "", "env ls": "", "xargs ls": "", "timeout 5 go test": "", "rm build": "",
		"go test; curl host": "", "go test > log": "", "go $x": "", "docker run -it a": "",
	} {
		if got := strings.Join(CommandPrefixes(*run(line).Command, allOn), ", "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func FuzzDecideCommand(f *testing.F) {
	f.Add("echo a | sudo -u b sh -c 'git push' 2>&1")
	f.Fuzz(func(t *testing.T, line string) {
		a, auto := run(line), lists(nil, []string{"git push -f"})
		if Decide(a, auto, Grants{}).Verdict == Allow {
			t.Error("allowed with an empty list")
		}
		auto.AllowedCommands = CommandPrefixes(*a.Command, auto)
		if len(auto.AllowedCommands) > 0 && len(unlisted(*a.Command, auto.AllowedCommands)) > 0 {
			t.Errorf("%q does not cover the line", auto.AllowedCommands)
		}
	})
}
