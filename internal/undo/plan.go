package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pillion/internal/action"
	"pillion/internal/api"
	"pillion/internal/plain"
	"pillion/internal/store"
	"pillion/internal/workspace"
)

// reversal takes back the recorded changes of one file or, added up, of several.
type reversal struct {
	records []store.Change
	changes []workspace.Change
	shown   []api.FileChange
}

func (r *reversal) add(other reversal) {
	r.records = append(r.records, other.records...)
	r.changes = append(r.changes, other.changes...)
	r.shown = append(r.shown, other.shown...)
}

func (r *reversal) names() (names []string) {
	for _, file := range r.shown {
		names = append(names, file.Name)
	}
	slices.Sort(names)
	return names
}

// negotiate works out how to take back records, and asks the user about conflicts.
func (j *Journal) negotiate(ctx context.Context, verb, taskID string, records []store.Change, asker api.Asker) (reversal, Report, error) {
	work, conflicts, kept := j.plan(records)
	if len(conflicts.shown) > 0 {
		overwrite, err := confirm(ctx, asker, conflictPrompt(verb, taskID, conflicts))
		others := overwrite
		if err == nil && !overwrite && len(work.shown) > 0 {
			others, err = confirm(ctx, asker, api.Prompt{
				Kind: api.PromptConfirm, TaskID: taskID, Title: verb + " the other files, and leave those with your edits as they are?",
				Detail: plain.Exact(strings.Join(work.names(), "\n")),
			})
		}
		if overwrite {
			work.add(conflicts)
		} else {
			kept = append(kept, conflicts.names()...)
		}
		if err != nil || !others {
			return reversal{}, Report{Kept: kept, Declined: true}, err
		}
	}
	work.changes = inSafeOrder(work.changes)
	report := Report{Restored: work.names(), Kept: kept}
	for _, file := range work.shown {
		if file.Operation == string(action.Delete) {
			report.Removed = append(report.Removed, file.Name)
		}
	}
	return work, report, nil
}

func (j *Journal) plan(records []store.Change) (clean, conflicts reversal, kept []string) {
	j.sweep(records)
	gone := madeBy(records)
	for _, group := range groups(records) {
		switch one, merges, possible := j.reverse(group, gone); {
		case !possible:
			if last := group[len(group)-1]; isFile(restored(last.Before)) || isFile(restored(last.After)) {
				kept = append(kept, j.files.Name(last.Path))
			}
		case merges:
			clean.add(one)
		default:
			conflicts.add(one)
		}
	}
	return clean, conflicts, kept
}

// sweep clears what a kill in the middle of one of these changes has left.
func (j *Journal) sweep(records []store.Change) {
	swept := map[string]bool{}
	for _, record := range records {
		if dir := filepath.Dir(record.Path); !swept[dir] && !j.files.InGit(dir) && workspace.Unmoved(dir) == nil {
			workspace.Sweep(dir)
			swept[dir] = true
		}
	}
}

// reverse plans for one group. It is not possible in .git, through a link that has appeared,
// or at the cost of unsaved text or of a folder that the user made.
func (j *Journal) reverse(group []store.Change, gone going) (one reversal, clean, possible bool) {
	now, err := j.load(group, gone)
	if err != nil {
		return one, false, false
	}
	_, last := ends(group)
	then, clean := rewind(now, group)
	for path, state := range then {
		if now[path].Kind == workspace.Folder && last[path].Kind != workspace.Folder && isFile(state) {
			return one, false, false
		}
		if state.Identical(now[path]) {
			continue
		}
		change := workspace.Change{Path: path, Before: now[path], After: state}
		if j.files.InGit(path) || change.Before.Unsaved && state.Kind != workspace.File || !gone.hides(path) && j.files.Verify(change) != nil {
			return one, false, false
		}
		one.changes = append(one.changes, change)
	}
	one.records, one.shown = group, j.compare(now, then)
	return one, clean, true
}

func conflictPrompt(verb, taskID string, conflicts reversal) api.Prompt {
	var detail strings.Builder
	for _, file := range conflicts.shown {
		detail.WriteString(file.Diff)
	}
	return api.Prompt{
		Kind: api.PromptConfirm, TaskID: taskID, Files: conflicts.shown, Detail: plain.Exact(detail.String()), Language: "diff",
		Title:  fmt.Sprintf("%s would overwrite later edits in %s. Overwrite them?", verb, plain.Line(strings.Join(conflicts.names(), ", "), 200)),
		Reason: "They are in the same place as Pillion's changes.",
	}
}

func confirm(ctx context.Context, asker api.Asker, prompt api.Prompt) (bool, error) {
	if asker == nil {
		return false, nil
	}
	answer, err := asker.Ask(ctx, prompt)
	if errors.Is(err, api.ErrNobodyToAsk) {
		return false, nil
	}
	return err == nil && answer.Approved, err
}

// inSafeOrder removes from the leaves up, then creates from the top down. A folder that holds anything else stays.
func inSafeOrder(changes []workspace.Change) (ordered []workspace.Change) {
	removed, occupied := map[string]bool{}, map[string]bool{}
	var creations []workspace.Change
	slices.SortFunc(changes, func(a, b workspace.Change) int { return cmp.Compare(b.Path, a.Path) })
	for _, change := range changes {
		isRemoval := change.After.Kind == workspace.Absent
		switch {
		case change.Before.Kind == workspace.Folder && isRemoval && (occupied[change.Path] || !emptyWithout(change.Path, removed)):
		case isRemoval:
			removed[change.Path] = true
			ordered = append(ordered, change)
		default:
			occupied[filepath.Dir(change.Path)] = true
			creations = append(creations, change)
		}
	}
	slices.Reverse(creations)
	return append(ordered, creations...)
}

func emptyWithout(dir string, removed map[string]bool) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return !removed[filepath.Join(dir, entry.Name())] })
}
