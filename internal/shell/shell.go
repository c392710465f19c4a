package shell

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Shell is the program that runs command lines.
type Shell struct {
	Program string
	Dialect Dialect
}

// Find returns bash, else sh. On Windows it returns the bash of Git, else PowerShell.
func Find() Shell {
	if runtime.GOOS == "windows" {
		return findOnWindows()
	}
	for _, name := range []string{"bash", "/bin/bash"} {
		if program, err := exec.LookPath(name); err == nil {
			return Shell{program, Bash}
		}
	}
	return Shell{"/bin/sh", POSIX}
}

// findOnWindows passes over the bash on PATH, which is WSL's and sees other files.
func findOnWindows() Shell {
	if git, err := exec.LookPath("git"); err == nil {
		if program, err := exec.LookPath(filepath.Join(git, "..", "..", "bin", "bash.exe")); err == nil {
			return Shell{program, Bash}
		}
	}
	return Shell{"powershell.exe", Other}
}

// Name is the shell's name, for a model that writes lines for it.
func (s Shell) Name() string { return Program(s.Program) }

// Args returns the arguments that make the shell run a line and no start-up file.
func (s Shell) Args(line string) []string {
	switch s.Dialect {
	case Bash:
		return []string{"--noprofile", "--norc", "-c", "--", line, "bash"}
	case POSIX:
		return []string{"-c", "--", line, "sh"}
	default:
		return []string{"-NoProfile", "-NonInteractive", "-Command", line}
	}
}

// Steers reports whether an environment variable would make a shell read a line otherwise than [Parse] did.
func Steers(name string) bool {
	return name == "BASH_ENV" || name == "CDPATH" || name == "SHELLOPTS" || name == "BASHOPTS" || strings.HasPrefix(name, "BASH_FUNC_")
}
