package agent

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"pillion/internal/api"
	"pillion/internal/store"
	"pillion/modes"
)

// ErrUsage marks a request that names something wrongly, as opposed to one that failed.
var ErrUsage = errors.New("invalid request")

type usageError struct{ error }

func (usageError) Is(target error) bool { return target == ErrUsage }

// task is a task whose lease this process holds, so that it alone changes the record.
type task struct {
	agent   *Agent
	id      string
	holds   int
	release func()
	// view can be read without mu, by a front end that a notification is waiting for.
	view atomic.Pointer[api.Task]

	mu       sync.Mutex // guards all below, and keeps notifications in order
	record   store.Task
	activity string
	turn     *Turn
	undoing  bool
	// admitting is the queued message that is becoming a step, and so no longer shown as waiting.
	admitting string
}

// hold leases a task, or shares the lease that this process has. Each hold ends with one drop.
func (a *Agent) hold(id string) (*task, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if t := a.held[id]; t != nil {
		t.holds++
		return t, nil
	}
	record, err := a.Store.Task(id)
	if err != nil {
		return nil, err
	}
	if record.Workspace != a.Workspace.Root() {
		return nil, fmt.Errorf("task %s belongs to %s; continue it there", id, record.Workspace)
	}
	release, err := a.Store.Lease(id)
	if err != nil {
		return nil, err
	}
	// The last holder may have written between the first read and the lease.
	if record, err = a.Store.Task(id); err != nil {
		release()
		return nil, err
	}
	if record.Status == api.TaskRunning {
		record.Status = api.TaskStopped
	}
	return a.register(record, release), nil
}

// Holds reports whether this process is running or changing a task.
func (a *Agent) Holds(id string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.held[id] != nil
}

// create holds a new task, which is stored at its first update.
func (a *Agent) create(parentID string, state store.TaskState) (*task, error) {
	record := store.Task{
		ID: strings.ToLower(rand.Text()[:10]), ParentID: parentID, Workspace: a.Workspace.Root(),
		Status: api.TaskNew, Created: time.Now().UnixMilli(), TaskState: state,
	}
	release, err := a.Store.Lease(record.ID)
	if err != nil {
		return nil, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.register(record, release), nil
}

func (a *Agent) holdOrCreate(id string) (*task, error) {
	if id == "" {
		return a.create("", store.TaskState{})
	}
	return a.hold(id)
}

func (a *Agent) register(record store.Task, release func()) *task {
	record.Mode = cmp.Or(record.Mode, modes.Default)
	t := &task{agent: a, id: record.ID, holds: 1, release: release, record: record}
	t.publish()
	a.held[t.id] = t
	return t
}

func (t *task) drop() {
	t.agent.mu.Lock()
	defer t.agent.mu.Unlock()
	if t.holds--; t.holds == 0 {
		delete(t.agent.held, t.id)
		t.release()
	}
}

// change updates a task, whether it runs or not.
func (a *Agent) change(id string, edit func(*store.Task)) (api.Task, error) {
	t, err := a.holdOrCreate(id)
	if err != nil {
		return api.Task{}, err
	}
	defer t.drop()
	err = t.update(edit)
	return *t.view.Load(), err
}

// state returns the record. Its slices are shared, so an edit replaces them or appends.
func (t *task) state() store.Task {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.record
}

func (t *task) update(edit func(*store.Task)) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.updateLocked(edit)
}

// updateLocked changes nothing unless the change is stored.
func (t *task) updateLocked(edit func(*store.Task)) error {
	record := t.record
	edit(&record)
	record.Updated = time.Now().UnixMilli()
	if err := t.agent.Store.SaveTask(record); err != nil {
		return err
	}
	t.record = record
	t.publish()
	return nil
}

func (t *task) beginAdmitting(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if id != t.admitting {
		t.admitting = id
		t.publish()
	}
}

func (t *task) setActivity(activity string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if activity != t.activity {
		t.activity = activity
		t.publish()
	}
}

func (t *task) publish() {
	record := t.record
	record.Queue = slices.DeleteFunc(slices.Clone(record.Queue), func(message store.Queued) bool { return message.ID == t.admitting })
	view := t.agent.taskView(record)
	view.Activity = t.activity
	t.view.Store(&view)
	if t.turn != nil {
		t.turn.user.TaskChanged(view)
	}
}

// NewTask makes an empty task.
func (a *Agent) NewTask(choice api.TaskChoice) (api.Task, error) {
	choice.TaskID = ""
	return a.Configure(choice)
}

// Configure sets a task's mode or profile. A running task follows from its next call or request.
func (a *Agent) Configure(choice api.TaskChoice) (api.Task, error) {
	if err := a.checkMode(choice.Mode); err != nil {
		return api.Task{}, err
	}
	if profiles := a.Settings.Get().Value.Profiles(); choice.Profile != "" && !slices.Contains(profiles, choice.Profile) {
		return api.Task{}, usageError{fmt.Errorf("there is no profile %q; there are: %s", choice.Profile, strings.Join(profiles, ", "))}
	}
	return a.change(choice.TaskID, func(task *store.Task) {
		task.Mode, task.Profile, task.Model = cmp.Or(choice.Mode, task.Mode), cmp.Or(choice.Profile, task.Profile), ""
		task.EditsAllowed = task.EditsAllowed && !choice.AskForEdits
	})
}

func (a *Agent) checkMode(slug string) error {
	if _, err := a.Modes.Get(slug); slug != "" && err != nil {
		return usageError{err}
	}
	return nil
}
