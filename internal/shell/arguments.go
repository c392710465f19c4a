package shell

import (
	"cmp"
	"errors"
	"io/fs"
	"os"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const (
	maxArguments   = 2000
	maxFoldersRead = 500
)

var errTooMany = errors.New("the line expands to too many words")

// Arguments returns the arguments of all commands in a line that is not opaque, as a shell in dir would
// expand their patterns, braces and ~ now.
func Arguments(line string, dialect Dialect, dir string) (arguments []string, err error) {
	file, err := parse(line, dialect)
	if err != nil {
		return nil, err
	}
	home, _ := os.UserHomeDir() // Git's bash on Windows takes that where HOME is not set.
	read := 0
	config := &expand.Config{
		Env: expand.ListEnviron("HOME="+cmp.Or(os.Getenv("HOME"), home), "PWD="+dir),
		ReadDir2: func(folder string) ([]fs.DirEntry, error) {
			if read++; read > maxFoldersRead {
				return nil, errTooMany
			}
			return os.ReadDir(folder)
		},
	}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		for argument, err := range expand.FieldsSeq(config, call.Args[1:]...) {
			if arguments = append(arguments, argument); err != nil || len(arguments) > maxArguments {
				return nil, errors.Join(err, errTooMany)
			}
		}
	}
	if read > maxFoldersRead {
		return nil, errTooMany
	}
	return arguments, nil
}
