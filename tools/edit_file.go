package tools

import (
	"context"
	"errors"
	"fmt"

	"pillion/internal/action"
	"pillion/internal/text"
)

func (f *fileTools) editFile() Tool {
	type arguments struct {
		Path  string
		Edits []text.Edit
	}
	return define("edit_file", action.GroupEdit,
		"Replace text in a file. The edits apply in order, all or none.",
		`{"type":"object","properties":{"path":{"type":"string"},"edits":{"type":"array","items":{"type":"object","properties":{`+
			`"old_text":{"type":"string","description":"Exact text that occurs once, without line numbers"},`+
			`"new_text":{"type":"string"},"replace_all":{"type":"boolean"}},"required":["old_text","new_text"]}}},"required":["path","edits"]}`,
		func(ctx context.Context, call Call, args arguments) (Plan, error) {
			if len(args.Edits) == 0 {
				return Plan{}, errors.New(`edits is empty; give at least one, as [{"old_text": "…", "new_text": "…"}]`)
			}
			path, err := f.resolveFile(call, args.Path)
			if err != nil {
				return Plan{}, err
			}
			return f.editing("Edit "+f.name(path), []action.Path{path}, func() (Plan, error) { return f.planEdit(ctx, call, path, args.Edits) })
		})
}

func (f *fileTools) planEdit(ctx context.Context, call Call, path action.Path, edits []text.Edit) (Plan, error) {
	state, err := f.loadExisting(ctx, path)
	if err != nil {
		return Plan{}, err
	}
	file, err := f.textOf(path, state)
	if err != nil {
		return Plan{}, err
	}
	content, err := text.Apply(file.content, edits)
	if err == nil && content == file.content {
		err = errors.New("the edits change nothing")
	}
	if err != nil {
		return Plan{}, fmt.Errorf("%s was not changed: %w", f.name(path), err)
	}
	return f.planText(call, file, content)
}
