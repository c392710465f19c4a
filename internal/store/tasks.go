package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/gofrs/flock"

	"pillion/internal/api"
	"pillion/internal/chat"
)

// leasePatience outlasts another process's look at a lease.
const leasePatience = 200 * time.Millisecond

var (
	// ErrLeased means that another process is running the task.
	ErrLeased = errors.New("another Pillion is running this task; stop it there, or wait for it")
	// ErrNoTask means that a task was deleted, or never was.
	ErrNoTask = errors.New("there is no task")
)

// Task is a conversation's record, without its steps.
type Task struct {
	ID, ParentID, Workspace, Title string
	Status                         api.TaskStatus
	// Created and Updated are Unix milliseconds.
	Created, Updated int64
	TaskState
}

// TaskState is the part of a task that no query needs. Its JSON form is part of the store's format.
type TaskState struct {
	Mode    string `json:"mode"`
	Profile string `json:"profile,omitempty"`
	// Model is the one that answered last.
	Model         string     `json:"model,omitempty"`
	Usage         chat.Usage `json:"usage"`
	ContextTokens int        `json:"contextTokens,omitempty"`
	ContextWindow int        `json:"contextWindow,omitempty"`
	Todos         []api.Todo `json:"todos,omitempty"`
	// Queue holds the messages that are not steps yet.
	Queue        []Queued `json:"queue,omitempty"`
	EditsAllowed bool     `json:"editsAllowed,omitempty"`
	Hosts        []string `json:"hosts,omitempty"`
	Off          []Switch `json:"off,omitempty"`
	// Undos can still be taken back, the latest last.
	Undos []Undo `json:"undos,omitempty"`
}

// Queued is a message that waits for the task's next round.
type Queued struct {
	api.Message
	// ID goes into the message's step, so that a crash between the two writes cannot double it.
	ID string `json:"id"`
	// FromModel marks a subtask's instructions, in which mentions and commands mean nothing.
	FromModel bool `json:"fromModel,omitempty"`
}

// Switch names an MCP tool, or with no Tool a whole server, that a conversation has off.
type Switch struct {
	Server string `json:"server"`
	Tool   string `json:"tool,omitempty"`
}

// Undo is an undo or a rewind.
type Undo struct {
	// ID is the journal's.
	ID int64 `json:"id"`
	// Rewind marks the steps that it took out, and Mode and Todos are the task's from before.
	Rewind int64      `json:"rewind,omitempty"`
	Mode   string     `json:"mode,omitempty"`
	Todos  []api.Todo `json:"todos,omitempty"`
}

// TaskFilter narrows a listing. Tasks that have no message yet are never listed.
type TaskFilter struct {
	// Workspace, if set, is the only one.
	Workspace string
	// ParentID is empty for tasks that are not subtasks.
	ParentID string
	// Words must all be in the title, or all in one message.
	Words []string
	// Limit is 0 for all.
	Limit int
}

const taskColumns = "id, parent_id, workspace, title, status, created, updated, state"

// SaveTask adds or replaces a task's record.
func (s *Store) SaveTask(task Task) error {
	state, err := encode(task.TaskState)
	if err != nil {
		return err
	}
	_, err = s.exec("INSERT INTO tasks ("+taskColumns+") VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET "+
		"title = excluded.title, status = excluded.status, updated = excluded.updated, state = excluded.state",
		task.ID, task.ParentID, task.Workspace, task.Title, task.Status, task.Created, task.Updated, state)
	return err
}

// Task returns one task.
func (s *Store) Task(id string) (Task, error) {
	found, err := s.tasks("WHERE id = ?", id)
	if err != nil {
		return Task{}, err
	}
	if len(found) == 0 {
		return Task{}, fmt.Errorf(`%w %q; "pillion tasks" lists them`, ErrNoTask, id)
	}
	return found[0], nil
}

// Tasks lists tasks, newest first.
func (s *Store) Tasks(filter TaskFilter) ([]Task, error) {
	clause, args := "WHERE parent_id = ? AND status != ?", []any{filter.ParentID, api.TaskNew}
	if filter.Workspace != "" {
		clause, args = clause+" AND workspace = ?", append(args, filter.Workspace)
	}
	if len(filter.Words) > 0 {
		holdsAll := func(column string) string {
			for _, word := range filter.Words {
				args = append(args, globInAnyCase(word))
			}
			return strings.Repeat(column+" GLOB ? AND ", len(filter.Words)) + "1"
		}
		clause += " AND (" + holdsAll("title") + " OR EXISTS (SELECT 1 FROM steps WHERE task_id = tasks.id AND " +
			holdsAll("iif(json_valid(data), data ->> 'text', '')") + "))"
	}
	clause += " ORDER BY updated DESC, rowid DESC"
	if filter.Limit > 0 {
		clause, args = clause+" LIMIT ?", append(args, filter.Limit)
	}
	return s.tasks(clause, args...)
}

// globInAnyCase matches any text that holds word. LIKE would ignore the case of ASCII letters only.
func globInAnyCase(word string) string {
	var glob strings.Builder
	for _, r := range word {
		spellings := []rune{r}
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			spellings = append(spellings, other)
		}
		if len(spellings) > 1 || strings.ContainsRune("*?[", r) {
			glob.WriteString("[" + string(spellings) + "]")
		} else {
			glob.WriteRune(r)
		}
	}
	return "*" + glob.String() + "*"
}

// Family returns a task's id and those of its subtasks at any depth.
func (s *Store) Family(id string) (ids []string, err error) {
	err = s.each(func(row *sql.Rows) error {
		ids = append(ids, "")
		return row.Scan(&ids[len(ids)-1])
	}, "WITH RECURSIVE family(id) AS (SELECT ? UNION SELECT tasks.id FROM tasks JOIN family ON parent_id = family.id) SELECT id FROM family", id)
	return ids, err
}

func (s *Store) tasks(clause string, args ...any) (tasks []Task, err error) {
	err = s.each(func(row *sql.Rows) error {
		var t Task
		var state []byte
		err := row.Scan(&t.ID, &t.ParentID, &t.Workspace, &t.Title, &t.Status, &t.Created, &t.Updated, &state)
		// A damaged state costs the task its settings and grants, not its conversation.
		if json.Unmarshal(state, &t.TaskState) != nil {
			t.TaskState = TaskState{}
		}
		tasks = append(tasks, t)
		return err
	}, "SELECT "+taskColumns+" FROM tasks "+clause, args...)
	return tasks, err
}

// Lease gives this process alone the right to change a task, until release or the end of the process.
func (s *Store) Lease(id string) (release func(), err error) {
	lock := s.leaseOf(id)
	if err := os.MkdirAll(filepath.Dir(lock.Path()), 0o700); err != nil {
		return nil, s.failure(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), leasePatience)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, leasePatience/20); errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrLeased
	} else if err != nil {
		return nil, s.failure(err)
	}
	return func() { _ = lock.Close() }, nil
}

// Leased reports whether any process, this one included, holds the task's lease.
func (s *Store) Leased(id string) bool {
	lock := s.leaseOf(id)
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

func (s *Store) leaseOf(id string) *flock.Flock {
	return flock.New(filepath.Join(s.dir, "leases", filepath.Base(id)))
}
