package undo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pillion/internal/api"
	"pillion/internal/store"
	"pillion/internal/workspace"
)

// Request says which changes to take back.
type Request struct {
	// TaskIDs are a task and its subtasks.
	TaskIDs []string
	// Path is one file or folder, by its name before or after a move; empty means all.
	Path string
	// SinceStep is the first step whose changes go; 0 means all.
	SinceStep int64
}

// Report says what an undo or a redo did. Files go by their display names.
type Report struct {
	// ID names the undo. It is 0 if there was nothing to take back, unless the request had a SinceStep.
	ID       int64
	Restored []string
	// Removed are those of Restored that now do not exist.
	Removed []string
	// Kept were left alone: for the user's later edits, for unsaved text, or because they lie in .git.
	Kept []string
	// Declined means that the user said no, or that nobody could be asked. Nothing was changed.
	Declined bool
}

// Undo takes back changes. It keeps the user's later edits where they merge cleanly, and asks where they do not.
func (j *Journal) Undo(ctx context.Context, request Request, asker api.Asker) (Report, error) {
	if len(request.TaskIDs) == 0 {
		return Report{}, errors.New("no task to undo")
	}
	if err := j.rollBack(ctx, request.TaskIDs); err != nil {
		return Report{}, err
	}
	changes, err := j.selected(request)
	if err != nil {
		return Report{}, err
	}
	work, report, err := j.negotiate(ctx, "Undo", request.TaskIDs[0], changes, asker)
	if err != nil || report.Declined || len(work.records) == 0 && request.SinceStep == 0 {
		return report, err
	}
	if report.ID, err = j.store.BeginUndo(request.TaskIDs[0]); err != nil {
		return Report{}, err
	}
	if _, err := j.apply(ctx, store.Change{TaskID: request.TaskIDs[0], MadeBy: report.ID}, work.changes); err != nil {
		return Report{}, errors.Join(err, j.rollBack(context.WithoutCancel(ctx), request.TaskIDs))
	}
	return report, j.store.FinishUndo(report.ID, work.records)
}

// Redo takes back the latest undo of the tasks, whose id it reports: 0 if there is none.
func (j *Journal) Redo(ctx context.Context, taskIDs []string, asker api.Asker) (Report, error) {
	if err := j.rollBack(ctx, taskIDs); err != nil {
		return Report{}, err
	}
	id, err := j.store.LatestUndo(taskIDs)
	if err != nil || id == 0 {
		return Report{}, err
	}
	changes, err := j.store.Changes(taskIDs, id)
	if err != nil {
		return Report{}, err
	}
	work, report, err := j.negotiate(ctx, "Redo", taskIDs[0], changes, asker)
	if err != nil || report.Declined {
		return report, err
	}
	if _, err := j.apply(ctx, store.Change{TaskID: taskIDs[0], MadeBy: -id}, work.changes); err != nil {
		return Report{}, err
	}
	report.ID = id
	return report, j.store.FinishRedo(id)
}

// rollBack takes back any undo that a kill or an error stopped half way, when a moved file may be at neither
// of its places. A file that the user has since changed in the same lines stays as it is.
func (j *Journal) rollBack(ctx context.Context, taskIDs []string) error {
	ids, err := j.store.UnfinishedUndos(taskIDs)
	if err != nil {
		return err
	}
	for _, id := range ids {
		changes, err := j.store.Changes(taskIDs, id)
		if err != nil {
			return err
		}
		work, _, _ := j.plan(changes)
		if _, err := j.apply(ctx, store.Change{TaskID: taskIDs[0], MadeBy: -id}, inSafeOrder(work.changes)); err != nil {
			return err
		}
		if err := j.store.FinishRedo(id); err != nil {
			return err
		}
	}
	return nil
}

func (j *Journal) selected(request Request) ([]store.Change, error) {
	changes, err := j.store.Changes(request.TaskIDs, 0)
	changes = slices.DeleteFunc(changes, func(change store.Change) bool { return change.Step < request.SinceStep })
	if err != nil || request.Path == "" {
		return changes, err
	}
	entry, err := j.files.ResolveEntry("", request.Path)
	if err != nil {
		return nil, err
	}
	target, _ := j.files.Resolve("", request.Path) // A broken link is still an entry.
	named := func(path string) bool { return workspace.Holds(entry.Abs, path) || workspace.Holds(target.Abs, path) }
	var chosen []store.Change
	for _, group := range groups(changes) {
		if slices.ContainsFunc(group, func(change store.Change) bool { return slices.ContainsFunc(pathsOf(change), named) }) {
			chosen = append(chosen, group...)
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("the task has no change to %s that could be taken back", j.files.Name(entry.Abs))
	}
	return chosen, nil
}
