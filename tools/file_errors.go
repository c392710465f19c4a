package tools

import (
	"cmp"
	"context"
	"slices"
	"time"

	"pillion/internal/action"
	"pillion/internal/api"
)

const (
	// errorCheckTimeout is the longest that an edit waits for diagnostics, before and again after.
	errorCheckTimeout = 4 * time.Second
	maxNewErrors      = 20
)

func (f *fileTools) reportNewErrors(ctx context.Context, shown action.Action, before []api.Diagnostic) string {
	after, _ := f.currentErrors(ctx, shown.Paths, true)
	movedTo := map[string]string{}
	for _, change := range shown.Changes {
		movedTo[change.Path.Abs] = change.To.Abs
	}
	if caused := newErrors(before, after, movedTo); len(caused) > 0 {
		return "\nThe editor shows new errors:\n" + f.formatDiagnostics(caused, maxNewErrors)
	}
	return ""
}

// currentErrors returns the errors in all files, once the editor has caught up with those of the paths that exist.
func (f *fileTools) currentErrors(ctx context.Context, paths []action.Path, justChanged bool) (found []api.Diagnostic, ok bool) {
	if f.editor == nil {
		return nil, false
	}
	ctx, cancel := context.WithTimeout(ctx, errorCheckTimeout)
	defer cancel()
	named := api.DiagnosticsParams{Fresh: justChanged}
	for _, path := range paths[:min(len(paths), 2)] { // A folder's files would each be loaded.
		if source, err := f.workspace.Open(path.Abs); err == nil {
			_ = source.Close()
			named.Paths = append(named.Paths, f.workspace.EditorPath(path.Abs))
		}
	}
	var err error
	if len(named.Paths) > 0 {
		if found, err = f.editor.Diagnostics(ctx, named); err != nil {
			return nil, false
		}
	}
	all, err := f.editor.Diagnostics(ctx, api.DiagnosticsParams{})
	seen := map[api.Diagnostic]bool{}
	return slices.DeleteFunc(f.visible(slices.Concat(found, all), paths), func(d api.Diagnostic) bool {
		repeated := seen[d]
		seen[d] = true
		return repeated || d.Severity != "error"
	}), err == nil
}

// newErrors compares by file and message, since an edit shifts lines. Of equal messages, those in their old place are old.
func newErrors(before, after []api.Diagnostic, movedTo map[string]string) []api.Diagnostic {
	for _, keyOf := range []func(api.Diagnostic) api.Diagnostic{
		func(d api.Diagnostic) api.Diagnostic { return d },
		func(d api.Diagnostic) api.Diagnostic {
			return api.Diagnostic{Path: cmp.Or(movedTo[d.Path], d.Path), Message: d.Message}
		},
	} {
		before, after = withoutCounterparts(before, after, keyOf), withoutCounterparts(after, before, keyOf)
	}
	return after
}

func withoutCounterparts(own, others []api.Diagnostic, keyOf func(api.Diagnostic) api.Diagnostic) (rest []api.Diagnostic) {
	counts := map[api.Diagnostic]int{}
	for _, other := range others {
		counts[keyOf(other)]++
	}
	for _, diagnostic := range own {
		if counts[keyOf(diagnostic)]--; counts[keyOf(diagnostic)] < 0 {
			rest = append(rest, diagnostic)
		}
	}
	return rest
}
