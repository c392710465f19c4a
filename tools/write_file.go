package tools

import (
	"context"
	"fmt"

	"pillion/internal/action"
	"pillion/internal/text"
)

func (f *fileTools) writeFile() Tool {
	type arguments struct{ Path, Content string }
	return define("write_file", action.GroupEdit,
		"Create a file, or replace all of its text. To change a part, use edit_file.",
		`{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"}},"required":["path","content"]}`,
		func(_ context.Context, call Call, args arguments) (Plan, error) {
			path, err := f.resolveFile(call, args.Path)
			if err != nil {
				return Plan{}, err
			}
			return f.editing("Write "+f.name(path), []action.Path{path}, func() (Plan, error) { return f.planWrite(call, path, args.Content) })
		})
}

func (f *fileTools) planWrite(call Call, path action.Path, content string) (Plan, error) {
	state, err := f.workspace.Load(path.Abs)
	if err != nil {
		return Plan{}, err
	}
	file, err := f.textOf(path, state)
	if err != nil {
		return Plan{}, err
	}
	if f.seen.of(call.TaskID, path.Abs).outdated(state) {
		return Plan{}, fmt.Errorf("%s was not written: it has changed since you saw it, and those changes would be lost; read all of it again, or use edit_file", f.name(path))
	}
	if content, err = text.Rewrite(file.content, content); err != nil {
		return Plan{}, fmt.Errorf("%s was not written: %w", f.name(path), err)
	}
	return f.planText(call, file, content)
}
