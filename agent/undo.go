package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pillion/internal/action"
	"pillion/internal/api"
	"pillion/internal/plain"
	"pillion/internal/store"
	"pillion/internal/undo"
)

// Changes returns the net change that a task and its subtasks made with the edit tools.
func (a *Agent) Changes(ctx context.Context, taskID string) (changes api.Changes, err error) {
	if _, err := a.Store.Task(taskID); err != nil {
		return changes, err
	}
	family, err := a.Store.Family(taskID)
	if err != nil {
		return changes, err
	}
	if changes.Files, err = a.Journal.Changes(ctx, family); err != nil {
		return changes, err
	}
	changes.Note, err = a.uncovered(taskID, 0)
	return changes, err
}

// Undo takes back a task's changes, to one file or to all.
func (a *Agent) Undo(ctx context.Context, params api.UndoParams, user User) (api.Undone, error) {
	return a.whileIdle(params.TaskID, user, func(t *task, family []string) (api.Undone, error) {
		report, err := a.Journal.Undo(ctx, undo.Request{TaskIDs: family, Path: params.Path}, a.Asker(user))
		if err != nil {
			return api.Undone{}, err
		}
		if report.ID != 0 {
			err = errors.Join(t.pushUndo(store.Undo{ID: report.ID}, nil), a.noteUndo(t, user, "The user took back your changes to ", report))
		}
		note, noteErr := a.uncovered(t.id, 0)
		return api.Undone{Text: strings.TrimSpace(reportText(report) + " " + note), Incomplete: incomplete(report)}, errors.Join(err, noteErr)
	})
}

// Rewind takes files and conversation back to just before one of the user's messages.
func (a *Agent) Rewind(ctx context.Context, params api.RewindParams, user User) (api.Undone, error) {
	return a.whileIdle(params.TaskID, user, func(t *task, family []string) (api.Undone, error) {
		steps, err := a.Store.Steps(t.id)
		if err != nil {
			return api.Undone{}, err
		}
		i := slices.IndexFunc(steps, func(step store.Step) bool { return step.ID == params.EntryID && step.Kind == api.EntryUser })
		if i < 0 {
			return api.Undone{}, usageError{fmt.Errorf("step %d is not one of your messages in task %s", params.EntryID, t.id)}
		}
		report, err := a.Journal.Undo(ctx, undo.Request{TaskIDs: family, SinceStep: params.EntryID}, a.Asker(user))
		if err != nil || report.Declined {
			return api.Undone{Text: "Nothing was rewound, since files have later changes.", Incomplete: true}, err
		}
		rewind := store.Undo{ID: report.ID, Rewind: params.EntryID, Mode: t.state().Mode, Todos: t.state().Todos}
		if err := t.pushUndo(rewind, func(task *store.Task) { task.Mode, task.Todos = cmp.Or(steps[i].Mode, task.Mode), steps[i].Todos }); err != nil {
			return api.Undone{}, err
		}
		note, err := a.uncovered(t.id, params.EntryID)
		text := strings.TrimSpace("The conversation is rewound. " + reportText(report) + " " + note)
		return api.Undone{Text: text, Draft: steps[i].Text, Incomplete: incomplete(report)}, errors.Join(err, a.Store.Rewind(t.id, params.EntryID))
	})
}

// Redo takes back the latest undo or rewind.
func (a *Agent) Redo(ctx context.Context, taskID string, user User) (api.Undone, error) {
	return a.whileIdle(taskID, user, func(t *task, family []string) (done api.Undone, err error) {
		report, err := a.Journal.Redo(ctx, family, a.Asker(user))
		switch {
		case err != nil || report.Declined:
			return api.Undone{Text: "Nothing was brought back, since files have later changes.", Incomplete: true}, err
		case report.ID == 0:
			return done, errors.New("this task has no undo to take back")
		}
		// The journal leads. The task lacks an undo that a crash cut short, and a rewind that a new message followed.
		var redone store.Undo
		rest := slices.DeleteFunc(slices.Clone(t.state().Undos), func(undone store.Undo) bool {
			if undone.ID == report.ID {
				redone = undone
			}
			return undone.ID >= report.ID
		})
		if done.Text = reportText(report); redone.Rewind != 0 {
			done.Text, err = "The conversation is back. "+done.Text, a.Store.Unwind(t.id, redone.Rewind)
		} else {
			err = a.noteUndo(t, user, "The user brought back your changes to ", report)
		}
		return done, errors.Join(err, t.update(func(task *store.Task) {
			if task.Undos = rest; redone.Rewind != 0 {
				task.Mode, task.Todos = cmp.Or(redone.Mode, task.Mode), redone.Todos
			}
		}))
	})
}

// whileIdle runs work on a task that has no turn, and keeps one from starting meanwhile.
func (a *Agent) whileIdle(taskID string, user User, work func(t *task, family []string) (api.Undone, error)) (api.Undone, error) {
	t, err := a.hold(taskID)
	if err != nil {
		return api.Undone{}, err
	}
	defer t.drop()
	if !t.beginUndo() {
		return api.Undone{}, errors.New("the task is running; stop it first")
	}
	defer t.endUndo(user)
	family, err := a.Store.Family(taskID)
	if err != nil {
		return api.Undone{}, err
	}
	return work(t, family)
}

func (t *task) beginUndo() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.turn != nil || t.undoing {
		return false
	}
	t.undoing = true
	return true
}

func (t *task) endUndo(user User) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.undoing = false
	user.TaskChanged(*t.view.Load())
}

func (t *task) pushUndo(done store.Undo, also func(*store.Task)) error {
	return t.update(func(task *store.Task) {
		task.Undos = append(slices.Clip(task.Undos), done)
		if also != nil {
			also(task)
		}
	})
}

// noteUndo keeps the model from building on edits that are gone.
func (a *Agent) noteUndo(t *task, user User, lead string, report undo.Report) error {
	if len(report.Restored) == 0 {
		return nil
	}
	step := noteForModel(lead + names(report.Restored) + ".")
	step.TaskID, step.Text = t.id, reportText(report)
	if err := a.Store.AddStep(&step); err != nil {
		return err
	}
	user.EntryChanged(entryOf(step))
	return nil
}

func incomplete(report undo.Report) bool { return report.Declined || len(report.Kept) > 0 }

func reportText(report undo.Report) string {
	var done []string
	restored := slices.DeleteFunc(slices.Clone(report.Restored), func(name string) bool { return slices.Contains(report.Removed, name) })
	if len(restored) > 0 {
		done = append(done, "Restored "+names(restored)+".")
	}
	if len(report.Removed) > 0 {
		done = append(done, "Removed "+names(report.Removed)+".")
	}
	text := cmp.Or(strings.Join(done, " "), "No file was changed.")
	if len(report.Kept) > 0 {
		text += " Left as you have it: " + names(report.Kept) + "."
	}
	return text
}

func names(paths []string) string {
	const most = 20
	var listed []string
	for _, path := range paths[:min(len(paths), most)] {
		listed = append(listed, plain.Exact(word(path)))
	}
	if len(paths) > most {
		listed = append(listed, fmt.Sprintf("and %d more", len(paths)-most))
	}
	return strings.Join(listed, ", ")
}

// uncovered says plainly what ran since a step whose effects no undo reaches.
func (a *Agent) uncovered(taskID string, since int64) (string, error) {
	steps, err := a.trail(taskID)
	ran := map[action.Kind]int{}
	for _, step := range steps {
		if call := step.Call; call != nil && step.ID >= since && (call.Decision == api.DecisionAllowed || call.Decision == api.DecisionApproved) {
			ran[call.Action]++
		}
	}
	var parts []string
	for kind, noun := range map[action.Kind]string{action.Run: "command", action.MCPTool: "MCP tool call"} {
		if ran[kind] > 1 {
			noun += "s"
		}
		if ran[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", ran[kind], noun))
		}
	}
	if slices.Sort(parts); len(parts) == 0 {
		return "", err
	}
	return "The task also ran " + strings.Join(parts, " and ") + ", whose effects undo does not cover.", err
}
